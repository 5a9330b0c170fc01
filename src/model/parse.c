/* Reads a model file: its features and options, its members, and a stand-in's record. */
#include <string.h>

#include "model/member.h"
#include "util/advice.h"
#include "util/text.h"

#define BOOTSTRAP_TYPES "BOOTSTRAP_LIBSVMNUSVR RESIDUEBOOTSTRAP_LIBSVMNUSVR"

/* Numbers keep every digit: whoever parses the option shortens it. NULL for other types. */
static const char *option_text(const json_t *value, char *buffer, size_t size)
{
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    if (!json_is_number(value))
        return json_string_value(value);
    fv_format(buffer, size, "%.17g", json_number_value(value));
    return buffer;
}

static FoveaStatus parse_options(OptionList *list, json_t *object, FoveaError *error)
{
    if (!json_is_object(object))
        return fv_bad_model(error, "each of the feature_opts_dicts must be an object");
    if (json_object_size(object) > MAX_FEATURE_OPTIONS)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "over the limit of %d options for a feature",
                       MAX_FEATURE_OPTIONS);

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        char buffer[32];
        const char *key = json_object_iter_key(at);
        const char *value = option_text(json_object_iter_value(at), buffer, sizeof(buffer));
        if (!value)
            return fv_bad_model(error, "option '%.100s' must be a number, a boolean or a string",
                                key);
        if (!fv_option_list_add(list, NULL, key, value))
            return fv_no_memory(error);
    }
    return FOVEA_OK;
}

static FoveaStatus parse_features(FoveaModel *model, const json_t *dict, FoveaError *error)
{
    const json_t *names = json_object_get(dict, "feature_names");
    const json_t *options = optional(dict, "feature_opts_dicts");
    const size_t count = json_array_size(names);
    if (!count)
        return fv_bad_model(error, "feature_names must be a list of one or more names");
    if (count > FOVEA_MAX_FEATURES)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "over the limit of %d features",
                       FOVEA_MAX_FEATURES);
    if (options && json_array_size(options) != count)
        return fv_bad_model(error, "feature_opts_dicts must be %zu objects, one per feature",
                            count);

    model->features = (int)count;
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return fv_bad_model(error, "each of the feature_names must be a string");
        if (!(model->feature_name[i] = strdup(name)))
            return fv_no_memory(error);
        if (options)
            TRY(parse_options(&model->feature_options[i], json_array_get(options, i), error));
    }
    return FOVEA_OK;
}

/* Absent options equal empty ones. */
static bool same_features(const json_t *a, const json_t *b)
{
    const json_t *names = json_object_get(a, "feature_names");
    if (!json_equal(names, json_object_get(b, "feature_names")))
        return false;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *x = json_array_get(json_object_get(a, "feature_opts_dicts"), i);
        const json_t *y = json_array_get(json_object_get(b, "feature_opts_dicts"), i);
        if ((json_object_size(x) || json_object_size(y)) && !json_equal(x, y))
            return false;
    }
    return true;
}

/* `dicts` holds the model_dict of each member. */
static FoveaStatus parse_member(FoveaModel *model, const json_t *const *dicts, int index,
                                FoveaError *error)
{
    const json_t *dict = dicts[index];
    if (!json_is_object(dict))
        return fv_bad_model(error, "not a VMAF model: it has no model_dict object");
    const json_t *type = json_object_get(dict, "model_type");
    const char *types = index ? BOOTSTRAP_TYPES : "LIBSVMNUSVR " BOOTSTRAP_TYPES;
    if (!json_is_string(type) || !fv_has_word(types, json_string_value(type)))
        return fv_bad_model(error, "model_type must be one of: %s", types);

    if (index == 0)
        TRY(parse_features(model, dict, error));
    else if (!json_equal(type, json_object_get(dicts[1], "model_type")))
        return fv_bad_model(error, "its model_type differs from that of member 1");
    else if (!same_features(dicts[0], dict))
        return fv_bad_model(error, "its features or their options differ from those of member 0");
    return fv_member_parse(model, index, dict, error);
}

