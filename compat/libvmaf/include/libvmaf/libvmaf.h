/* libvmaf's interface, as Fovea provides it.
 *
 *   vmaf_init, then vmaf_use_features_from_model and vmaf_use_feature,
 *   vmaf_read_pictures for each pair and once with NULLs,
 *   vmaf_score_pooled, vmaf_write_output, vmaf_close.
 *
 * Functions return 0, -ENOMEM, or -EINVAL for any other failure. Index ranges are inclusive. */
#ifndef LIBVMAF_LIBVMAF_H
#define LIBVMAF_LIBVMAF_H

#include <stdint.h>
#include <stdio.h>

#include "feature.h"
#include "model.h"
#include "picture.h"

#ifdef __cplusplus
extern "C" {
#endif

enum VmafLogLevel {
    VMAF_LOG_LEVEL_NONE,
    VMAF_LOG_LEVEL_ERROR,
    VMAF_LOG_LEVEL_WARNING,
    VMAF_LOG_LEVEL_INFO,
    VMAF_LOG_LEVEL_DEBUG,
};

enum VmafOutputFormat {
    VMAF_OUTPUT_FORMAT_NONE,
    VMAF_OUTPUT_FORMAT_XML,
    VMAF_OUTPUT_FORMAT_JSON,
    VMAF_OUTPUT_FORMAT_CSV,
    VMAF_OUTPUT_FORMAT_SUB,
};

enum VmafPoolingMethod {
    VMAF_POOL_METHOD_UNKNOWN,
    VMAF_POOL_METHOD_MIN,
    VMAF_POOL_METHOD_MAX,
    VMAF_POOL_METHOD_MEAN,
    VMAF_POOL_METHOD_HARMONIC_MEAN,
    VMAF_POOL_METHOD_NB,
};

typedef struct VmafConfiguration {
    enum VmafLogLevel log_level; /* of messages on stderr */
    unsigned n_threads;          /* with 0 or 1, no thread is started */
    unsigned n_subsample;        /* score every Nth frame; 0 means 1 */
    uint64_t cpumask;            /* forbidden instruction sets: 1 all, 8 AVX2, 16 or 32 AVX-512 */
    uint64_t gpumask; /* unless 0, an imported CUDA state is not used for host pictures */
} VmafConfiguration;

typedef struct VmafContext VmafContext;

int vmaf_init(VmafContext **vmaf, VmafConfiguration cfg);
/* Frees the context, flushed or not. */
int vmaf_close(VmafContext *vmaf);

/* Ask for features, before the first picture. */
int vmaf_use_features_from_model(VmafContext *vmaf, VmafModel *model);
int vmaf_use_features_from_model_collection(VmafContext *vmaf,
                                            VmafModelCollection *model_collection);
/* `feature_name` is an extractor's. The dictionary may be NULL, and is consumed on success only. */
int vmaf_use_feature(VmafContext *vmaf, const char *feature_name, VmafFeatureDictionary *opts_dict);
/* Stores a score of the caller's in an empty slot. */
int vmaf_import_feature_score(VmafContext *vmaf, const char *feature_name, double value,
                              unsigned index);

/* Submits pair `index`. The first may have any index. The rest may come in any order, unless a
 * feature is temporal, as VMAF's motion is. On success it takes both pictures and zeroes the
 * structs; otherwise they stay the caller's. Two NULLs end the clip and wait for its scores. */
int vmaf_read_pictures(VmafContext *vmaf, VmafPicture *ref, VmafPicture *dist, unsigned index);

/* These predict what is not yet stored under the model's name, and store it. They never wait. */
int vmaf_score_at_index(VmafContext *vmaf, VmafModel *model, double *score, unsigned index);
int vmaf_score_at_index_model_collection(VmafContext *vmaf, VmafModelCollection *model_collection,
                                         VmafModelCollectionScore *score, unsigned index);
int vmaf_score_pooled(VmafContext *vmaf, VmafModel *model, enum VmafPoolingMethod pool_method,
                      double *score, unsigned index_low, unsigned index_high);
int vmaf_score_pooled_model_collection(VmafContext *vmaf, VmafModelCollection *model_collection,
                                       enum VmafPoolingMethod pool_method,
                                       VmafModelCollectionScore *score, unsigned index_low,
                                       unsigned index_high);

/* These read stored scores only. */
int vmaf_feature_score_at_index(VmafContext *vmaf, const char *feature_name, double *score,
                                unsigned index);
int vmaf_feature_score_pooled(VmafContext *vmaf, const char *feature_name,
                              enum VmafPoolingMethod pool_method, double *score, unsigned index_low,
                              unsigned index_high);
/* A model appears in the log once it has been scored. */
int vmaf_write_output(VmafContext *vmaf, const char *output_path, enum VmafOutputFormat fmt);

typedef struct VmafPictureConfiguration {
    struct {
        unsigned w, h;
        unsigned bpc;
        enum VmafPixelFormat pix_fmt;
    } pic_params;
    unsigned pic_cnt;
} VmafPictureConfiguration;

/* Makes a pool of host pictures, which are reused without being zeroed. */
int vmaf_preallocate_pictures(VmafContext *vmaf, VmafPictureConfiguration cfg);
/* Waits while the caller holds `pic_cnt` of them, neither submitted nor given up. Thread-safe. */
int vmaf_fetch_preallocated_picture(VmafContext *vmaf, VmafPicture *pic);

const char *vmaf_version(void);

#ifdef __cplusplus
}
#endif

#endif
