/* Models, collections, and the dictionaries that overload them. */
#include <stdlib.h>
#include <string.h>

#include "layer.h"

/* An option's key and value are one allocation. */
int vmaf_feature_dictionary_set(VmafFeatureDictionary **handle, const char *key, const char *val)
{
    if (!handle || !key || !val)
        return -EINVAL;
    if (!*handle && !(*handle = calloc(1, sizeof(**handle))))
        return -ENOMEM;
    VmafFeatureDictionary *dict = *handle;
    FoveaOption *options = realloc(dict->options, (dict->count + 1) * sizeof(*options));
    if (!options)
        return -ENOMEM;
    dict->options = options;

    const size_t key_size = strlen(key) + 1, value_size = strlen(val) + 1;
    char *text = malloc(key_size + value_size);
    if (!text)
        return -ENOMEM;
    memcpy(text, key, key_size);
    memcpy(text + key_size, val, value_size);

    size_t i = 0;
    while (i < dict->count && strcmp(options[i].key, key) != 0)
        i++;
    if (i < dict->count)
        free((void *)options[i].key);
    else
        dict->count++;
    options[i] = (FoveaOption){text, text + key_size};
    return 0;
}

int vmaf_feature_dictionary_free(VmafFeatureDictionary **dict)
{
    if (!dict)
        return -EINVAL;
    if (!*dict)
        return 0;
    for (size_t i = 0; i < (*dict)->count; i++)
        free((void *)(*dict)->options[i].key);
    free((*dict)->options);
    free(*dict);
    *dict = NULL;
    return 0;
}

static bool is_boolean(const char *metric, const char *key)
{
    FoveaOptionInfo option = {sizeof(option)};
    for (int i = 0; fovea_option_info(metric, i, &option) == FOVEA_OK; i++)
        if (strcmp(option.name, key) == 0)
            return strcmp(option.type, "bool") == 0;
    return false;
}

void fv_vmaf_spell_booleans(VmafFeatureDictionary *dict, const char *metric)
{
    for (size_t i = 0; dict && i < dict->count; i++) {
        FoveaOption *option = &dict->options[i];
        const bool one = strcmp(option->value, "1") == 0;
        if ((one || strcmp(option->value, "0") == 0) && is_boolean(metric, option->key))
            option->value = one ? "true" : "false";
    }
}

/* A file of the other kind fails without a message, because callers first try a name as a single
 * model and then as a collection. */
static int open_model(FoveaModel **model, const VmafModelConfig *cfg, const char *version,
                      const char *path, bool collection)
{
    if (!cfg || (!version && !path))
        return -EINVAL;
    const FoveaModelParams params = {
        .struct_size = sizeof(params),
        .version = version,
        .path = path,
        .name = cfg->name,
        .disable_clip = cfg->flags & VMAF_MODEL_FLAG_DISABLE_CLIP,
        .enable_transform = cfg->flags & VMAF_MODEL_FLAG_ENABLE_TRANSFORM,
    };
    FoveaError error;
    const FoveaStatus status = fovea_model_open(model, &params, &error);
    if (status < 0)
        return fv_vmaf_fail(NULL, status, "%s", error.message);
    return (fovea_model_outputs(*model) > 1) == collection ? 0 : -EINVAL;
}

static int load(VmafModel **model, const VmafModelConfig *cfg, const char *version,
                const char *path, bool collection)
{
    if (!model)
        return -EINVAL;
    if (!(*model = calloc(1, sizeof(**model))))
        return -ENOMEM;
    const int error = open_model(&(*model)->model, cfg, version, path, collection);
    if (error) {
        vmaf_model_destroy(*model);
        *model = NULL;
    }
    return error;
}

static int load_collection(VmafModel **model, VmafModelCollection **collection,
                           const VmafModelConfig *cfg, const char *version, const char *path)
{
    if (!collection)
        return -EINVAL;
    *collection = NULL;
    int error = load(model, cfg, version, path, true);
    if (error)
        return error;
    *collection = calloc(1, sizeof(**collection));
    error = *collection ? open_model(&(*collection)->model, cfg, version, path, true) : -ENOMEM;
    if (error) {
        vmaf_model_collection_destroy(*collection);
        vmaf_model_destroy(*model);
        *collection = NULL;
        *model = NULL;
    }
    return error;
}

int vmaf_model_load(VmafModel **model, VmafModelConfig *cfg, const char *version)
{
    return load(model, cfg, version, NULL, false);
}

int vmaf_model_load_from_path(VmafModel **model, VmafModelConfig *cfg, const char *path)
{
    return load(model, cfg, NULL, path, false);
}

int vmaf_model_collection_load(VmafModel **model, VmafModelCollection **collection,
                               VmafModelConfig *cfg, const char *version)
{
    return load_collection(model, collection, cfg, version, NULL);
}

int vmaf_model_collection_load_from_path(VmafModel **model, VmafModelCollection **collection,
                                         VmafModelConfig *cfg, const char *path)
{
    return load_collection(model, collection, cfg, NULL, path);
}

static int overload(FoveaModel *model, const char *metric, VmafFeatureDictionary *dict)
{
    fv_vmaf_spell_booleans(dict, metric);
    FoveaStatus status = FOVEA_OK;
    for (size_t i = 0; i < dict->count && status == FOVEA_OK; i++)
        status = fovea_model_overload(model, metric, dict->options[i].key, dict->options[i].value);
    return error_code(status);
}

int vmaf_model_feature_overload(VmafModel *model, const char *name, VmafFeatureDictionary *dict)
{
    if (!model || !name || !dict)
        return -EINVAL;
    const int error = overload(model->model, name, dict);
    vmaf_feature_dictionary_free(&dict);
    return error;
}

int vmaf_model_collection_feature_overload(VmafModel *model, VmafModelCollection **collection,
                                           const char *name, VmafFeatureDictionary *dict)
{
    if (!model || !collection || !*collection || !name || !dict)
        return -EINVAL;
    const int error = overload((*collection)->model, name, dict);
    const int main_error = vmaf_model_feature_overload(model, name, dict);
    return error ? error : main_error;
}

void vmaf_model_destroy(VmafModel *model)
{
    if (model)
        fovea_model_close(&model->model);
    free(model);
}

void vmaf_model_collection_destroy(VmafModelCollection *collection)
{
    if (collection)
        fovea_model_close(&collection->model);
    free(collection);
}
