/* Opens a model for the Python tests, and prints all that it knows as tab-separated lines.
 *
 *     probe version=V|path=P [name=N] [disable_clip] [enable_transform] [metric=M]
 *           [locale=L] [overload METRIC KEY VALUE]... < rows of features
 *
 * Options are listed as if metric M provided every feature. Locale L, which must have a decimal
 * comma, holds while the model loads. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/model.h"

static const char *argument(char **argv, const char *prefix)
{
    for (argv++; *argv; argv++) {
        if (strncmp(*argv, prefix, strlen(prefix)) == 0)
            return *argv + strlen(prefix);
    }
    return NULL;
}

static void print_warning(const FoveaWarning *warning)
{
    if (warning)
        printf("warning\t%s\t%s\n", warning->code, warning->message);
}

static void describe(const FoveaModel *model, const char *metric)
{
    const FoveaModelInfo *info = fovea_model_info(model);
    printf("info\t%s\t%s\t%s\t%s\n", info->label, info->source, info->path ? info->path : "",
           info->sha256);
    for (int i = 0; i < fovea_model_features(model); i++) {
        printf("feature\t%s", fovea_model_feature_name(model, i));
        FoveaOption option;
        for (int k = 0; fv_model_feature_option(model, i, metric, k, &option); k++)
            printf("\t%s=%s", option.key, option.value);
        printf("\n");
    }
    for (int i = 0; i < fovea_model_outputs(model); i++)
        printf("output\t%s\n", fovea_model_output_name(model, i));
    print_warning(fv_model_notice(model));
}

static void predict_rows(const FoveaModel *model)
{
    double features[FOVEA_MAX_FEATURES];
    double *outputs = malloc(fovea_model_outputs(model) * sizeof(*outputs));
    char line[4096];
    while (outputs && fgets(line, sizeof(line), stdin)) {
        char *at = line;
        for (int i = 0; i < fovea_model_features(model); i++)
            features[i] = strtod(at, &at);
        fovea_model_predict(model, features, outputs);
        printf("scores");
        for (int i = 0; i < fovea_model_outputs(model); i++)
            printf("\t%.17g", outputs[i]);
        printf("\n");
        print_warning(fv_model_range_notice(model, features));
    }
    free(outputs);
}

int main(int argc, char **argv)
{
    const char *version, *source;
    for (int i = 0; (version = fovea_model_version(i, &source)); i++)
        printf("version\t%s\t%s\n", version, source ? source : "");

    FoveaModelParams params = FOVEA_MODEL_PARAMS_INIT;
    params.version = argument(argv, "version=");
    params.path = argument(argv, "path=");
    params.name = argument(argv, "name=");
    params.disable_clip = argument(argv, "disable_clip");
    params.enable_transform = argument(argv, "enable_transform");

    const char *locale = argument(argv, "locale=");
    if (locale && (!setlocale(LC_NUMERIC, locale) || *localeconv()->decimal_point != ','))
        return EXIT_FAILURE;

    FoveaModel *model;
    FoveaError error = {""};
    FoveaStatus status = fovea_model_open(&model, &params, &error);
    setlocale(LC_NUMERIC, "C");
    for (int i = 1; status == FOVEA_OK && i + 3 < argc; i++) {
        if (strcmp(argv[i], "overload") == 0)
            status = fovea_model_overload(model, argv[i + 1], argv[i + 2], argv[i + 3]);
    }
    printf("status\t%d\t%s\n", status, error.message);
    if (status == FOVEA_OK) {
        const char *metric = argument(argv, "metric=");
        describe(model, metric ? metric : "");
        predict_rows(model);
    }
    fovea_model_close(&model);
    return 0;
}
