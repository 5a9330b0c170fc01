/* The launches of SSIM and MS-SSIM on a device. */
#include "metrics/ssim/geometry.h"
#include "metrics/ssim/ssim.h"

typedef struct Pair {
    SsimSource source;
    Buffer ref, dis;
} Pair;

/* Makes a level from `from`: by boxes of `factor` samples a side, or if that is 0, by halving. */
static Pair shrink(Plan *plan, const Pair *from, const SsimLevel *level, int factor)
{
    const int pitch = level->width * (int)sizeof(float);
    Pair to = {{level->width, level->height, pitch, sizeof(float)}};
    to.ref = fv_plan_scratch(plan, (size_t)pitch * level->height);
    to.dis = fv_plan_scratch(plan, (size_t)pitch * level->height);

    const SsimShrinkArgs args = {from->source, level->width, level->height, factor};
    const Launch launch = {
        .kernel = factor ? "ssim_reduce" : "ssim_halve",
        .group_size = SSIM_GROUP,
        .groups_x = ceil_div(level->width, factor ? SSIM_GROUP : SSIM_HALVED_WIDTH),
        .groups_y = ceil_div(level->height, factor ? 1 : SSIM_TILE_HEIGHT),
        .args = &args,
        .args_size = sizeof(args),
        .buffers = {from->ref, from->dis, to.ref, to.dis},
    };
    fv_plan_launch(plan, &launch);
    return to;
}

void fv_ssim_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const SsimState *state = pass->state;
    const FoveaFormat *format = &pass->format;
    Pair pair = {
        {format->width, format->height, fv_plan_pitch(plan, 0), sample_size(format), state->unit},
        fv_plan_plane(plan, SIDE_REF, 0, 0),
        fv_plan_plane(plan, SIDE_DIS, 0, 0),
    };

    for (int index = 0; index < state->levels; index++) {
        const SsimLevel *level = &state->level[index];
        if (index > 0 || state->factor > 1)
            pair = shrink(plan, &pair, level, index ? 0 : state->factor);

        const SsimScoreArgs args = {pair.source, index, level->wanted};
        const Launch launch = {
            .kernel = "ssim_score",
            .group_size = SSIM_GROUP,
            .groups_x = ceil_div(level->width - SSIM_RIM, SSIM_TILE_WIDTH),
            .groups_y = ceil_div(level->height - SSIM_RIM, SSIM_TILE_HEIGHT),
            .args = &args,
            .args_size = sizeof(args),
            .buffers = {pair.ref, pair.dis, totals},
        };
        fv_plan_launch(plan, &launch);
    }
}
