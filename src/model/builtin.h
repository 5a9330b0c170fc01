/* The official model versions, with the text of each one that the build found.
 * tools/embed_models.py generates the definitions. */
#ifndef FV_MODEL_BUILTIN_H
#define FV_MODEL_BUILTIN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct BuiltinModel {
    const char *version;
    const char *file; /* below the "model" folder of Netflix's repository */
    const char *text; /* NULL if this build has neither the model nor a stand-in */
    size_t size;
    bool stand_in;
} BuiltinModel;

extern const BuiltinModel fv_builtin_models[];
extern const int fv_builtin_model_count;

#endif
