/* XPSNR's two launches. */
#include "metrics/xpsnr/xpsnr.h"

void fv_xpsnr_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    XpsnrGrid grid = *(const XpsnrGrid *)pass->state;
    grid.luma.pitch = fv_plan_pitch(plan, 0);
    grid.chroma.pitch = fv_plan_pitch(plan, 1);

    const XpsnrArgs args = {.grid = grid};
    Launch activity = {"xpsnr_activity", XPSNR_GROUP,  grid.columns, grid.rows, &args,
                       sizeof(args),     .timed = true};
    for (int age = 0; age <= grid.order; age++)
        activity.buffers[age] = fv_plan_plane(plan, SIDE_REF, 0, age);
    activity.buffers[3] = totals;
    fv_plan_launch(plan, &activity);

    Launch errors = {"xpsnr_errors", XPSNR_GROUP, grid.columns, grid.rows, &grid, sizeof(grid)};
    for (int plane = 0; plane < grid.planes; plane++) {
        errors.buffers[plane] = fv_plan_plane(plan, SIDE_REF, plane, 0);
        errors.buffers[3 + plane] = fv_plan_plane(plan, SIDE_DIS, plane, 0);
    }
    errors.buffers[6] = totals;
    fv_plan_launch(plan, &errors);
}
