/* What the engine needs of a model, beyond the public API. */
#ifndef FV_MODEL_MODEL_H
#define FV_MODEL_MODEL_H

#include "fovea/model.h"

/* Option `index` of a feature, given the metric that provides it: the file's options come first,
 * then the overloads for that metric, so later ones win. False past the last one. */
bool fv_model_feature_option(const FoveaModel *model, int feature, const char *metric, int index,
                             FoveaOption *option);

/* What to tell the user on choosing this model, if it is a stand-in; otherwise NULL. */
const FoveaWarning *fv_model_notice(const FoveaModel *model);
/* What to tell the user if a stand-in was not fitted for these features; otherwise NULL. */
const FoveaWarning *fv_model_range_notice(const FoveaModel *model, const double *features);

#endif
