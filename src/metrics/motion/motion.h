/* What integer motion's host files share. */
#ifndef FV_METRICS_MOTION_MOTION_H
#define FV_METRICS_MOTION_MOTION_H

#include "metrics/metric.h"
#include "metrics/motion/math.h"

typedef struct MotionTotals {
    uint64_t sad[3]; /* by plane, in 1/256 of an 8-bit level */
} MotionTotals;

typedef struct MotionState {
    int planes; /* 0 when every variant is forced to zero */
} MotionState;

/* The rows around one row of the two frames. */
typedef struct MotionRows {
    const void *earlier[MOTION_TAPS], *later[MOTION_TAPS];
} MotionRows;

typedef struct MotionDsp {
    /* The row's share of the total. `line` has room for width + 2 * MOTION_RADIUS values. */
    uint32_t (*row_sad)(const MotionRows *rows, int width, int depth, int32_t *line);
} MotionDsp;

void fv_motion_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags);
DECLARE_TIERS(fv_motion_init, MotionDsp *dsp, int depth);

void fv_motion_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_motion_plan(const Pass *pass, Plan *plan, Buffer totals);

/* row_sad in 32 bits, for any input. Vector code falls back on it where 16 bits do not suffice. */
ALWAYS_INLINE uint32_t motion_row_sad(const MotionRows *rows, int width, int depth,
                                      int32_t *restrict line, bool wide)
{
    const MotionRows r = *rows;
    int32_t *blurred = line + MOTION_RADIUS;
    for (int x = 0; x < width; x++) {
        int change[MOTION_TAPS];
        UNROLL
        for (int i = 0; i < MOTION_TAPS; i++)
            change[i] = sample_at(r.earlier[i], x, wide) - sample_at(r.later[i], x, wide);
        blurred[x] = motion_blur(change[0], change[1], change[2], change[3], change[4], depth);
    }
    for (int i = 1; i <= MOTION_RADIUS; i++) {
        blurred[-i] = blurred[mirror(-i, width)];
        blurred[width - 1 + i] = blurred[mirror(width - 1 + i, width)];
    }

    uint32_t sad = 0;
    for (const int32_t *v = line; v < line + width; v++)
        sad += iabs(motion_blur(v[0], v[1], v[2], v[3], v[4], MOTION_ROW_SHIFT));
    return sad;
}

#endif
