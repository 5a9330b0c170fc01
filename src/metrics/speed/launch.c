/* SpEED's launches on a device. The totals are the band-passed planes. */
#include "metrics/speed/speed.h"

void fv_speed_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const SpeedState *state = pass->state;
    if (!state->planes)
        return;

    const int reduced_area = state->sizes.reduced_width * state->sizes.reduced_height;
    const Buffer reduced = fv_plan_scratch(plan, sizeof(float) * reduced_area * state->planes);
    const ResamplerTables tables = fv_plan_resampler(plan, &state->resampler);
    SpeedArgs args = {
        .source = fv_plan_shape(plan, &pass->format, state->inputs[0].plane),
        .resampler = state->resampler.shape,
        .sizes = state->sizes,
        .taps = state->reduction.length,
        .temporal = state->temporal,
        .last_is_second = state->temporal && state->inputs[SPEED_INPUTS - 1].side == SIDE_REF,
    };
    Launch reduce = {
        .kernel = "speed_reduce",
        .group_size = SPEED_GROUP,
        .groups_x = ceil_div(reduced_area, speed_patches_per_group(args.taps)),
        .groups_y = state->planes,
        .args = &args,
        .args_size = sizeof(args),
        .buffers = {[SPEED_INPUTS] = tables.index,
                    tables.weight,
                    fv_plan_taps(plan, &state->reduction),
                    reduced},
    };
    for (int i = 0; i < SPEED_INPUTS - args.last_is_second; i++) {
        const SpeedInput input = state->inputs[i];
        reduce.buffers[i] = fv_plan_plane(plan, input.side, input.plane, input.age);
    }
    fv_plan_launch(plan, &reduce);

    args.taps = state->low_pass.length;
    const Launch band_pass = {
        .kernel = "speed_band_pass",
        .group_size = SPEED_GROUP,
        .groups_x = ceil_div((int)speed_area(state), SPEED_GROUP),
        .groups_y = state->planes,
        .args = &args,
        .args_size = sizeof(args),
        .buffers = {fv_plan_taps(plan, &state->low_pass), reduced, totals},
    };
    fv_plan_launch(plan, &band_pass);
}
