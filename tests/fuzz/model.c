/* A libFuzzer target: any text either fails with a message, or gives a model that can be used. */
#include <stdlib.h>
#include <string.h>

#include "fovea/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use(const FoveaModel *model)
{
    const int count = fovea_model_outputs(model);
    double *outputs = malloc(count * sizeof(*outputs));
    if (!outputs)
        return;
    /* Zeros reach the chroma correction. */
    double features[FOVEA_MAX_FEATURES] = {0};
    fovea_model_predict(model, features, outputs);
    for (int i = 0; i < fovea_model_features(model); i++)
        features[i] = (double)strlen(fovea_model_feature_name(model, i)) / 40;
    fovea_model_predict(model, features, outputs);
    free(outputs);

    for (int i = 0; i < count; i++) {
        if (strncmp(fovea_model_output_name(model, i), "vmaf", 4) != 0)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FoveaModelParams params = FOVEA_MODEL_PARAMS_INIT;
    params.text = (const char *)data;
    params.text_size = size;
    params.enable_transform = true;

    FoveaModel *model;
    FoveaError error = {""};
    if (fovea_model_open(&model, &params, &error) == FOVEA_OK)
        use(model);
    else if (model || !error.message[0])
        abort();
    fovea_model_close(&model);
    return 0;
}
