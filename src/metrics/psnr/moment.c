/* The first two raw moments of both pictures' luma, on the scale of 8 bits. */
#include "metrics/psnr/psnr.h"

enum { OUT_FIRST, OUT_SECOND = 2 };

static const Output outputs[] = {
    {"float_moment_ref1st", .rank = UNRANKED, .help = "Mean of the reference"},
    {"float_moment_dis1st", .rank = UNRANKED, .help = "Mean of the distorted picture"},
    {"float_moment_ref2nd", .rank = UNRANKED, .help = "Mean square of the reference"},
    {"float_moment_dis2nd", .rank = UNRANKED, .help = "Mean square of the distorted picture"},
    {0},
};

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    (void)error;
    pass->totals_size = sizeof(MomentTotals);
    return FOVEA_OK;
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    const double count = (double)pass->format.width * pass->format.height;
    const double level = 1 << (pass->format.depth - 8);
    for (int side = SIDE_REF; side <= SIDE_DIS; side++) {
        const Moments *sums = &((const MomentTotals *)totals)->side[side];
        sink->emit(sink, 0, OUT_FIRST + side, frame, (double)sums->first / level / count);
        sink->emit(sink, 0, OUT_SECOND + side, frame,
                   (double)sums->second / (level * level) / count);
    }
    return FOVEA_OK;
}

const Metric fv_metric_float_moment = {
    .name = "float_moment",
    .help = "Mean and mean square of each picture's luma",
    .outputs = outputs,
    .dsp_size = sizeof(PsnrDsp),
    .min_side = 1,
    .init_dsp = fv_psnr_init_dsp,
    .init = init,
    .measure = fv_moment_measure,
    .module = "psnr",
    .plan = fv_moment_plan,
    .finish = finish,
    .test_options = (const char *const[]){"", NULL},
    .test_width = 270,
    .test_height = 38,
};
