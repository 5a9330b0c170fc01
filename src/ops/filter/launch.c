/* Adds blurs and resampling to a device's plan. */
#include "ops/filter/filter.h"
#include "ops/filter/geometry.h"

Buffer fv_plan_taps(Plan *plan, const Taps *taps)
{
    float padded[MAX_FILTER_TAPS + FILTER_ROWS - 1] = {0};
    memcpy(padded, taps->tap, taps->length * sizeof(float));
    return fv_plan_table(plan, padded, (taps->length + FILTER_ROWS - 1) * sizeof(float));
}

Shape fv_plan_shape(const Plan *plan, const FoveaFormat *format, int plane)
{
    return (Shape){scored_width(format, plane), scored_height(format, plane), format->depth,
                   fv_plan_pitch(plan, plane)};
}

static PlanePair plan_levels(Plan *plan, int width, int height)
{
    PlanePair pair = {.shape = {width, height, FLOAT_DEPTH, width * (int)sizeof(float)}};
    pair.a = fv_plan_scratch(plan, (size_t)height * pair.shape.pitch);
    pair.b = fv_plan_scratch(plan, (size_t)height * pair.shape.pitch);
    return pair;
}

PlanePair fv_plan_blur(Plan *plan, PlanePair from, const Taps *taps, int step)
{
    const PlanePair to = plan_levels(plan, from.shape.width / step, from.shape.height / step);
    const BlurArgs args = {from.shape, taps->length, step};
    const Launch launch = {
        .kernel = "filter_blur",
        .group_size = FILTER_GROUP,
        .groups_x = ceil_div(to.shape.width, filter_span(taps->length) / step),
        .groups_y = ceil_div(to.shape.height, FILTER_ROWS),
        .args = &args,
        .args_size = sizeof(args),
        .buffers = {from.a, from.b, fv_plan_taps(plan, taps), to.a, to.b},
    };
    fv_plan_launch(plan, &launch);
    return to;
}

PlanePair fv_plan_resample(Plan *plan, PlanePair from, const Resampler *resampler)
{
    const PlanePair to = plan_levels(plan, resampler->shape.width, resampler->shape.height);
    const ResamplerTables tables = fv_plan_resampler(plan, resampler);
    const ResampleArgs args = {from.shape, resampler->shape};
    const Launch launch = {
        .kernel = "filter_resample",
        .group_size = FILTER_GROUP,
        .groups_x = ceil_div(to.shape.width, FILTER_GROUP / FILTER_ROWS),
        .groups_y = ceil_div(to.shape.height, FILTER_ROWS),
        .args = &args,
        .args_size = sizeof(args),
        .buffers = {from.a, from.b, tables.index, tables.weight, to.a, to.b},
    };
    fv_plan_launch(plan, &launch);
    return to;
}
