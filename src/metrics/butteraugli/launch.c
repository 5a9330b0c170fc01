/* Butteraugli's launches on a device. */
#include "metrics/butteraugli/butteraugli.h"

static Buffer plan_planes(Plan *plan, int width, int height, int planes)
{
    return fv_plan_scratch(plan, sizeof(float) * butteraugli_pitch(width) * height * planes);
}

static void plan_receptors(Plan *plan, const ColourArgs *colour, Buffer receptors[2])
{
    const int half_width = ceil_div(colour->width, 2), half_height = ceil_div(colour->height, 2);
    receptors[0] = plan_planes(plan, colour->width, colour->height, RECEPTOR_PLANES);
    receptors[1] = plan_planes(plan, half_width, half_height, RECEPTOR_PLANES);
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
        ReceptorArgs args = {*colour, side};
        Launch launch = {
            .kernel = "butteraugli_receptors",
            .group_size = BUTTERAUGLI_GROUP,
            .groups_x = ceil_div(half_width, RECEPTOR_QUADS_ACROSS),
            .groups_y = ceil_div(half_height, RECEPTOR_QUADS_DOWN),
            .args = &args,
            .args_size = sizeof(args),
            .buffers = {[3] = receptors[0], receptors[1]},
        };
        fv_colour_plan_planes(plan, side, &args.colour, launch.buffers);
        fv_plan_launch(plan, &launch);
    }
}

/* Returns the level's map. */
static Buffer plan_level(Plan *plan, const ButteraugliLevel *level, Buffer receptors)
{
    static const char *const kernels[BUTTERAUGLI_STAGES] = {
        "butteraugli_adapt_band", "butteraugli_low_band",  "butteraugli_mid_band",
        "butteraugli_high_band",  "butteraugli_mask_band",
    };
    const int width = level->width, height = level->height;
    const ButteraugliArgs args = {width, height};
    const Buffer terms = plan_planes(plan, width, height, TERM_PLANES);
    Buffer from = receptors;
    for (int stage = 0; stage < BUTTERAUGLI_STAGES; stage++) {
        const StageShape shape = butteraugli_shape(stage);
        const Buffer to = plan_planes(plan, width, height, shape.outputs);
        const Buffer gains =
            fv_plan_table(plan, level->border_gains[stage], sizeof(float) * (height + width));
        const Launch launch = {
            .kernel = kernels[stage],
            .group_size = butteraugli_group(stage),
            .groups_x = ceil_div(width, butteraugli_group(stage) - 2 * shape.radius),
            .groups_y = ceil_div(height, BUTTERAUGLI_BAND),
            .args = &args,
            .args_size = sizeof(args),
            .buffers = {from, to, terms, gains},
        };
        fv_plan_launch(plan, &launch);
        from = to;
    }

    const Buffer map = plan_planes(plan, width, height, 1);
    const Launch launch = {
        .kernel = "butteraugli_level_map",
        .group_size = BUTTERAUGLI_GROUP,
        .groups_x = ceil_div(width, CELL_WIDTH),
        .groups_y = ceil_div(height, BUTTERAUGLI_BAND),
        .args = &args,
        .args_size = sizeof(args),
        .buffers = {from, terms, map},
    };
    fv_plan_launch(plan, &launch);
    return map;
}

void fv_butteraugli_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const ButteraugliState *state = pass->state;
    Buffer receptors[2], maps[2] = {NO_BUFFER, NO_BUFFER};
    plan_receptors(plan, &state->colour, receptors);
    for (int i = state->level_count - 1; i >= 0; i--)
        maps[i] = plan_level(plan, &state->levels[i], receptors[i]);

    const ButteraugliArgs args = {pass->format.width, pass->format.height,
                                  .has_half = state->level_count > 1,
                                  .wants_maps = pass->wants_maps};
    const Launch launch = {
        .kernel = "butteraugli_pool",
        .group_size = BUTTERAUGLI_GROUP,
        .groups_x = ceil_div(args.width, CELL_WIDTH),
        .groups_y = ceil_div(args.height, CELL_HEIGHT),
        .args = &args,
        .args_size = sizeof(args),
        .buffers = {maps[0], maps[1], totals},
    };
    fv_plan_launch(plan, &launch);
}
