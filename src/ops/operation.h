/* The interface of operations. An operation turns planes into planes, and has a CPU form and a
 * kernel that give the same bytes. A step is an operation that is set up for one format and one set
 * of parameters.
 *
 * A job uses operations to bring its inputs to a common format. A metric may also name one as its
 * input. The engine then applies it once to each picture, for all metrics that name it, and keeps
 * the result for as many frames as they look back. */
#ifndef FV_OPS_OPERATION_H
#define FV_OPS_OPERATION_H

#include <assert.h>
#include <string.h>

#include "device/plan.h"
#include "ops/word.h"
#include "util/common.h"
#include "util/plane.h"

enum { MAX_STEP_PARAMS = 24, MAX_STEP_ARGS_SIZE = 256 };

typedef struct Operation Operation;

/* An operation and all that its result depends on, apart from the samples. */
typedef struct StepRequest {
    const Operation *operation;
    FoveaFormat format; /* of the input; a lone plane is a picture in 4:0:0 */
    FoveaColour colour;
    int params[MAX_STEP_PARAMS]; /* the operation's header says what they mean */
} StepRequest;

/* An operation made ready for one request. Nothing here changes after `init`, so any number of
 * threads may run it at once. */
typedef struct Step {
    StepRequest request;
    void *state; /* `state_size` bytes, zeroed, for `init` to fill */

    /* Set by `init`. */
    int planes;          /* of the input that it reads: 1 or 3 */
    size_t pitch;        /* bytes in a row of the output; a multiple of PLANE_ALIGNMENT */
    int rows;            /* of the output, in which several planes follow each other */
    size_t scratch_size; /* working memory of one `run` call */
    void *table;         /* from malloc(), or NULL: constants that the kernel needs too */
    size_t table_size;
} Step;

/* A step's one launch. The kernel's buffers are the input planes that it reads, the output and, if
 * there is one, the table. */
typedef struct StepLaunch {
    const char *kernel;
    int group_size, groups_x, groups_y;
    uint32_t args[MAX_STEP_ARGS_SIZE / sizeof(uint32_t)];
    size_t args_size;
} StepLaunch;

#define SET_STEP_ARGS(launch, value)                                                               \
    do {                                                                                           \
        _Static_assert(sizeof(value) <= MAX_STEP_ARGS_SIZE, "the arguments fit");                  \
        memcpy((launch)->args, &(value), sizeof(value));                                           \
        (launch)->args_size = sizeof(value);                                                       \
    } while (0)

/* Converts a StepLaunch to the Launch that plans and queues take. The caller adds the buffers. The
 * result points into `described`. */
Launch fv_step_launch(const StepLaunch *described);

struct Operation {
    const char *name;
    size_t state_size;
    /* Checks the request, chooses vector code and builds tables. */
    FoveaStatus (*init)(Step *step, unsigned cpu_flags, FoveaError *error);
    /* `output` and `scratch` are uninitialised, and start on a cache line. */
    void (*run)(const Step *step, const Image *input, void *output, void *scratch);

    /* The same on a device, for input planes with these strides, in bytes. `module` names the
     * kernels, as in the folder's meson.build. */
    const char *module;
    void (*launch)(const Step *step, const int strides[3], StepLaunch *launch);
};

/* Close the step even if this fails. */
FoveaStatus fv_step_open(Step *step, const StepRequest *request, unsigned cpu_flags,
                         FoveaError *error);
/* A zeroed step is allowed. */
void fv_step_close(Step *step);

/* For `init`: the step reads one plane, and gives one whose rows start on cache lines. */
void fv_step_output_plane(Step *step, int width, int height, int depth);
/* Describes that output plane to a kernel that writes it in 32-bit words. */
WordGrid fv_word_grid(const Step *step, int width, int depth);

static inline size_t step_output_size(const Step *step)
{
    return step->pitch * (size_t)step->rows;
}

typedef struct StepText {
    char text[512];
} StepText;

/* A key for sharing results: two requests get the same text only if they give the same output. */
StepText fv_describe_step(const StepRequest *request);

/* The step's output for one side of the frame `age` frames before the current one. The first call
 * adds the launch to the plan; later ones, from any metric, find it. */
Buffer fv_plan_step(Plan *plan, const Step *step, Side side, int age);

#endif
