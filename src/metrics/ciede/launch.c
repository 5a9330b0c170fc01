/* CIEDE2000's launch on a device. */
#include "metrics/ciede/ciede.h"
#include "metrics/ciede/geometry.h"

void fv_ciede_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const FoveaFormat *format = &pass->format;
    const CiedeArgs args = {
        .width = format->width,
        .height = format->height,
        .wide = format->depth > 8,
        .luma_pitch = fv_plan_pitch(plan, 0),
        .chroma_pitch = fv_plan_pitch(plan, 1),
        .chroma_shift_x = chroma_shift_x(format),
        .chroma_shift_y = chroma_shift_y(format),
        .unit = ciede_unit(format),
    };
    Launch launch = {
        .kernel = "ciede_sum",
        .group_size = CIEDE_GROUP,
        .groups_x = ceil_div(args.width, CIEDE_GROUP),
        .groups_y = ceil_div(args.height, CIEDE_TILE_HEIGHT),
        .args = &args,
        .args_size = sizeof(args),
        .buffers[6] = totals,
    };
    for (int plane = 0; plane < 3; plane++) {
        launch.buffers[plane] = fv_plan_plane(plan, SIDE_REF, plane, 0);
        launch.buffers[3 + plane] = fv_plan_plane(plan, SIDE_DIS, plane, 0);
    }
    fv_plan_launch(plan, &launch);
}
