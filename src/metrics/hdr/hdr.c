/* The set-up, the walk over a frame and the launch that delta_e_itp and pu21_psnr share. */
#include "metrics/hdr/hdr.h"

#include <string.h>

#include "metrics/hdr/math.h"
#include "util/text.h"

/* The pixels that go through all steps together, few enough to stay in the first-level cache. */
enum { RUN_LENGTH = 256 };

const Option fv_hdr_options[] = {
    MATRIX_OPTION(HdrOptions), PRIMARIES_OPTION(HdrOptions), RANGE_OPTION(HdrOptions),
    SITING_OPTION(HdrOptions), TRANSFER_OPTION(HdrOptions),  {0},
};

void fv_hdr_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    INIT_REAL(cpu_flags, fv_colour_init, &((HdrDsp *)dsp)->colour);
    INIT_REAL(cpu_flags, fv_hdr_init, dsp);
}

FoveaStatus fv_hdr_prepare(Pass *pass, ColourRecipe *recipe, FoveaError *error)
{
    const HdrOptions *options = pass->options[0];
    const ColourRules rules = {.sdr = CURVE_BT1886};
    TRY(pass_colour_recipe(pass, &options->colour, &rules, recipe, error));
    fv_format(pass->display, sizeof(pass->display), "an ideal one, from 0 to %d cd/m2",
              (int)fv_curve_peak(recipe->light.curve));
    pass->totals_size = sizeof(HdrTotals);
    pass->scratch_size = 6 * sizeof(float) * (size_t)colour_row_length(pass->format.width);
    return FOVEA_OK;
}

/* Whether a run is identical in both pictures and can be skipped, as in black bars, titles and
 * lossless parts. */
static bool is_unchanged(const HdrRun *run)
{
    for (int i = 0; i < 3; i++) {
        const void *ref = run->rows[SIDE_REF][i], *dis = run->rows[SIDE_DIS][i];
        if (memcmp(ref, dis, (size_t)run->count * sizeof(float)) != 0)
            return false;
    }
    return true;
}

static void add_run(const Pass *pass, const HdrRun *run, HdrTotals *totals)
{
    const HdrState *state = pass->state;
    const HdrDsp *dsp = pass->dsp;
    if (hdr_needs_light(&state->args, state->itp))
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
            dsp->colour.light(&state->args.colour.light, run->rows[side], run->count);
    if (state->itp)
        dsp->add_itp(&state->args, run, totals);
    else
        dsp->add_pu21(&state->args, run, totals);
}

/* The rows' padding is black on both sides, and so adds nothing. */
void fv_hdr_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    const ColourArgs *args = &((const HdrState *)pass->state)->args.colour;
    const HdrDsp *dsp = pass->dsp;
    const int length = colour_row_length(args->width);
    for (int y = 0; y < args->height; y++) {
        HdrRun run;
        for (int i = 0; i < 6; i++)
            run.rows[i / 3][i % 3] = (float *)scratch + (ptrdiff_t)i * length;
        dsp->colour.signal(args, &frames->ref[0], y, run.rows[SIDE_REF]);
        dsp->colour.signal(args, &frames->dis[0], y, run.rows[SIDE_DIS]);
        for (int x = 0; x < length; x += run.count) {
            run.count = imin(RUN_LENGTH, length - x);
            if (!is_unchanged(&run))
                add_run(pass, &run, totals);
            for (int i = 0; i < 6; i++)
                run.rows[i / 3][i % 3] += run.count;
        }
    }
}

void fv_hdr_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const HdrState *state = pass->state;
    HdrArgs args = state->args;
    Launch launch = {
        .kernel = state->itp ? "itp_sum" : "pu21_sum",
        .group_size = HDR_GROUP,
        .groups_x = ceil_div(args.colour.width, HDR_TILE_WIDTH),
        .groups_y = ceil_div(args.colour.height, HDR_TILE_HEIGHT),
        .args = &args,
        .args_size = sizeof(args),
        .buffers[6] = totals,
    };
    fv_colour_plan_planes(plan, SIDE_REF, &args.colour, launch.buffers);
    fv_colour_plan_planes(plan, SIDE_DIS, &args.colour, launch.buffers + 3);
    fv_plan_launch(plan, &launch);
}

double fv_hdr_mean(const Pass *pass, const HdrTotals *totals)
{
    const double sum = (double)totals->coarse + (double)totals->fine / FINE_PER_COARSE;
    return sum / COARSE_PER_ONE / ((double)pass->format.width * pass->format.height);
}
