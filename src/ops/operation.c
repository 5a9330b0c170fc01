/* Opens and closes steps, and adds a step's launch to a device's plan. */
#include "ops/operation.h"

#include "util/format.h"
#include "util/text.h"

FoveaStatus fv_step_open(Step *step, const StepRequest *request, unsigned cpu_flags,
                         FoveaError *error)
{
    const Operation *operation = request->operation;
    *step = (Step){*request, alloc_aligned(operation->state_size)};
    if (!step->state)
        return fv_no_memory(error);
    memset(step->state, 0, operation->state_size);
    TRY(operation->init(step, cpu_flags, error));
    assert(step->planes == 1 || step->planes == 3);
    assert(step->pitch % PLANE_ALIGNMENT == 0);
    return FOVEA_OK;
}

void fv_step_close(Step *step)
{
    fv_aligned_free(step->state);
    free(step->table);
    *step = (Step){0};
}

void fv_step_output_plane(Step *step, int width, int height, int depth)
{
    step->planes = 1;
    step->pitch = align_up((size_t)width * (depth > 8 ? 2 : 1), CACHE_LINE);
    step->rows = height;
}

WordGrid fv_word_grid(const Step *step, int width, int depth)
{
    return (WordGrid){width, (int)(step->pitch / sizeof(uint32_t)), depth > 8};
}

Launch fv_step_launch(const StepLaunch *described)
{
    return (Launch){described->kernel,   described->group_size, described->groups_x,
                    described->groups_y, described->args,       described->args_size};
}

StepText fv_describe_step(const StepRequest *request)
{
    StepText description;
    fv_format(description.text, sizeof(description.text), "%s of %s, %s,", request->operation->name,
              fv_describe_format(&request->format).text, fv_describe_colour(&request->colour).text);
    for (int i = 0; i < MAX_STEP_PARAMS; i++)
        fv_append(description.text, sizeof(description.text), " %d", request->params[i]);
    return description;
}

Buffer fv_plan_step(Plan *plan, const Step *step, Side side, int age)
{
    const StepText name = fv_describe_step(&step->request);
    Buffer output = fv_plan_find_prepared(plan, name.text, side);
    if (output.id)
        return fv_plan_earlier(plan, output, age);

    const Operation *operation = step->request.operation;
    int strides[3] = {0};
    for (int plane = 0; plane < step->planes; plane++)
        strides[plane] = fv_plan_pitch(plan, plane);
    StepLaunch described = {0};
    operation->launch(step, strides, &described);

    Launch launch = fv_step_launch(&described);
    for (int plane = 0; plane < step->planes; plane++)
        launch.buffers[plane] = fv_plan_plane(plan, side, plane, 0);
    output = fv_plan_prepared(plan, name.text, side, step_output_size(step));
    launch.buffers[step->planes] = output;
    if (step->table)
        launch.buffers[step->planes + 1] = fv_plan_table(plan, step->table, step->table_size);
    fv_plan_launch_preparing(plan, operation->module, &launch, output);
    return fv_plan_earlier(plan, output, age);
}
