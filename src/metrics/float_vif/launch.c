/* Floating-point VIF's launches on a device. */
#include "metrics/float_vif/float_vif.h"
#include "ops/filter/geometry.h"

void fv_float_vif_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const FloatVifState *state = pass->state;
    PlanePair planes = {fv_plan_plane(plan, SIDE_REF, 0, 0), fv_plan_plane(plan, SIDE_DIS, 0, 0),
                        fv_plan_shape(plan, &pass->format, 0)};
    if (state->resized)
        planes = fv_plan_resample(plan, planes, &state->resampler);

    for (int s = 0; s < FLOAT_VIF_SCALES; s++) {
        const FloatVifScale *scale = &state->scale[s];
        if (s > 0)
            planes = fv_plan_blur(plan, planes, &scale->taps, 2);
        if (s < state->first_scale)
            continue;
        const FloatVifArgs args = {planes.shape, state->channel, scale->taps.length,
                                   scale->first_total};
        const Launch launch = {
            .kernel = "float_vif_rows",
            .group_size = FILTER_GROUP,
            .groups_x = ceil_div(scale->height, FILTER_ROWS),
            .groups_y = 1,
            .args = &args,
            .args_size = sizeof(args),
            .buffers = {planes.a, planes.b, fv_plan_taps(plan, &scale->taps), totals},
        };
        fv_plan_launch(plan, &launch);
    }
}
