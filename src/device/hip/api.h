/* AMD's HIP runtime, loaded at run time. These declarations hold for ROCm 5, 6 and 7, so building
 * needs none of them; tests/device/rocm_declarations.c compares them with the real headers. */
#ifndef FV_DEVICE_HIP_API_H
#define FV_DEVICE_HIP_API_H

#include "device/backend.h"

typedef unsigned HipResult, HipCopyKind;
typedef struct ihipStream_t *HipStream;
typedef struct ihipEvent_t *HipEvent;
typedef struct ihipModule_t *HipModule;
typedef struct ihipModuleSymbol_t *HipFunction;

enum {
    HIP_OK = 0,
    HIP_NO_DEVICE = 100,
    HIP_STREAM_NON_BLOCKING = 1,
    HIP_EVENT_NO_TIMING = 2,
    HIP_COPY_FROM_DEVICE = 2, /* a HipCopyKind is a sum of these two */
    HIP_COPY_TO_DEVICE = 1,
};

/* ROCm 6 rearranged the properties of a device, and gave the new form a function of its own. */
typedef union HipProperties {
    char name[256];
    struct {
        char before[396], arch[256];
    } rocm5;
    struct {
        char before[1160], arch[256];
    } rocm6;
    uint64_t room[512];
} HipProperties;

/* clang-format off */
#define HIP_FUNCTIONS(F)                                                                           \
    F(const char *, hipGetErrorString, HipResult)                                                  \
    F(HipResult, hipGetDeviceCount, int *)                                                         \
    F(HipResult, hipGetDevice, int *)                                                              \
    F(HipResult, hipSetDevice, int)                                                                \
    F(HipResult, hipMalloc, void **, size_t)                                                       \
    F(HipResult, hipFree, void *)                                                                  \
    F(HipResult, hipHostMalloc, void **, size_t, unsigned)                                         \
    F(HipResult, hipHostFree, void *)                                                              \
    F(HipResult, hipMemcpyAsync, void *, const void *, size_t, HipCopyKind, HipStream)             \
    F(HipResult, hipMemcpy2DAsync, void *, size_t, const void *, size_t, size_t, size_t,           \
      HipCopyKind, HipStream)                                                                      \
    F(HipResult, hipMemsetAsync, void *, int, size_t, HipStream)                                   \
    F(HipResult, hipModuleLoadData, HipModule *, const void *)                                     \
    F(HipResult, hipModuleUnload, HipModule)                                                       \
    F(HipResult, hipModuleGetFunction, HipFunction *, HipModule, const char *)                     \
    F(HipResult, hipModuleLaunchKernel, HipFunction, unsigned, unsigned, unsigned, unsigned,       \
      unsigned, unsigned, unsigned, HipStream, void **, void **)                                   \
    F(HipResult, hipStreamCreateWithFlags, HipStream *, unsigned)                                  \
    F(HipResult, hipStreamDestroy, HipStream)                                                      \
    F(HipResult, hipStreamSynchronize, HipStream)                                                  \
    F(HipResult, hipStreamWaitEvent, HipStream, HipEvent, unsigned)                                \
    F(HipResult, hipEventCreateWithFlags, HipEvent *, unsigned)                                    \
    F(HipResult, hipEventDestroy, HipEvent)                                                        \
    F(HipResult, hipEventRecord, HipEvent, HipStream)                                              \
    F(HipResult, hipEventSynchronize, HipEvent)
/* clang-format on */

typedef struct HipApi {
    void *library;
    HipResult (*get_properties)(HipProperties *properties, int device);
    bool rocm5; /* which form of the properties that gives */
#define HIP_MEMBER(Result, name, ...) Result (*(name))(__VA_ARGS__);
    HIP_FUNCTIONS(HIP_MEMBER)
} HipApi;

/* The caller unloads even after a failure. */
FoveaStatus fv_hip_load(HipApi *api, FoveaError *error);
void fv_hip_unload(HipApi *api);
/* `action` completes "cannot ...". */
FoveaStatus fv_hip_check(const HipApi *api, HipResult result, const char *action,
                         FoveaError *error);

/* A runtime that finds no device is no failure. */
FoveaStatus fv_hip_count(const HipApi *api, int *count, FoveaError *error);

enum { HIP_ARCH_SIZE = 32 };

/* Sets `gpu` and `name`, and gives the architecture without its features: "gfx90a". */
FoveaStatus fv_hip_identify(const HipApi *api, int device, FoveaDeviceInfo *info,
                            char arch[HIP_ARCH_SIZE], FoveaError *error);

#endif