/* A collection's members are "0", "1" and so on, in file order. Other keys are skipped. */
static FoveaStatus find_members(json_t *root, const json_t **dicts, int *count, FoveaError *error)
{
    if (json_object_get(root, "model_dict") || !json_object_get(root, "0")) {
        dicts[(*count)++] = json_object_get(root, "model_dict");
        return FOVEA_OK;
    }
    char wanted[16] = "0";
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        if (strcmp(json_object_iter_key(at), wanted) != 0)
            continue;
        if (*count == MAX_MEMBERS)
            return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                           "over the limit of %d members in a collection", MAX_MEMBERS);
        dicts[(*count)++] = json_object_get(json_object_iter_value(at), "model_dict");
        fv_format(wanted, sizeof(wanted), "%d", *count);
    }
    if (*count < 2)
        return fv_bad_model(error, "a collection needs members \"0\" and \"1\", in that order");
    return FOVEA_OK;
}

static FoveaStatus parse_stand_in(FoveaModel *model, const json_t *record, FoveaError *error)
{
    if (!record)
        return FOVEA_OK;
    StandIn *self = model->stand_in = calloc(1, sizeof(*self));
    if (!self)
        return fv_no_memory(error);
    const char *version = json_string_value(json_object_get(record, "version"));
    const char *range = json_string_value(json_object_get(record, "range"));
    const double bound = json_number_value(json_object_get(record, "max_error"));
    if (!version || !range || bound <= 0 ||
        !fv_json_numbers(json_object_get(record, "feature_min"), model->features, self->low) ||
        !fv_json_numbers(json_object_get(record, "feature_max"), model->features, self->high))
        return fv_bad_model(
            error, "stand_in needs version, range, max_error, feature_min and feature_max");

    fv_format(self->notice_text, sizeof(self->notice_text),
              "%.100s is a stand-in, within %g points; " ADVICE_ON_MODELS, version, bound);
    fv_format(self->range_text, sizeof(self->range_text),
              "some features are outside the range that the stand-in for %.100s was fitted to "
              "(%.200s), so its bound of %g points does not hold there; for exact "
              "scores, " ADVICE_ON_MODELS,
              version, range, bound);
    self->notice = (FoveaWarning){"stand-in", self->notice_text};
    self->range_notice = (FoveaWarning){"stand-in-range", self->range_text};
    return FOVEA_OK;
}

static FoveaStatus parse_root(FoveaModel *model, json_t *root, FoveaError *error)
{
    const json_t *dicts[MAX_MEMBERS];
    int count = 0;
    TRY(find_members(root, dicts, &count, error));
    if (!(model->member = calloc(count, sizeof(*model->member))))
        return fv_no_memory(error);
    model->members = count;

    for (int i = 0; i < count; i++) {
        const FoveaStatus status = parse_member(model, dicts, i, error);
        if (status < 0 && count > 1 && error)
            fv_set_error(error, "member %d: %s", i, error->message);
        TRY(status);
    }
    return parse_stand_in(model, optional(root, "stand_in"), error);
}

FoveaStatus fv_model_parse(FoveaModel *model, const ModelText *text, FoveaError *error)
{
    if (text->size > MAX_MODEL_BYTES)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "over the limit of %d MiB for a model file",
                       MAX_MODEL_BYTES >> 20);

    Locale previous = fv_enter_c_locale();
    if (!previous)
        return fv_no_memory(error);
    json_t *root = NULL;
    FoveaStatus status =
        fv_json_load(&root, (JsonText){text->data, text->size, MAX_JSON_VALUES}, error);
    if (status == FOVEA_OK)
        status = parse_root(model, root, error);
    json_decref(root);
    fv_leave_c_locale(previous);
    return status;
}
