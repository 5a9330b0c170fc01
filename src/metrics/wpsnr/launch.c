/* The weighted PSNR's launches, one for each plane. */
#include "metrics/wpsnr/wpsnr.h"

void fv_wpsnr_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    for (int plane = 0; plane < wpsnr_planes(&pass->format); plane++) {
        WpsnrArgs args = wpsnr_plane(&pass->format, plane);
        args.pitch = fv_plan_pitch(plan, plane);
        args.luma_pitch = fv_plan_pitch(plan, 0);
        Launch launch = {"wpsnr_sum",
                         WPSNR_GROUP,
                         ceil_div(args.width, WPSNR_GROUP),
                         ceil_div(args.height, WPSNR_TILE_HEIGHT),
                         &args,
                         sizeof(args)};
        launch.buffers[0] = fv_plan_plane(plan, SIDE_REF, 0, 0);
        launch.buffers[1] = plane ? fv_plan_plane(plan, SIDE_REF, plane, 0) : NO_BUFFER;
        launch.buffers[2] = fv_plan_plane(plan, SIDE_DIS, plane, 0);
        launch.buffers[3] = totals;
        fv_plan_launch(plan, &launch);
    }
}
