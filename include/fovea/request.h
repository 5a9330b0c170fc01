/* What to measure, read from the option strings and presets of the command line. */
#ifndef FOVEA_REQUEST_H
#define FOVEA_REQUEST_H

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FOVEA_MAX_REQUESTS 32 /* models in a request, and as many metrics */

/* One thread at a time may use it. What it returns lives as long as it does. */
typedef struct FoveaRequest FoveaRequest;

/* The arguments of fovea_model_overload(). */
typedef struct FoveaOverload {
    const char *metric, *key, *value;
} FoveaOverload;

/* The library owns these two structs, so they may grow. */
typedef struct FoveaModelRequest {
    const FoveaModelParams *params;
    const FoveaOverload *overloads;
    int overload_count;
} FoveaModelRequest;

typedef struct FoveaMetricRequest {
    const char *name;
    const FoveaOption *options;
    int option_count;
} FoveaMetricRequest;

/* NULL if memory has run out. */
FOVEA_API FoveaRequest *fovea_request_create(void);
FOVEA_API void fovea_request_destroy(FoveaRequest **request);

/* In these strings, colons separate the items; "\:" and the colon of "C:/" are plain characters.
 * Only their form is checked here, and a refusal adds nothing.
 *
 * A model: "version=vmaf_v0.6.1:name=phone:enable_transform:vif.vif_enhn_gain_limit=1". The first
 * item may also be a bare version, or a path that ends in ".json". */
FOVEA_API FoveaStatus fovea_request_add_model(FoveaRequest *request, const char *text,
                                              FoveaError *error);
/* A metric: "psnr=enable_mse=true:enable_chroma=false". Commas separate several: "psnr,ssim". */
FOVEA_API FoveaStatus fovea_request_add_metric(FoveaRequest *request, const char *text,
                                               FoveaError *error);
/* The models and metrics of common test conditions. `family` is "aom_ctc" or "nflx_ctc". */
FOVEA_API FoveaStatus fovea_request_add_preset(FoveaRequest *request, const char *family,
                                               const char *version, FoveaError *error);

/* Gives a name to each model that has none: "vmaf" if that is free, and otherwise the name of its
 * version or its file. */
FOVEA_API void fovea_request_name_models(FoveaRequest *request);

/* NULL past the last. */
FOVEA_API const FoveaModelRequest *fovea_request_model(const FoveaRequest *request, int index);
FOVEA_API const FoveaMetricRequest *fovea_request_metric(const FoveaRequest *request, int index);
/* Whether a preset asks for FoveaJobParams.match_depth. */
FOVEA_API bool fovea_request_matches_depth(const FoveaRequest *request);

/* What was changed in an open model, as the items of its option string; "" if nothing was. */
FOVEA_API const char *fovea_model_settings(const FoveaModel *model);

/* Finds what a misspelt name meant. Set `given`, zero the rest, and offer each known name. */
typedef struct FoveaNearest {
    const char *given;
    const char *name; /* the nearest so far; NULL while none is near */
    int distance;
} FoveaNearest;

FOVEA_API void fovea_consider_name(FoveaNearest *nearest, const char *known);

#ifdef __cplusplus
}
#endif

#endif
