/* Sets of frames, stored as ranges, from which a FoveaCoverage is made. */
#include "job/coverage.h"

#include <assert.h>

#include "util/common.h"

bool fv_frame_set_add(FoveaFrameSet *set, int64_t first, int64_t last)
{
    if (last < first)
        return true;
    FoveaFrameRange *ranges = (FoveaFrameRange *)set->ranges;
    const int64_t count = set->range_count;
    assert(!count || first > ranges[count - 1].last);
    if (count && first == ranges[count - 1].last + 1) {
        ranges[count - 1].last = last;
    } else {
        if (!fv_grow(&ranges, (size_t)count, sizeof(*ranges)))
            return false;
        ranges[set->range_count++] = (FoveaFrameRange){first, last};
        set->ranges = ranges;
    }
    set->count += last - first + 1;
    return true;
}

void fv_coverage_free(FoveaCoverage *coverage)
{
    free((void *)coverage->held.ranges);
    free((void *)coverage->missing.ranges);
    free((void *)coverage->extra.ranges);
    *coverage = (FoveaCoverage){0};
}
