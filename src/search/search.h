/* The insides of a search.
 *
 * It scores one frame of the source against itself, to learn the source's length and the scores'
 * names before anything is encoded. It then cuts any samples, and tries values on them. Whole
 * encodes come last, unless the samples' estimate is all that was asked for. */
#ifndef FV_SEARCH_SEARCH_H
#define FV_SEARCH_SEARCH_H

#include "fovea/search.h"
#include "os/file.h"
#include "scores/criteria.h"
#include "util/common.h"

enum {
    MAX_TRIAL_SCORES = 2 * MAX_GATES,
    MAX_SEARCH_WARNINGS = 64,
    FILE_PATH_SIZE = PATH_SIZE + 64, /* a folder and one of our names */
};

typedef enum Stage { STAGE_PROBE, STAGE_CUT, STAGE_SAMPLES, STAGE_WHOLE, STAGE_ENDED } Stage;
typedef enum Awaited { AWAITS_NOTHING, AWAITS_COMMAND, AWAITS_SCORES, HAS_FAILED } Awaited;

/* The values that may be tried: low + index * step, for an index from 0 to `last`. */
typedef struct Range {
    double low, step;
    int last;
    bool higher_is_cheaper; /* as with a CRF, and unlike a bitrate */
    bool direction_known;
} Range;

typedef struct Target {
    char score[192], name[224]; /* the name adds the pooling method */
    FoveaPooling pooling;
    double limit;   /* NAN if the score is only reported */
    int direction;  /* 1 if higher is better, -1 if lower is */
    double perfect; /* the score of a lossless encode */
    double slope;   /* the latest that two trials gave, in the units of next.c; 0 at first */
} Target;

/* What one sample, or the whole source, gave for one value. */
typedef struct ScoredPart {
    double values[MAX_TRIAL_SCORES];
    double *rows[MAX_TRIAL_SCORES]; /* of a sample; NULL for an aggregate */
    int64_t row_count, bytes;
    double bitrate;
} ScoredPart;

typedef struct Command {
    char **words; /* up to a NULL */
    size_t count;
    bool out_of_memory;
} Command;

typedef struct Encoder Encoder;

struct FoveaSearch {
    FoveaSearchParams params; /* with the defaults filled in */
    FoveaJobParams job;
    FoveaInput source, encode;
    const Encoder *encoder; /* NULL for the user's own command */
    Range range;
    Target targets[MAX_TRIAL_SCORES];
    int target_count;

    double duration; /* of the source; 0 if unknown */
    int track;
    bool is_y4m, full_range;
    int sample_count; /* 0 if there are none */

    char folder[PATH_SIZE];
    char keep_folder[PATH_SIZE]; /* for whole encodes, beside the one to keep; or "" */

    Stage stage;
    Awaited awaited;
    int first_trial; /* of this stage */
    double value;    /* that is being tried */
    ScoredPart parts[FOVEA_MAX_SAMPLES];
    int part_count; /* how many samples are cut so far, or scored for this value */

    FoveaSearchTask task;
    FoveaJobParams task_job;
    FoveaInput task_inputs[2];
    const FoveaInput *task_encode;
    Command command;
    char activity[96], input[FILE_PATH_SIZE], output[FILE_PATH_SIZE], log[FILE_PATH_SIZE];

    FoveaSearchResult result;
    FoveaTrial *trials; /* each owns its scores and its summary */
    FoveaWarning warnings[MAX_SEARCH_WARNINGS];
    FoveaError summary;
};

static inline double value_at(const Range *range, int index)
{
    return range->low + index * range->step;
}

/* commands.c */
/* Finds the encoder's template or checks the user's command, and sets the range of values. */
FoveaStatus fv_choose_encoder(FoveaSearch *search, FoveaError *error);
/* These two make the search's command, from its input, its output and its value. */
FoveaStatus fv_make_encode_command(FoveaSearch *search, FoveaError *error);
FoveaStatus fv_make_cut_command(FoveaSearch *search, double start, FoveaError *error);
void fv_command_free(Command *command);

/* next.c. These look at the trials of the current stage. */
void fv_learn_direction(FoveaSearch *search);
/* False once the cheapest passing value is next to a failing one or to the end of the range. */
bool fv_choose_value(FoveaSearch *search, double *value);
/* The passing trial with the cheapest value, or NULL. */
const FoveaTrial *fv_best_trial(const FoveaSearch *search);
double fv_cheapest_value(const Range *range);

/* samples.c */
void fv_choose_samples(FoveaSearch *search);
double fv_sample_start(const FoveaSearch *search, int sample);
/* Sets the score's value and uncertainty from those of all samples. */
FoveaStatus fv_estimate(const FoveaSearch *search, int target, FoveaTrialScore *score);

/* trials.c */
/* Learns the targets' columns and directions from the source's scores against itself. */
FoveaStatus fv_resolve_targets(FoveaSearch *search, const FoveaScores *scores, FoveaError *error);
FoveaStatus fv_add_part(FoveaSearch *search, const FoveaRun *run, FoveaError *error);
void fv_free_parts(FoveaSearch *search);
/* Turns the parts into a trial. */
FoveaStatus fv_add_trial(FoveaSearch *search, FoveaError *error);
/* Sets the result's best trial and its summary. */
void fv_conclude(FoveaSearch *search);

#endif
