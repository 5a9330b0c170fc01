/* Motion on the CPU: the walk over a frame, and the row functions in plain C. */
#include "metrics/motion/motion.h"

static uint32_t row_sad_8bit(const MotionRows *rows, int width, int depth, int32_t *line)
{
    return motion_row_sad(rows, width, depth, line, false);
}

static uint32_t row_sad_16bit(const MotionRows *rows, int width, int depth, int32_t *line)
{
    return motion_row_sad(rows, width, depth, line, true);
}

void fv_motion_init_dsp(void *table, const FoveaFormat *format, unsigned cpu_flags)
{
    MotionDsp *dsp = table;
    dsp->row_sad = format->depth > 8 ? row_sad_16bit : row_sad_8bit;
    INIT_X86_AND_NEON(cpu_flags, fv_motion_init, dsp, format->depth);
}

void fv_motion_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    const MotionDsp *dsp = pass->dsp;
    const MotionState *state = pass->state;
    const FoveaFormat *format = &pass->format;

    for (int plane = 0; plane < state->planes; plane++) {
        const int width = scored_width(format, plane), height = scored_height(format, plane);
        uint64_t sad = 0;
        for (int y = 0; y < height; y++) {
            MotionRows rows;
            for (int i = 0; i < MOTION_TAPS; i++) {
                const int row = mirror(y + i - MOTION_RADIUS, height);
                rows.earlier[i] = plane_row(&frames->ref[pass->history].plane[plane], row);
                rows.later[i] = plane_row(&frames->ref[0].plane[plane], row);
            }
            sad += dsp->row_sad(&rows, width, format->depth, scratch);
        }
        ((MotionTotals *)totals)->sad[plane] = sad;
    }
}
