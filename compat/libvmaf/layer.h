/* The insides of the libvmaf layer. */
#ifndef COMPAT_LAYER_H
#define COMPAT_LAYER_H

#include <errno.h>
#include <stdatomic.h>

#include <fovea/fovea.h>

#pragma GCC visibility push(default)
#include <libvmaf/libvmaf_cuda.h>
#pragma GCC visibility pop

#include "os/format.h"

typedef struct BlockPool BlockPool;
typedef struct Gpu Gpu;

struct VmafContext {
    VmafConfiguration config;
    FoveaContext *engine;
    atomic_int holders; /* the caller, and each picture of the engine's that the caller holds */

    bool has_features;
    FoveaModel **models; /* registered, to notice a name that is used twice */
    int model_count;

    unsigned frames;
    FoveaFormat format;
    double started, seconds;

    BlockPool *pool; /* or NULL */
    Gpu *gpu;        /* or NULL */
};

/* Loading a collection gives a VmafModel and a VmafModelCollection. Each holds its own copy of the
 * whole file, because libvmaf lets a caller change the options of either alone. */
struct VmafModel {
    FoveaModel *model;
};

struct VmafModelCollection {
    FoveaModel *model;
};

struct VmafFeatureDictionary {
    FoveaOption *options;
    size_t count;
};

/* A picture's samples, from a pool or from the engine. */
struct VmafRef {
    BlockPool *pool;
    VmafRef *next; /* among the pool's idle blocks */
    size_t size;

    VmafContext *lender; /* NULL for a pool's block; else `lent` is a picture of its engine */
    FoveaPicture lent;
};

static inline int error_code(FoveaStatus status)
{
    if (status == FOVEA_OK)
        return 0;
    return status == FOVEA_ERR_MEMORY ? -ENOMEM : -EINVAL;
}

/* log.c. Calls without a context log at the level of the latest vmaf_init(). */
void fv_vmaf_set_log_level(enum VmafLogLevel level);
void fv_vmaf_log_warning(void *vmaf, const FoveaWarning *warning);
/* Logs an error, and returns the code for `status`. `vmaf` may be NULL. */
int fv_vmaf_fail(const VmafContext *vmaf, FoveaStatus status, const char *format, ...) PRINTF(3, 4);
/* The same for the result of a call to the engine, which may be a success. */
int fv_vmaf_check(const VmafContext *vmaf, FoveaStatus status);

/* context.c */
/* Replaces the engine, which must be unused. */
int fv_vmaf_open_engine(VmafContext *vmaf, const char *backend, void *device_context);
/* Drops one of the context's holders, and frees it with the last. */
void fv_vmaf_let_go(VmafContext *vmaf);

/* model.c: spells out the 1 and 0 that libaom gives to a metric's boolean options. */
void fv_vmaf_spell_booleans(VmafFeatureDictionary *dict, const char *metric);

/* picture.c */
bool fv_vmaf_format(FoveaFormat *format, enum VmafPixelFormat pix_fmt, unsigned bpc, unsigned w,
                    unsigned h);
/* A picture of this format, without samples. */
VmafPicture fv_vmaf_outline(const FoveaFormat *format);
/* Describes a picture for the engine, without copying it. False unless this library made it. */
bool fv_vmaf_view(const VmafPicture *pic, FoveaPicture *view);
/* Ends the caller's hold on a picture that has been sent. `ref` is a copy from before the sending,
 * since the engine may have released the original by now. */
void fv_vmaf_hand_over(VmafPicture *pic, const VmafRef *ref);

/* block_pool.c: blocks of host memory that are used again. */
/* The pool of vmaf_picture_alloc(), which keeps idle blocks only while it has users. */
BlockPool *fv_vmaf_common_pool(void);
/* A pool of a context, with one user. Its caller may hold `limit` blocks at a time. */
BlockPool *fv_vmaf_pool_create(const FoveaFormat *format, unsigned limit);
const FoveaFormat *fv_vmaf_pool_format(const BlockPool *pool);
void fv_vmaf_pool_join(BlockPool *pool);
void fv_vmaf_pool_leave(BlockPool *pool);
/* A block of `size` bytes, zeroed unless a context's pool has lent it before. NULL if memory runs
 * out. */
VmafRef *fv_vmaf_pool_take(BlockPool *pool, size_t size, uint8_t **samples);
/* Each block that is taken needs both of these, in either order: the first when the caller gives
 * it up, and the second when its samples are no longer read. */
void fv_vmaf_pool_end_loan(BlockPool *pool);
void fv_vmaf_pool_put_back(void *block);

/* cuda.c */
/* Waits until the caller's copies on the default stream are done. */
int fv_vmaf_gpu_wait(const VmafContext *vmaf);
/* These come before and after the engine is closed. */
void fv_vmaf_gpu_return_pictures(Gpu *gpu);
void fv_vmaf_gpu_close(Gpu *gpu);

#endif
