/* Floating-point motion's launches on a device. */
#include "metrics/float_motion/float_motion.h"
#include "metrics/float_motion/geometry.h"

static void plan_changes(Plan *plan, PlanePair planes, const Taps *taps, Buffer totals,
                         int first_total)
{
    const FloatMotionArgs args = {planes.shape, taps->length, first_total};
    const Launch launch = {
        .kernel = "float_motion_rows",
        .group_size = FILTER_GROUP,
        .groups_x = ceil_div(planes.shape.height, FILTER_ROWS),
        .groups_y = 1,
        .args = &args,
        .args_size = sizeof(args),
        .buffers = {planes.a, planes.b, fv_plan_taps(plan, taps), totals},
    };
    fv_plan_launch(plan, &launch);
}

void fv_float_motion_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const FloatMotionState *state = pass->state;
    for (int plane = 0; plane < state->planes; plane++) {
        const int first_total = state->plane[plane].first_total;
        const PlanePair planes = {fv_plan_plane(plan, SIDE_REF, plane, 1),
                                  fv_plan_plane(plan, SIDE_REF, plane, 0),
                                  fv_plan_shape(plan, &pass->format, plane)};
        plan_changes(plan, planes, &state->blur, totals, first_total);
        if (state->halves) {
            const PlanePair blurred = fv_plan_blur(plan, planes, &state->blur, 1);
            const PlanePair halves = fv_plan_resample(plan, blurred, &state->plane[plane].halver);
            plan_changes(plan, halves, &state->no_blur, totals, first_total + planes.shape.height);
        }
    }
}
