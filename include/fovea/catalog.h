/* What this build offers: metrics, their options and outputs, and devices. Thread-safe. */
#ifndef FOVEA_CATALOG_H
#define FOVEA_CATALOG_H

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each call fills the caller's struct, whose `struct_size` must be set, and returns FOVEA_END once
 * `index` is past the last entry. */

/* How many frames before and after a frame its scores depend on. A range of a clip that is scored
 * with these margins gives the values of the whole clip. */
typedef struct FoveaReach {
    int before, after;
} FoveaReach;

typedef struct FoveaMetricInfo {
    size_t struct_size;
    const char *name;
    const char *short_name; /* also accepted for it, or NULL */
    const char *help;
    int min_side;        /* the smallest width and height, with default options */
    int device_min_side; /* the same on a GPU; 0 if it has no kernels */
    FoveaReach reach;    /* with default options and no frame rate; see also fovea_reach() */
} FoveaMetricInfo;

FOVEA_API FoveaStatus fovea_metric_info(int index, FoveaMetricInfo *info);

typedef struct FoveaOptionInfo {
    size_t struct_size;
    const char *name;
    const char *suffix; /* what it adds to output names when it is not the default, or NULL */
    const char *type;   /* "bool", "int", "double", "choice" or "text" */
    const char *help;
    char default_value[32];
    char range[128];  /* the start of `values`; a long list of choices is cut off here */
    char values[512]; /* what it accepts, such as "1 to 100" or "bt1886 or pq" */
} FoveaOptionInfo;

FOVEA_API FoveaStatus fovea_option_info(const char *metric, int index, FoveaOptionInfo *info);

typedef struct FoveaOutputInfo {
    size_t struct_size;
    const char *name;
    const char *long_name; /* or NULL */
    const char *needs;     /* the boolean options that it needs, space-separated, or NULL */
    const char *help;
    bool aggregate;
    int direction; /* 1 if higher is better, -1 if lower is, 0 if it does not rank encodes */
} FoveaOutputInfo;

FOVEA_API FoveaStatus fovea_output_info(const char *metric, int index, FoveaOutputInfo *info);

typedef struct FoveaBackendInfo {
    size_t struct_size;
    const char *name; /* as in FoveaParams */
    bool gpu;         /* it drives GPUs, unlike "auto", "cpu", "scalar" and "emu" */
    bool built;       /* it is part of this build */
} FoveaBackendInfo;

/* Every name that FoveaParams.backend takes. It loads no driver. */
FOVEA_API FoveaStatus fovea_backend_info(int index, FoveaBackendInfo *info);

typedef struct FoveaDeviceInfo {
    size_t struct_size;
    const char *backend; /* as in FoveaParams */
    int index;           /* among that back end's devices */
    bool gpu;            /* only these are candidates for "auto" */
    char name[128];
} FoveaDeviceInfo;

/* Loads the drivers, which can take a second. */
FOVEA_API FoveaStatus fovea_device_info(int index, FoveaDeviceInfo *info);

#ifdef __cplusplus
}
#endif

#endif
