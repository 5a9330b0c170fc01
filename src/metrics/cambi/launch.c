/* CAMBI's buffers and launches on a device. */
#include "metrics/cambi/cambi.h"
#include "metrics/cambi/geometry.h"

/* One side's part of a plan. */
typedef struct Stage {
    Plan *plan;
    const CambiState *state;
    Side side;
    CambiTables host;
    int tiles;
    size_t pixels; /* of all scales, with padding */
    Buffer tables, codes, levels, lists, tally;
} Stage;

static size_t plane_size(const CambiLayer *layer)
{
    return (size_t)layer->pitch * layer->height;
}

static void lay_out(Stage *stage)
{
    for (int s = CAMBI_SCALES - 1; s >= 0; s--) {
        const CambiScale *scale = &stage->state->views[stage->side].scales[s];
        stage->host.layers[s] = (CambiLayer){
            .width = scale->width,
            .height = scale->height,
            .pitch = (int)align_up(scale->width, CAMBI_CHUNK),
            .offset = (uint32_t)stage->pixels,
            .pooled = scale->pooled,
            .heat = (uint32_t)scale->heat,
            .first_tile = stage->tiles,
        };
        stage->pixels += plane_size(&stage->host.layers[s]);
        stage->tiles += ceil_div(scale->width, CAMBI_TILE) * ceil_div(scale->height, CAMBI_TILE);
    }
    memcpy(stage->host.steps, stage->state->steps, sizeof(stage->host.steps));

    Plan *plan = stage->plan;
    stage->tables = fv_plan_table(plan, &stage->host, sizeof(stage->host));
    stage->codes = fv_plan_scratch(plan, plane_size(&stage->host.layers[0]) * sizeof(uint16_t));
    stage->levels = fv_plan_scratch(plan, stage->pixels * sizeof(uint16_t));
    stage->lists = fv_plan_scratch(plan, stage->pixels * sizeof(float));
    stage->tally = fv_plan_zeroed(plan, sizeof(CambiTally));
}

static void plan_mark(const Stage *stage, int depth)
{
    Plan *plan = stage->plan;
    const CambiView *view = &stage->state->views[stage->side];
    const CambiMarkArgs args = {
        .width = view->width,
        .height = view->height,
        .picture_pitch = fv_plan_pitch(plan, 0),
        .depth = depth,
        .dithered = stage->state->dithered,
        .speedup = stage->state->speedup,
        .flat_threshold = view->flat_threshold,
        .pitch = stage->host.layers[0].pitch,
    };
    const Launch launch = {
        .kernel = "cambi_mark",
        .group_size = CAMBI_MARK_GROUP,
        .groups_x = ceil_div(view->width, CAMBI_MARK_WIDTH),
        .groups_y = ceil_div(view->height, CAMBI_MARK_HEIGHT),
        .args = &args,
        .args_size = sizeof(args),
        .buffers = {fv_plan_plane(plan, stage->side, 0, 0),
                    fv_plan_table(plan, view->columns, view->width * sizeof(int)),
                    fv_plan_table(plan, view->rows, view->height * sizeof(int)), stage->codes},
    };
    fv_plan_launch(plan, &launch);
}

static void plan_filters(const Stage *stage)
{
    const CambiLayer *layers = stage->host.layers;
    const Buffer coarse =
        fv_plan_scratch(stage->plan, plane_size(&layers[CAMBI_FILTER_SCALES]) * sizeof(uint16_t));

    for (int s = 0; s < CAMBI_SCALES; s += CAMBI_FILTER_SCALES) {
        const CambiFilterArgs args = {s, stage->state->counted};
        const Launch launch = {
            .kernel = "cambi_filter",
            .group_size = CAMBI_FILTER_GROUP,
            .groups_x = ceil_div(layers[s].width, CAMBI_FILTER_SIDE),
            .groups_y = ceil_div(layers[s].height, CAMBI_FILTER_SIDE),
            .args = &args,
            .args_size = sizeof(args),
            .buffers = {stage->tables, s ? coarse : stage->codes, stage->levels,
                        s ? stage->codes : coarse},
        };
        fv_plan_launch(stage->plan, &launch);
    }
}

static void plan_score(const Stage *stage, Buffer totals)
{
    const CambiState *state = stage->state;
    const int window = state->views[stage->side].window;
    const bool mapped = state->heatmaps && stage->side == SIDE_DIS;
    const CambiScoreArgs args = {cambi_area(window), state->counted, state->step_count,
                                 mapped ? offsetof(CambiTotals, heat) / sizeof(float) : 0};
    const Buffer reciprocals =
        fv_plan_table(stage->plan, state->reciprocals, (window * window + 1) * sizeof(float));
    const Launch launch = {
        .kernel = "cambi_score",
        .group_size = CAMBI_SCORE_GROUP,
        .groups_x = stage->tiles,
        .groups_y = 1,
        .args = &args,
        .args_size = sizeof(args),
        .buffers = {stage->tables, reciprocals, stage->levels, stage->lists, stage->tally, totals},
    };
    fv_plan_launch(stage->plan, &launch);
}

static void plan_selection(const Stage *stage, Buffer totals)
{
    for (int digit = 0; digit <= CAMBI_DIGITS; digit++) {
        const CambiSelectArgs args = {digit, stage->side};
        const Launch launch = {
            .kernel = "cambi_select",
            .group_size = CAMBI_SELECT_GROUP,
            .groups_x = digit < CAMBI_DIGITS ? CAMBI_SELECT_GROUPS : 1,
            .groups_y = CAMBI_SCALES,
            .args = &args,
            .args_size = sizeof(args),
            .buffers = {stage->tables, stage->lists, stage->tally, totals},
        };
        fv_plan_launch(stage->plan, &launch);
    }
}

void fv_cambi_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const CambiState *state = pass->state;
    for (Side side = state->first_side; side <= SIDE_DIS; side++) {
        Stage stage = {plan, state, side};
        lay_out(&stage);
        plan_mark(&stage, pass->format.depth);
        plan_filters(&stage);
        plan_score(&stage, totals);
        plan_selection(&stage, totals);
    }
}
