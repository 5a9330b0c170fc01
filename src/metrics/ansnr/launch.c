/* ANSNR's launch on a device. */
#include "metrics/ansnr/ansnr.h"
#include "metrics/ansnr/geometry.h"

void fv_ansnr_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const FoveaFormat *format = &pass->format;
    const AnsnrArgs args = {format->width, format->height, fv_plan_pitch(plan, 0), format->depth};
    const Buffer ref = fv_plan_plane(plan, SIDE_REF, 0, 0),
                 dis = fv_plan_plane(plan, SIDE_DIS, 0, 0);
    fv_plan_launch(plan, &(Launch){"ansnr_sums",
                                   ANSNR_GROUP,
                                   ceil_div(args.width, ANSNR_TILE_WIDTH),
                                   ceil_div(args.height, ANSNR_TILE_HEIGHT),
                                   &args,
                                   sizeof(args),
                                   {ref, dis, totals}});
}
