/* PSNR and the moments on the CPU: the walks over a frame, and the row sums in plain C. */
#include "metrics/psnr/psnr.h"

static uint64_t squared_error(const void *ref, const void *dis, int width, int depth)
{
    return depth > 8 ? squared_error_from(0, ref, dis, width, true)
                     : squared_error_from(0, ref, dis, width, false);
}

static Moments moments(const void *row, int width, int depth)
{
    return depth > 8 ? moments_from(0, row, width, true) : moments_from(0, row, width, false);
}

void fv_psnr_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    *(PsnrDsp *)dsp = (PsnrDsp){squared_error, moments};
    INIT_X86_AND_NEON(cpu_flags, fv_psnr_init, dsp);
}

void fv_psnr_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    (void)scratch;
    const PsnrDsp *dsp = pass->dsp;
    const PsnrState *state = pass->state;
    const FoveaFormat *format = &pass->format;

    for (int plane = 0; plane < state->planes; plane++) {
        const Plane *ref = &frames->ref[0].plane[plane], *dis = &frames->dis[0].plane[plane];
        const int width = scored_width(format, plane), height = scored_height(format, plane);
        for (int y = 0; y < height; y++)
            ((PsnrTotals *)totals)->squared_error[plane] +=
                dsp->squared_error(plane_row(ref, y), plane_row(dis, y), width, format->depth);
    }
}

void fv_moment_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    (void)scratch;
    const PsnrDsp *dsp = pass->dsp;
    const FoveaFormat *format = &pass->format;

    for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
        const Plane *luma = &(side == SIDE_REF ? frames->ref : frames->dis)->plane[0];
        Moments *sums = &((MomentTotals *)totals)->side[side];
        for (int y = 0; y < format->height; y++) {
            const Moments row = dsp->moments(plane_row(luma, y), format->width, format->depth);
            sums->first += row.first;
            sums->second += row.second;
        }
    }
}
