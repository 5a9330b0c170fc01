#include <string.h>

#include "device/internal.h"

static Buffer spoil(Plan *plan, FoveaStatus status, const char *fault)
{
    if (plan->status == FOVEA_OK) {
        plan->status = status;
        plan->fault = fault;
    }
    return (Buffer){0};
}

static Buffer out_of_memory(Plan *plan)
{
    return spoil(plan, FOVEA_ERR_MEMORY, "out of memory");
}

static void *duplicate(const void *data, size_t size)
{
    void *copy = malloc(size ? size : 1);
    if (copy && size)
        memcpy(copy, data, size);
    return copy;
}

static Buffer add_buffer(Plan *plan, PlanBuffer buffer)
{
    if (!fv_grow((void *)&plan->buffers, plan->buffer_count, sizeof(buffer))) {
        free(buffer.table);
        return out_of_memory(plan);
    }
    plan->buffers[plan->buffer_count++] = buffer;
    return (Buffer){plan->buffer_count};
}

Plan *fv_plan_create(const FoveaFormat *format)
{
    Plan *plan = calloc(1, sizeof(*plan));
    if (!plan)
        return NULL;
    plan->format = *format;
    plan->excess = add_buffer(plan, (PlanBuffer){BUFFER_TOTALS, sizeof(uint32_t)});
    return plan;
}

void fv_plan_destroy(Plan **handle)
{
    Plan *plan = *handle;
    if (!plan)
        return;
    for (int i = 0; i < plan->buffer_count; i++)
        free(plan->buffers[i].table);
    for (int i = 0; i < plan->launch_count; i++)
        free((void *)plan->launches[i].launch.args);
    free(plan->buffers);
    free(plan->launches);
    free(plan);
    *handle = NULL;
}

Buffer fv_plan_begin(Plan *plan, const char *module, size_t totals_size, bool every_frame)
{
    plan->module = module;
    plan->every_frame = every_frame;
    return add_buffer(plan, (PlanBuffer){BUFFER_TOTALS, totals_size});
}

int fv_plan_pitch(const Plan *plan, int plane)
{
    const FoveaFormat *format = &plan->format;
    return (int)align_up(stored_width(format, plane) * sample_size(format), PLANE_ALIGNMENT);
}

Buffer fv_plan_plane(Plan *plan, Side side, int plane, int age)
{
    const int planes = plan->format.layout == FOVEA_LAYOUT_400 ? 1 : 3;
    if (plane < 0 || plane >= planes || age < 0 || age > MAX_HISTORY)
        return spoil(plan, FOVEA_ERR_ARGUMENT, "a plan reads a plane that does not exist");

    Buffer *ages = plan->planes[side][plane];
    if (!ages[0].id) {
        const size_t rows = stored_height(&plan->format, plane);
        ages[0] = add_buffer(plan, (PlanBuffer){BUFFER_PLANE, rows * fv_plan_pitch(plan, plane)});
    }
    if (!ages[age].id)
        ages[age] = add_buffer(plan, (PlanBuffer){BUFFER_HISTORY, .plane = ages[0], .age = age});
    if (age > plan->history)
        plan->history = age;
    return ages[age];
}

Buffer fv_plan_scratch(Plan *plan, size_t size)
{
    return add_buffer(plan, (PlanBuffer){BUFFER_SCRATCH, size});
}

Buffer fv_plan_zeroed(Plan *plan, size_t size)
{
    return add_buffer(plan, (PlanBuffer){BUFFER_ZEROED, size});
}

Buffer fv_plan_table(Plan *plan, const void *data, size_t size)
{
    void *table = duplicate(data, size);
    return table ? add_buffer(plan, (PlanBuffer){BUFFER_TABLE, size, table}) : out_of_memory(plan);
}

static bool within_limits(const Plan *plan, const Launch *launch)
{
    for (int i = 0; i < MAX_LAUNCH_BUFFERS; i++)
        if (launch->buffers[i].id < 0 || launch->buffers[i].id > plan->buffer_count)
            return false;
    return plan->module && launch->args_size <= MAX_ARGS_SIZE && launch->groups_y <= MAX_GROUPS_Y;
}

void fv_plan_launch(Plan *plan, const Launch *launch)
{
    if (launch->groups_x <= 0 || launch->groups_y <= 0)
        return;
    if (!within_limits(plan, launch)) {
        spoil(plan, FOVEA_ERR_ARGUMENT, "a launch exceeds the limits of a plan");
        return;
    }
    void *args = duplicate(launch->args, launch->args_size);
    if (!args || !fv_grow((void *)&plan->launches, plan->launch_count, sizeof(PlanLaunch))) {
        free(args);
        out_of_memory(plan);
        return;
    }
    PlanLaunch *added = &plan->launches[plan->launch_count++];
    *added = (PlanLaunch){*launch, plan->module, plan->every_frame};
    added->launch.args = args;
}
