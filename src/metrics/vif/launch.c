/* VIF on a device: one launch for each scale, which also makes the next. */
#include "metrics/vif/launch.h"
#include "metrics/vif/vif.h"

VifLimit fv_vif_fixed_limit(double squared_limit)
{
    const uint32_t whole = (uint32_t)squared_limit;
    const uint64_t fraction = (uint64_t)((squared_limit - whole) * 0x1p64);
    return (VifLimit){whole, (uint32_t)(fraction >> 32), (uint32_t)fraction};
}

static const char *first_kernel(int depth)
{
    if (depth == 8)
        return "vif_scale0_8bit";
    return depth < 16 ? "vif_scale0_15bit" : "vif_scale0_16bit";
}

void fv_vif_plan(const Pass *pass, Plan *plan, Buffer totals)
{
    const VifState *state = pass->state;
    const FoveaFormat *format = &pass->format;
    const char *const kernels[VIF_SCALES] = {first_kernel(format->depth), "vif_scale1",
                                             "vif_scale2", "vif_scale3"};
    const Buffer log = fv_plan_table(plan, state->log.steps, sizeof(state->log.steps));

    VifArgs args = {.limits = state->limits};
    for (int i = 0; i < state->limits; i++)
        args.limit[i] = fv_vif_fixed_limit(state->squared_limit[i]);

    Buffer source = {0};
    for (int scale = 0; scale < VIF_SCALES; scale++) {
        args.width = format->width >> scale;
        args.height = format->height >> scale;
        args.pitch = scale ? args.width : fv_plan_pitch(plan, 0) / sample_size(format);
        args.depth = scale ? 16 : format->depth;
        args.scored = scale >= state->first_scale;

        Launch launch = {
            .kernel = kernels[scale],
            .group_size = VIF_GROUP,
            .groups_x = vif_groups_x(args.width),
            .groups_y = vif_groups_y(args.height),
            .args = &args,
            .args_size = sizeof(args),
            .buffers = {log, totals},
        };
        Buffer *buffer = &launch.buffers[2];
        if (scale) {
            *buffer++ = source;
        } else {
            *buffer++ = fv_plan_plane(plan, SIDE_REF, 0, 0);
            *buffer++ = fv_plan_plane(plan, SIDE_DIS, 0, 0);
        }
        if (scale + 1 < VIF_SCALES) {
            const size_t samples = (size_t)(args.width / 2) * (args.height / 2);
            *buffer = source = fv_plan_scratch(plan, samples * sizeof(uint32_t));
        }
        fv_plan_launch(plan, &launch);
    }
}
