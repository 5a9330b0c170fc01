/* CAMBI on a device: from the picture to codes, to every scale's levels, to lists of contrasts, to
 * the sums of the largest. */
#include "metrics/cambi/kernel_filter.h"
#include "metrics/cambi/kernel_mark.h"
#include "metrics/cambi/kernel_score.h"
#include "metrics/cambi/kernel_select.h"

#define KERNELS(K)                                                                                 \
    K(cambi_mark, CambiMarkArgs, CambiMarkTile, CAMBI_MARK_GROUP, 4)                               \
    K(cambi_filter, CambiFilterArgs, CambiFilterTile, CAMBI_FILTER_GROUP, 4)                       \
    K(cambi_score, CambiScoreArgs, CambiScoreTile, CAMBI_SCORE_GROUP, 6)                           \
    K(cambi_select, CambiSelectArgs, CambiSelection, CAMBI_SELECT_GROUP, 4)
