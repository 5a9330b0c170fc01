/* Reads one regressor and the steps around it from a model file. */
#ifndef FV_MODEL_MEMBER_H
#define FV_MODEL_MEMBER_H

#include <jansson.h>

#include "model/internal.h"

/* A member of an object, or NULL if it is absent or null. */
static inline json_t *optional(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

/* Whether `array` is exactly `count` numbers. */
bool fv_json_numbers(const json_t *array, int count, double *numbers);

/* Reads member `index` from its model_dict, once the features and earlier members are known. */
FoveaStatus fv_member_parse(FoveaModel *model, int index, const json_t *dict, FoveaError *error);

#endif
