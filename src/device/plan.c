/* Builds a plan: its buffers, and the launches that read and write them. */
#include <string.h>

#include "device/internal.h"

static Buffer fail_plan(Plan *plan, FoveaStatus status, const char *fault)
{
    if (plan->status == FOVEA_OK) {
        plan->status = status;
        plan->fault = fault;
    }
    return NO_BUFFER;
}

static Buffer out_of_memory(Plan *plan)
{
    return fail_plan(plan, FOVEA_ERR_MEMORY, "out of memory");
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
        free(buffer.step);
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
    for (int i = 0; i < plan->buffer_count; i++) {
        free(plan->buffers[i].table);
        free(plan->buffers[i].step);
    }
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

void fv_plan_read_converted(Plan *plan, bool converted)
{
    plan->converted = converted;
}

int fv_plan_pitch(const Plan *plan, int plane)
{
    const FoveaFormat *format = &plan->format;
    return (int)align_up(stored_width(format, plane) * sample_size(format), PLANE_ALIGNMENT);
}

/* Makes a buffer last for `age` more frames. */
static bool keep(Plan *plan, Buffer buffer, int age)
{
    if (age < 0 || age > MAX_PREPARED_HISTORY) {
        fail_plan(plan, FOVEA_ERR_ARGUMENT, "a plan reads a frame that is not kept");
        return false;
    }
    plan->buffers[buffer.id - 1].kind = BUFFER_PLANE;
    if (age > plan->history)
        plan->history = age;
    return true;
}

Buffer fv_plan_earlier(Plan *plan, Buffer buffer, int age)
{
    if (!buffer.id || age == 0)
        return buffer;
    if (!keep(plan, buffer, age))
        return NO_BUFFER;
    for (int i = 0; i < plan->buffer_count; i++) {
        const PlanBuffer *known = &plan->buffers[i];
        if (known->kind == BUFFER_HISTORY && known->plane.id == buffer.id && known->age == age)
            return (Buffer){i + 1};
    }
    const size_t size = plan->buffers[buffer.id - 1].size;
    return add_buffer(plan, (PlanBuffer){BUFFER_HISTORY, size, .plane = buffer, .age = age});
}

Buffer fv_plan_whole_history(Plan *plan, Buffer output, int history)
{
    if (!output.id || !history || !keep(plan, output, history))
        return output;
    plan->buffers[output.id - 1].joined = plan->joins_planes = true;
    return add_buffer(plan, (PlanBuffer){BUFFER_JOINED, .plane = output});
}

Buffer fv_plan_plane(Plan *plan, Side side, int plane, int age)
{
    const int planes = plan->format.layout == FOVEA_LAYOUT_400 ? 1 : 3;
    if (plane < 0 || plane >= planes || age < 0 || age > MAX_HISTORY)
        return fail_plan(plan, FOVEA_ERR_ARGUMENT, "a plan reads a plane that does not exist");

    Buffer *current = &plan->planes[plan->converted][side][plane];
    if (!current->id) {
        const size_t rows = stored_height(&plan->format, plane);
        *current = add_buffer(plan, (PlanBuffer){BUFFER_PLANE, rows * fv_plan_pitch(plan, plane)});
    }
    return fv_plan_earlier(plan, *current, age);
}

size_t fv_plan_frame_size(const Plan *plan)
{
    size_t size = 0;
    for (int i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].kind <= BUFFER_SCRATCH)
            size += plan->buffers[i].size;
    return size;
}

bool fv_plan_reads(const Plan *plan, Side side)
{
    const Buffer *planes = plan->planes[0][side];
    return planes[0].id || planes[1].id || planes[2].id;
}

Buffer fv_plan_find_prepared(Plan *plan, const char *name, Side side)
{
    for (int i = 0; i < plan->launch_count; i++) {
        PlanLaunch *launch = &plan->launches[i];
        if (!launch->output.id)
            continue;
        const PlanBuffer *output = &plan->buffers[launch->output.id - 1];
        if (output->side == side && strcmp(output->step, name) == 0) {
            launch->every_frame |= plan->every_frame;
            return launch->output;
        }
    }
    return NO_BUFFER;
}

Buffer fv_plan_prepared(Plan *plan, const char *name, Side side, size_t size)
{
    char *step = strdup(name);
    if (!step)
        return out_of_memory(plan);
    return add_buffer(plan, (PlanBuffer){BUFFER_SCRATCH, size, .step = step, .side = side});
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

void fv_plan_launch_preparing(Plan *plan, const char *module, const Launch *launch, Buffer output)
{
    if (launch->groups_x <= 0 || launch->groups_y <= 0)
        return;
    if (!within_limits(plan, launch)) {
        fail_plan(plan, FOVEA_ERR_ARGUMENT, "a launch exceeds the limits of a plan");
        return;
    }
    void *args = duplicate(launch->args, launch->args_size);
    if (!args || !fv_grow((void *)&plan->launches, plan->launch_count, sizeof(PlanLaunch))) {
        free(args);
        out_of_memory(plan);
        return;
    }
    PlanLaunch *added = &plan->launches[plan->launch_count++];
    *added = (PlanLaunch){*launch, module, plan->every_frame, output};
    added->launch.args = args;
}

void fv_plan_launch(Plan *plan, const Launch *launch)
{
    fv_plan_launch_preparing(plan, plan->module, launch, NO_BUFFER);
}
