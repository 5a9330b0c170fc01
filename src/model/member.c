/* Reads one member of a model file: its scaling, chroma correction, transform, clip and
 * regressor. */
#include "model/member.h"

#include <string.h>

static bool string_equals(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static FoveaStatus parse_scales(Member *member, int features, const json_t *dict, FoveaError *error)
{
    const json_t *norm = json_object_get(dict, "norm_type");
    member->rescale = string_equals(norm, "linear_rescale");
    if (!member->rescale && !string_equals(norm, "none"))
        return fv_bad_model(error, "norm_type must be \"linear_rescale\" or \"none\"");
    if (!member->rescale)
        return FOVEA_OK;

    double slopes[FOVEA_MAX_FEATURES + 1] = {0}, intercepts[FOVEA_MAX_FEATURES + 1] = {0};
    if (!fv_json_numbers(json_object_get(dict, "slopes"), features + 1, slopes) ||
        !fv_json_numbers(json_object_get(dict, "intercepts"), features + 1, intercepts))
        return fv_bad_model(error,
                            "slopes and intercepts must be %d numbers each: one for the "
                            "score and one per feature",
                            features + 1);
    if (slopes[0] == 0)
        return fv_bad_model(error, "the first of the slopes divides the score, and must not be 0");
    member->score_scale = (Scale){slopes[0], intercepts[0]};
    for (int i = 0; i < features; i++)
        member->feature_scale[i] = (Scale){slopes[i + 1], intercepts[i + 1]};
    return FOVEA_OK;
}

static FoveaStatus find_corrected(const FoveaModel *model, const char *part, int *feature,
                                  FoveaError *error)
{
    int matches = 0;
    for (int i = 0; i < model->features; i++) {
        if (strstr(model->feature_name[i], part)) {
            *feature = i;
            matches++;
        }
    }
    if (matches != 1)
        return fv_bad_model(error, "chroma_correction_parameter needs one %s feature, not %d", part,
                            matches);
    return FOVEA_OK;
}

static FoveaStatus parse_correction(ChromaCorrection *correction, const FoveaModel *model,
                                    const json_t *gain, FoveaError *error)
{
    if (!gain)
        return FOVEA_OK;
    correction->gain = json_number_value(gain);
    if (correction->gain == 0)
        return fv_bad_model(error, "chroma_correction_parameter must be a number other than 0");
    TRY(find_corrected(model, "speed_chroma", &correction->chroma, error));
    return find_corrected(model, "adm3", &correction->adm, error);
}

static FoveaStatus parse_knots(Transform *transform, const json_t *knots, FoveaError *error)
{
    if (!knots)
        return FOVEA_OK;
    const size_t count = json_array_size(knots);
    if (count < 2 || count > MAX_KNOTS)
        return fv_bad_model(error, "knots must be a list of 2 to %d points", MAX_KNOTS);
    for (size_t i = 0; i < count; i++) {
        double point[2];
        if (!fv_json_numbers(json_array_get(knots, i), 2, point))
            return fv_bad_model(error, "each of the knots must be two numbers, [x, y]");
        Knot *knot = &transform->knot[i];
        *knot = (Knot){point[0], point[1]};
        if (i && (knot->x <= knot[-1].x || knot->y < knot[-1].y))
            return fv_bad_model(
                error, "from each of the knots to the next, x must rise and y must not fall");
    }
    transform->knots = (int)count;
    return FOVEA_OK;
}

static FoveaStatus parse_rectifier(bool *active, const json_t *object, const char *key,
                                   FoveaError *error)
{
    const json_t *value = optional(object, key);
    if (value && !json_is_string(value))
        return fv_bad_model(error, "%s must be a string: \"true\" or \"false\", in quotes", key);
    *active = string_equals(value, "true");
    return FOVEA_OK;
}

static FoveaStatus parse_transform(Transform *transform, const json_t *object, FoveaError *error)
{
    static const char *const term_keys[] = {"p0", "p1", "p2"};
    if (!object)
        return FOVEA_OK;
    if (!json_is_object(object))
        return fv_bad_model(error, "score_transform must be an object");

    const json_t *enabled = optional(object, "enabled");
    if (enabled && !json_is_boolean(enabled))
        return fv_bad_model(error, "enabled, in score_transform, must be true or false");
    transform->active = json_is_true(enabled);

    for (int i = 0; i < COUNT(term_keys); i++) {
        const json_t *term = optional(object, term_keys[i]);
        if (term && !json_is_number(term))
            return fv_bad_model(error, "%s, in score_transform, must be a number", term_keys[i]);
        transform->has_term[i] = term != NULL;
        transform->term[i] = json_number_value(term);
    }
    TRY(parse_knots(transform, optional(object, "knots"), error));
    TRY(parse_rectifier(&transform->at_most_input, object, "out_lte_in", error));
    return parse_rectifier(&transform->at_least_input, object, "out_gte_in", error);
}

static FoveaStatus parse_clip(Member *member, const json_t *clip, FoveaError *error)
{
    if (!clip)
        return FOVEA_OK;
    double range[2];
    if (!fv_json_numbers(clip, 2, range) || range[0] > range[1])
        return fv_bad_model(error, "score_clip must be two numbers, [low, high]");
    member->clip = true;
    member->clip_low = range[0];
    member->clip_high = range[1];
    return FOVEA_OK;
}

static FoveaStatus parse_svm(FoveaModel *model, int index, const json_t *text, FoveaError *error)
{
    if (!json_is_string(text))
        return fv_bad_model(error, "\"model\" must be a string that holds LIBSVM text");
    int room = MAX_SUPPORT_VECTORS;
    for (int i = 0; i < index; i++)
        room -= model->member[i].svm.vectors;
    const FoveaStatus status = fv_svm_parse(&model->member[index].svm, json_string_value(text),
                                            model->features, room, error);
    if (status == FOVEA_ERR_UNSUPPORTED)
        fv_set_error(error, "over the limit of %d support vectors in a file", MAX_SUPPORT_VECTORS);
    return status;
}

FoveaStatus fv_member_parse(FoveaModel *model, int index, const json_t *dict, FoveaError *error)
{
    Member *member = &model->member[index];
    TRY(parse_scales(member, model->features, dict, error));
    TRY(parse_correction(&member->correction, model, optional(dict, "chroma_correction_parameter"),
                         error));
    TRY(parse_transform(&member->transform, optional(dict, "score_transform"), error));
    TRY(parse_clip(member, optional(dict, "score_clip"), error));
    return parse_svm(model, index, json_object_get(dict, "model"), error);
}
