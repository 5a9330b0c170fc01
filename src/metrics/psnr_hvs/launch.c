/* PSNR-HVS's buffers and launches on a device. */
#include "metrics/psnr_hvs/geometry.h"
#include "metrics/psnr_hvs/psnr_hvs.h"

STATIC_ASSERT(sizeof(HvsErrors) % 16 == 0, "an item's errors are one aligned vector");

static HvsPlane lay_out(const FoveaFormat *format, int plane, HvsPlane before)
{
    const int across = hvs_block_count(scored_width(format, plane));
    return (HvsPlane){across, ceil_div(across, HVS_RUN),
                      hvs_block_count(scored_height(format, plane)),
                      before.rows * before.runs_across, before.rows};
}

void fv_hvs_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const HvsState *state = pass->state;
    HvsArgs args = {lay_out(&pass->format, 0, (HvsPlane){0}), .wide = pass->format.depth > 8};
    args.chroma = lay_out(&pass->format, 1, args.luma);
    const HvsPlane end = hvs_plane(args, 3);

    const Buffer tables = fv_plan_table(plan, state->tables, sizeof(state->tables));
    const Buffer runs = fv_plan_scratch(plan, end.first_run * sizeof(HvsErrors));
    const Buffer run_estimates = fv_plan_scratch(plan, end.first_run * sizeof(uint64_t));
    const Buffer row_estimates = fv_plan_zeroed(plan, end.first_row * sizeof(uint64_t));
    const Buffer guesses = fv_plan_scratch(plan, end.first_run * sizeof(HvsGuess));

    for (args.plane = 0; args.plane < 3; args.plane++) {
        const HvsPlane p = hvs_plane(args, args.plane);
        const Buffer ref = fv_plan_plane(plan, SIDE_REF, args.plane, 0);
        const Buffer dis = fv_plan_plane(plan, SIDE_DIS, args.plane, 0);
        args.pitch = fv_plan_pitch(plan, args.plane);
        fv_plan_launch(plan, &(Launch){"hvs_compare",
                                       HVS_GROUP,
                                       p.runs_across,
                                       p.rows,
                                       &args,
                                       sizeof(args),
                                       {ref, dis, tables, runs, run_estimates, row_estimates}});
    }
    fv_plan_launch(plan, &(Launch){"hvs_guess",
                                   HVS_GROUP,
                                   end.first_run,
                                   1,
                                   &args,
                                   sizeof(args),
                                   {tables, runs, run_estimates, row_estimates, guesses}});
    fv_plan_launch(plan, &(Launch){"hvs_chain",
                                   HVS_CHAIN_GROUP,
                                   3,
                                   1,
                                   &args,
                                   sizeof(args),
                                   {tables, runs, guesses, totals}});
}
