/* Notes that a finished table of scores calls for. */
#include "scores/notes.h"

#include <math.h>

#include "scores/run.h"
#include "util/text.h"

/* The note names no frames, so that all pieces of a cluster's title give the same one. */
static FoveaStatus note_if_null(FoveaContext *ctx, const char *name)
{
    const FoveaScores *scores = fovea_scores(ctx);
    double mean = 0;
    if (fv_pool_all(scores, name, FOVEA_POOL_MEAN, &mean) == FOVEA_ERR_MEMORY)
        return FOVEA_ERR_MEMORY;
    if (isfinite(mean))
        return FOVEA_OK;

    const char *why = "undefined in frames for which its formula has no finite value";
    if (mean == INFINITY && fv_direction(scores, name) > 0)
        why = "infinite in frames where it finds no difference between the pictures";
    char message[512];
    fv_format(message, sizeof(message), "%.256s is %s; JSON has null for those and for the mean",
              name, why);
    fovea_note(ctx, "null-score", message);
    return FOVEA_OK;
}

FoveaStatus fv_note_scores(FoveaContext *ctx)
{
    const FoveaScores *scores = fovea_scores(ctx);
    if (fovea_scores_subsample(scores) % 2 == 0)
        fovea_note(ctx, "even-subsample",
                   "an even --subsample scores only even frames, to which most encoders give more "
                   "bits, so the result tends to look too good; an odd one is fairer");
    for (int c = 0; c < fovea_scores_columns(scores); c++)
        TRY(note_if_null(ctx, fovea_scores_name(scores, c)));
    return FOVEA_OK;
}
