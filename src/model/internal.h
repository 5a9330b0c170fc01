/* A model in memory, and the steps that load it. */
#ifndef FV_MODEL_INTERNAL_H
#define FV_MODEL_INTERNAL_H

#include <stdatomic.h>

#include "model/model.h"
#include "model/sha256.h"
#include "model/svm.h"

/* The largest official model is 400 kB, with 21 members, 4,400 support vectors and 7 options. */
enum {
    MAX_MODEL_BYTES = 32 << 20,
    MAX_JSON_VALUES = 500000,
    MAX_SUPPORT_VECTORS = 200000, /* over all members */
    MAX_MEMBERS = 1000,           /* with the main model */
    MAX_FEATURE_OPTIONS = 64,
    MAX_OVERLOADS = 256,
    MAX_KNOTS = 10,
};

/* The last outputs of a collection. */
enum { STAT_BAGGING, STAT_STDDEV, STAT_CI_LOW, STAT_CI_HIGH, STATISTICS };

typedef struct Knot {
    double x, y;
} Knot;

/* Maps a regressor's score to the reported one: polynomial, knots, then rectification. */
typedef struct Transform {
    bool active;
    bool has_term[3];
    double term[3]; /* of score^0, score^1 and score^2 */
    int knots;
    Knot knot[MAX_KNOTS];
    bool at_most_input, at_least_input;
} Transform;

/* value * slope + intercept takes a feature or a score to the regressor's scale. */
typedef struct Scale {
    double slope, intercept;
} Scale;

/* Stands in for a chroma feature of exactly 0, with gain * (1 - ADM). */
typedef struct ChromaCorrection {
    double gain; /* 0 for no correction */
    int chroma, adm;
} ChromaCorrection;

/* One regressor, with the steps before and after it. */
typedef struct Member {
    bool rescale;
    Scale score_scale, feature_scale[FOVEA_MAX_FEATURES];
    ChromaCorrection correction;
    Svm svm;
    Transform transform;
    bool clip;
    double clip_low, clip_high;
} Member;

typedef struct ModelOption {
    char *metric; /* of an overload; NULL for an option in the file */
    char *key, *value;
} ModelOption;

typedef struct OptionList {
    int count;
    ModelOption *item;
} OptionList;

typedef struct StandIn {
    double low[FOVEA_MAX_FEATURES], high[FOVEA_MAX_FEATURES]; /* the fitted range */
    FoveaWarning notice, range_notice;
    char notice_text[1024], range_text[1024];
} StandIn;

struct FoveaModel {
    atomic_int references;

    int features;
    char *feature_name[FOVEA_MAX_FEATURES];
    OptionList feature_options[FOVEA_MAX_FEATURES];
    OptionList overloads;

    int members; /* the first gives the score; any others make a collection */
    Member *member;
    int outputs;
    char **output_name;

    StandIn *stand_in; /* or NULL */
    FoveaModelInfo info;
    char *label, *path;
    char sha256[SHA256_HEX_SIZE];
    char settings[1024]; /* for fovea_model_settings() */
};

/* The JSON of a model. */
typedef struct ModelText {
    const char *data;
    size_t size;
    const char *source;  /* as in FoveaModelInfo */
    char *buffer, *path; /* of a file; the caller frees both, even after a failure */
} ModelText;

#define fv_bad_model(error, ...) fv_fail(error, FOVEA_ERR_DATA, __VA_ARGS__)

/* Finds the text that `params` asks for. */
FoveaStatus fv_model_find(ModelText *text, const FoveaModelParams *params, FoveaError *error);

/* Fills in features, members and the stand-in's notices. After a failure the model can be closed.
 */
FoveaStatus fv_model_parse(FoveaModel *model, const ModelText *text, FoveaError *error);

/* Adds copies of the strings; `metric` may be NULL. False if memory runs out. */
bool fv_option_list_add(OptionList *list, const char *metric, const char *key, const char *value);

#endif
