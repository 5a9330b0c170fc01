/* Resizes a plane. The samples equal those of FFmpeg's libswscale under SWS_ACCURATE_RND and
 * SWS_BITEXACT. Rows are filtered first, into 15 bits (19 for outputs above 14 bits), and then
 * columns. All of it is exact integer arithmetic. */
#ifndef FV_OPS_SCALE_SCALE_H
#define FV_OPS_SCALE_SCALE_H

#include "ops/operation.h"

typedef enum ScaleMethod { SCALE_BICUBIC, SCALE_BILINEAR, SCALE_LANCZOS } ScaleMethod;

/* False for a name of fovea_scaler_name() that only libswscale offers. */
bool fv_find_scale_method(const char *name, ScaleMethod *method);

/* `from` and `to` are planes, as pictures in 4:0:0, and `to` is at least as deep. */
StepRequest fv_scale_request(FoveaFormat from, FoveaFormat to, ScaleMethod method);

#endif
