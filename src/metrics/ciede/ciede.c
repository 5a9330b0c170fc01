/* CIEDE2000 (CIE 142-2001): the walk over a frame, and the score from the mean colour
 * difference. */
#include "metrics/ciede/ciede.h"

#include <math.h>

static const Output outputs[] = {
    {"ciede2000", .help = "45 - 20 log10 of the mean difference; infinite for identical pictures"},
    {0},
};

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    INIT_REAL(cpu_flags, fv_ciede_init, dsp);
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    if (pass->format.layout == FOVEA_LAYOUT_400)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "needs chroma, not 4:0:0");
    pass->totals_size = sizeof(CiedeTotals);
    return FOVEA_OK;
}

static void measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    (void)scratch;
    const CiedeDsp *dsp = pass->dsp;
    const FoveaFormat *format = &pass->format;
    for (int y = 0; y < format->height; y++) {
        CiedeRows rows;
        for (int plane = 0; plane < 3; plane++) {
            const int row = plane ? y >> chroma_shift_y(format) : y;
            rows.row[SIDE_REF][plane] = plane_row(&frames->ref[0].plane[plane], row);
            rows.row[SIDE_DIS][plane] = plane_row(&frames->dis[0].plane[plane], row);
        }
        ((CiedeTotals *)totals)->difference += dsp->row_difference(&rows, format);
    }
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    const double pixels = (double)pass->format.width * pass->format.height;
    const double mean = (double)((const CiedeTotals *)totals)->difference / CIEDE_ONE / pixels;
    sink->emit(sink, 0, 0, frame, mean > 0 ? 45 - 20 * log10(mean) : INFINITY);
    return FOVEA_OK;
}

const Metric fv_metric_ciede = {
    .name = "ciede",
    .short_name = "ciede2000",
    .help = "The CIEDE2000 colour difference",
    .outputs = outputs,
    .dsp_size = sizeof(CiedeDsp),
    .min_side = 1,
    .reads_chroma = always_reads_chroma,
    .init_dsp = init_dsp,
    .init = init,
    .measure = measure,
    .module = "ciede",
    .plan = fv_ciede_plan,
    .finish = finish,
    .test_options = (const char *const[]){"", NULL},
    .test_width = 150,
    .test_height = 36,
};
