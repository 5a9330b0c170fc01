/* Floating-point ADM's buffers and launches on a device. */
#include "metrics/float_adm/float_adm.h"

void fv_fadm_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const FadmScale *scales = ((const FadmState *)pass->state)->scale,
                    *last = &scales[ADM_SCALES - 1];
    const int sums = pass->variants * FADM_SUMS;
    const Buffer table = fv_plan_table(plan, scales, ADM_SCALES * sizeof(*scales));
    const Buffer partials =
        fv_plan_scratch(plan, fadm_partial_index(last, sums, 0) * sizeof(float));

    const char *kernel = pass->format.depth > 8 ? "fadm_first_16" : "fadm_first_8";
    FadmArgs args = {.input_pitch = fv_plan_pitch(plan, 0) / sample_size(&pass->format)};
    Buffer input = fv_plan_plane(plan, SIDE_REF, 0, 0),
           second = fv_plan_plane(plan, SIDE_DIS, 0, 0);

    for (const FadmScale *scale = scales; scale <= last; scale++) {
        const Span x = scale->x.needed, y = scale->y.needed;
        Buffer output = NO_BUFFER; /* the last scale stores nothing */
        if (scale < last)
            output = fv_plan_scratch(plan, 2 * sizeof(float) * span_length(x) * span_length(y));
        fv_plan_launch(plan, &(Launch){kernel,
                                       ADM_GROUP,
                                       adm_tile_count(scale->x, ADM_TILE_WIDTH),
                                       adm_tile_count(scale->y, ADM_TILE_HEIGHT),
                                       &args,
                                       sizeof(args),
                                       {table, output, partials, input, second}});
        kernel = "fadm_deep";
        args = (FadmArgs){args.scale + 1, x.first, y.first, span_length(x)};
        input = output;
        second = NO_BUFFER;
    }

    args = (FadmArgs){.scale = scales[0].variants ? 0 : 1};
    fv_plan_launch(plan, &(Launch){"fadm_fold",
                                   FADM_FOLD,
                                   sums,
                                   ADM_SCALES - args.scale,
                                   &args,
                                   sizeof(args),
                                   {table, partials, totals}});
}
