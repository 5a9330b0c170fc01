/* ColorVideoVDP's launches. The last level is written straight into the totals. */
#include "metrics/cvvdp/cvvdp.h"

static Buffer history_of(const Pass *pass, Plan *plan, Side side)
{
    return fv_plan_whole_history(plan, fv_plan_step(plan, &pass->steps[side], side, 0),
                                 pass->history);
}

static void plan_time_filter(const Pass *pass, Plan *plan, Buffer level)
{
    const CvvdpTimeFilter *filter = &((const CvvdpState *)pass->state)->time;
    /* With `timed`, the runner fills in the timeline. Otherwise this one stays, and describes a
     * clip of one frame. */
    const CvvdpTimeArgs args = {.timeline = {.length = 1, .slots = 1},
                                .width = pass->format.width,
                                .height = pass->format.height,
                                .radius = filter->radius,
                                .mirrored = pass->mirrors_start};
    Launch launch = {
        .kernel = "cvvdp_filter_time",
        .group_size = CVVDP_GROUP,
        .groups_x = ceil_div(colour_row_length(args.width) / 4 * args.height, CVVDP_GROUP),
        .groups_y = 2,
        .args = &args,
        .args_size = sizeof(args),
        .timed = pass->history > 0,
    };
    launch.buffers[0] = history_of(pass, plan, SIDE_REF);
    launch.buffers[1] = history_of(pass, plan, SIDE_DIS);
    launch.buffers[2] = fv_plan_table(plan, filter->tap, sizeof(filter->tap));
    launch.buffers[3] = level;
    fv_plan_launch(plan, &launch);
}

static void plan_band(const Pass *pass, Plan *plan, const CvvdpLevel *level, Buffer fine,
                      Buffer coarse, Buffer totals)
{
    const CvvdpBandArgs args = {level->width,
                                level->height,
                                level->blur,
                                pass->wants_maps,
                                (uint32_t)(level->sums / 16),
                                (uint32_t)(level->map / 16)};
    const Buffer table = fv_plan_table(plan, &level->sensitivity, sizeof(level->sensitivity));
    const Launch launches[] = {
        {"cvvdp_reduce_level",
         CVVDP_GROUP,
         ceil_div(level[1].width * CVVDP_CHANNELS, CVVDP_TILE_COLUMNS),
         2 * ceil_div(level[1].height, CVVDP_TILE_ROWS),
         &args,
         sizeof(args),
         {fine, coarse}},
        {"cvvdp_compare",
         CVVDP_GROUP,
         ceil_div(level->width, CVVDP_TILE_COLUMNS),
         ceil_div(level->height, CVVDP_TILE_ROWS),
         &args,
         sizeof(args),
         {fine, coarse, table}},
        {"cvvdp_mask",
         CVVDP_GROUP,
         ceil_div(level->width, CVVDP_MASK_WIDTH),
         ceil_div(level->height, CVVDP_MASK_HEIGHT),
         &args,
         sizeof(args),
         {fine, totals}},
    };
    for (int i = 0; i < COUNT(launches); i++)
        fv_plan_launch(plan, &launches[i]);
}

void fv_cvvdp_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const CvvdpState *state = pass->state;
    Buffer fine = fv_plan_scratch(plan, level_size(&state->levels[0]));
    plan_time_filter(pass, plan, fine);
    for (int l = 0; l < state->base; l++) {
        const CvvdpLevel *level = &state->levels[l];
        const Buffer coarse =
            l + 1 == state->base ? totals : fv_plan_scratch(plan, level_size(level + 1));
        plan_band(pass, plan, level, fine, coarse, totals);
        fine = coarse;
    }
}
