/* How far apart the worst frames are that people are shown. */
#ifndef FV_SCORES_SPACING_H
#define FV_SCORES_SPACING_H

#include "fovea/scores.h"

/* A tenth of the clip, but at most 50 frames. Nearer frames would show the same fault again. */
static inline int64_t fv_frames_between_faults(const FoveaScores *scores)
{
    const int64_t frames = fovea_scores_frames(scores);
    return frames < 500 ? frames / 10 : 50;
}

#endif
