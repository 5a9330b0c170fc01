/* Motion's launches on a device, one for each plane. */
#include "metrics/motion/geometry.h"
#include "metrics/motion/motion.h"

void fv_motion_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const MotionState *state = pass->state;
    const FoveaFormat *format = &pass->format;

    for (int plane = 0; plane < state->planes; plane++) {
        const MotionArgs args = {scored_width(format, plane), scored_height(format, plane),
                                 fv_plan_pitch(plan, plane), format->depth, plane};
        const Launch launch = {
            .kernel = "motion_sad",
            .group_size = MOTION_GROUP,
            .groups_x = ceil_div(args.width, MOTION_TILE_WIDTH),
            .groups_y = ceil_div(args.height, MOTION_TILE_HEIGHT),
            .args = &args,
            .args_size = sizeof(args),
            .buffers = {fv_plan_plane(plan, SIDE_REF, plane, pass->history),
                        fv_plan_plane(plan, SIDE_REF, plane, 0), totals},
        };
        fv_plan_launch(plan, &launch);
    }
}
