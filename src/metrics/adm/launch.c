/* ADM's buffers and launches. */
#include "metrics/adm/adm.h"

static size_t approximation_size(const AdmScale *scale, int s)
{
    const size_t pair = s ? 2 * sizeof(int32_t) : 2 * sizeof(int16_t);
    return pair * span_length(scale->x.needed) * span_length(scale->y.needed);
}

AdmScaleArgs fv_adm_scale_args(const AdmScale *scales, int s, int variants)
{
    const AdmScale *scale = &scales[s];
    return (AdmScaleArgs){
        .x = scale->x,
        .y = scale->y,
        .scale = s,
        .variants = variants,
        .centre = scale->centre,
        .column_shift = scale->column_shift,
        .row_shift = scale->row_shift,
        .pooled = scale->pooled,
        .needs_alignment = scale->needs_alignment,
        .input_x = s ? scales[s - 1].x.needed.first : 0,
        .input_y = s ? scales[s - 1].y.needed.first : 0,
        .input_pitch = s ? span_length(scales[s - 1].x.needed) : 0,
        .first_total = adm_first_total(scales, s, adm_sum_count(variants)),
    };
}

void fv_adm_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const AdmScale *scales = ((const AdmState *)pass->state)->scale;
    const int sums = adm_sum_count(pass->variants);
    const Buffer table = fv_plan_table(plan, scales, ADM_SCALES * sizeof(*scales));
    const Buffer rows =
        fv_plan_zeroed(plan, adm_first_total(scales, ADM_SCALES, sums) * sizeof(uint64_t));

    Buffer input = {0};
    for (int s = 0; s < ADM_SCALES; s++) {
        const AdmScale *scale = &scales[s];
        Buffer output = NO_BUFFER; /* the last scale stores nothing */
        if (s < ADM_SCALES - 1)
            output = fv_plan_scratch(plan, approximation_size(scale, s));
        AdmScaleArgs args = fv_adm_scale_args(scales, s, pass->variants);
        Launch launch = {
            .group_size = ADM_GROUP,
            .groups_x = adm_tile_count(scale->x, ADM_TILE_WIDTH),
            .groups_y = adm_tile_count(scale->y, ADM_TILE_HEIGHT),
            .args = &args,
            .args_size = sizeof(args),
        };

        Buffer *buffer = launch.buffers;
        if (s == 0) {
            launch.kernel = pass->format.depth > 8 ? "adm_first_16" : "adm_first_8";
            args.input_pitch = fv_plan_pitch(plan, 0) / sample_size(&pass->format);
            *buffer++ = fv_plan_plane(plan, SIDE_REF, 0, 0);
            *buffer++ = fv_plan_plane(plan, SIDE_DIS, 0, 0);
        } else {
            launch.kernel = s == 1 ? "adm_second" : "adm_deep";
            *buffer++ = input;
        }
        *buffer++ = table;
        *buffer++ = output;
        *buffer = rows;
        fv_plan_launch(plan, &launch);
        input = output;
    }

    const AdmRoundArgs args = {.sums = sums};
    fv_plan_launch(plan, &(Launch){
                             .kernel = "adm_round",
                             .group_size = ADM_ROUND_GROUP,
                             .groups_x = sums,
                             .groups_y = ADM_SCALES,
                             .args = &args,
                             .args_size = sizeof(args),
                             .buffers = {table, rows, totals},
                         });
}
