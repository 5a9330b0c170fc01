/* The weighted PSNR of JVET's test conditions for HDR, as VTM computes it: an error counts more
 * where the reference's luma is high. */
#include "metrics/wpsnr/wpsnr.h"

#include <math.h>
#include <string.h>

#include "kernel/real_rows.h"

#define MAX_DECIBELS 100.0

static const Output outputs[] = {
    {"wpsnr_y", .help = "Weighted PSNR of luma, in dB, up to 100"},
    {"wpsnr_cb", .chroma = true, .help = "Weighted PSNR of Cb"},
    {"wpsnr_cr", .chroma = true, .help = "Weighted PSNR of Cr"},
    {0},
};

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    INIT_REAL(cpu_flags, fv_wpsnr_init, dsp);
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    (void)error;
    pass->totals_size = 3 * sizeof(WpsnrSum);
    pass->scratch_size = align_up(pass->format.width, MAX_REAL_LANES) * sizeof(float);
    return FOVEA_OK;
}

/* Planes `first` to `last` have one size, and so the same weights. */
static void add_planes(const Pass *pass, const Frames *frames, int first, int last, float *weights,
                       WpsnrSum *sums)
{
    const WpsnrDsp *dsp = pass->dsp;
    const WpsnrArgs args = wpsnr_plane(&pass->format, first);
    const Plane *ref = frames->ref[0].plane, *dis = frames->dis[0].plane;
    for (int y = 0; y < args.height; y++) {
        dsp->weigh(weights, plane_row(&ref[0], y << args.shift_y), &args);
        for (int plane = first; plane <= last; plane++)
            dsp->add_row(&sums[plane], weights, plane_row(&ref[plane], y),
                         plane_row(&dis[plane], y), &args);
    }
}

static void measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    /* A vector reads the weights past the width, which plain C does not write. */
    memset(scratch, 0, pass->scratch_size);
    add_planes(pass, frames, 0, 0, scratch, totals);
    if (has_scored_chroma(&pass->format))
        add_planes(pass, frames, 1, 2, scratch, totals);
}

static bool is_tagged_other_than_pq(const FoveaColour *colour)
{
    enum { UNSPECIFIED = 2, PQ = 16 };
    return colour->transfer && colour->transfer != UNSPECIFIED && colour->transfer != PQ;
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    const FoveaFormat *format = &pass->format;
    if (frame == 0 && is_tagged_other_than_pq(&pass->colour[SIDE_REF]))
        sink->warn(sink, "not-pq",
                   "wpsnr's weights are made for PQ, but the reference is tagged as SDR or HLG; "
                   "xpsnr suits SDR, and cvvdp both");

    const double peak = 255 << (format->depth - 8);
    for (int plane = 0; plane < wpsnr_planes(format); plane++) {
        const WpsnrSum *sum = (const WpsnrSum *)totals + plane;
        const double error = ldexp(ldexp((double)sum->high, WPSNR_LOW_BITS) + (double)sum->low,
                                   -WPSNR_FRACTION_BITS);
        const double samples = (double)scored_width(format, plane) * scored_height(format, plane);
        const double decibels = error > 0 ? 10 * log10(peak * peak * samples / error) : INFINITY;
        sink->emit(sink, 0, plane, frame, fmin(decibels, MAX_DECIBELS));
    }
    return FOVEA_OK;
}

const Metric fv_metric_wpsnr = {
    .name = "wpsnr",
    .help = "PSNR for PQ video, with each error weighted by the reference's luma",
    .outputs = outputs,
    .dsp_size = sizeof(WpsnrDsp),
    .min_side = 1,
    .for_hdr = true,
    .reads_colour = true,
    .reads_chroma = always_reads_chroma,
    .init_dsp = init_dsp,
    .init = init,
    .measure = measure,
    .module = "wpsnr",
    .plan = fv_wpsnr_plan,
    .finish = finish,
    .test_options = (const char *const[]){"", NULL},
    .test_width = 150,
    .test_height = 22,
};
