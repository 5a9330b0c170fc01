/* The launches of psnr, float_psnr and float_moment on a device. */
#include "metrics/psnr/psnr.h"

STATIC_ASSERT(PLANE_ALIGNMENT % PSNR_ITEM_BYTES == 0, "loads are aligned and end within the pitch");

static void cover_plane(Plan *plan, const FoveaFormat *format, int plane, int total, Launch launch)
{
    const PsnrArgs args = {scored_width(format, plane) * sample_size(format),
                           scored_height(format, plane), fv_plan_pitch(plan, plane),
                           format->depth > 8, total};
    launch.group_size = PSNR_GROUP;
    launch.groups_x = ceil_div(args.row_bytes, PSNR_TILE_BYTES);
    launch.groups_y = ceil_div(args.height, PSNR_TILE_HEIGHT);
    launch.args = &args;
    launch.args_size = sizeof(args);
    fv_plan_launch(plan, &launch);
}

void fv_psnr_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const PsnrState *state = pass->state;
    for (int plane = 0; plane < state->planes; plane++) {
        const Buffer ref = fv_plan_plane(plan, SIDE_REF, plane, 0);
        const Buffer dis = fv_plan_plane(plan, SIDE_DIS, plane, 0);
        cover_plane(plan, &pass->format, plane, plane,
                    (Launch){"psnr_squared_error", .buffers = {ref, dis, totals}});
    }
}

void fv_moment_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
        cover_plane(plan, &pass->format, 0, side,
                    (Launch){"psnr_moments", .buffers = {fv_plan_plane(plan, side, 0, 0), totals}});
}
