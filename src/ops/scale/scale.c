/* The scaler's table, and its walk over a plane with a ring of rows between the two passes. */
#include "ops/scale/internal.h"
#include "util/arena.h"

enum { PARAM_WIDTH, PARAM_HEIGHT, PARAM_DEPTH, PARAM_METHOD };

typedef struct Workspace {
    uint16_t *line;
    uint8_t *ring; /* row y of the first pass is at y % taps */
    size_t ring_pitch;
    const void **rows;
} Workspace;

static size_t lay_out(const Step *step, void *scratch, Workspace *workspace)
{
    const ScaleArgs *args = &((const Scaling *)step->state)->args;
    Arena arena = {scratch};
    workspace->ring_pitch = args->across.padded * sizeof(int32_t);
    workspace->line =
        arena_take(&arena, (step->request.format.width + SCALE_BLOCK) * sizeof(uint16_t));
    workspace->ring = arena_take(&arena, args->down.taps * workspace->ring_pitch);
    workspace->rows = (const void **)arena_take(&arena, (args->down.taps + 1) * sizeof(void *));
    return arena.used;
}

/* Reserves room for an axis in the table, at offset `*words`, and advances that offset. */
static ScaleAxis place_axis(int taps, int outputs, int *words)
{
    const int padded = (int)align_up(outputs, SCALE_BLOCK);
    const ScaleAxis axis = {taps, padded, *words, *words + padded};
    *words += padded * (1 + ceil_div(taps, 2));
    return axis;
}

/* The padding reads the last output's samples, with coefficients of 0. */
static void pack_axis(int32_t *table, ScaleAxis axis, const Coefficients *coefficients, int outputs)
{
    for (int i = 0; i < axis.padded; i++)
        table[axis.firsts + i] = coefficients->firsts[imin(i, outputs - 1)];
    for (int i = 0; i < outputs; i++) {
        for (int j = 0; j < axis.taps; j++) {
            const uint32_t value = (uint16_t)coefficients->values[(size_t)i * axis.taps + j];
            table[axis.pairs + j / 2 * axis.padded + i] |= (int32_t)(value << j % 2 * 16);
        }
    }
}

/* False if a quad of outputs does not fit its window. */
static bool fill_shuffles(int32_t *shuffles, const int32_t *firsts, int outputs)
{
    for (int i = 0; i < outputs; i++) {
        const int offset = firsts[i] - firsts[i / QUAD * QUAD];
        if (offset < 0 || offset + 2 > QUAD_WINDOW)
            return false;
        shuffles[i] = 0x03020100 + offset * 0x02020202;
    }
    return true;
}

static FoveaStatus build_table(Step *step, const Coefficients *across, const Coefficients *down,
                               FoveaError *error)
{
    Scaling *scaling = step->state;
    ScaleArgs *args = &scaling->args;
    int words = 0;
    args->across = place_axis(across->taps, args->grid.width, &words);
    args->down = place_axis(down->taps, step->rows, &words);
    step->table_size = (words + args->across.padded) * sizeof(int32_t);
    int32_t *table = step->table = calloc(1, step->table_size);
    if (!table)
        return fv_no_memory(error);

    pack_axis(table, args->across, across, args->grid.width);
    pack_axis(table, args->down, down, step->rows);
    scaling->table = table;
    if (fill_shuffles(table + words, table + args->across.firsts, args->across.padded))
        scaling->shuffles = table + words;
    return FOVEA_OK;
}

static FoveaStatus init(Step *step, unsigned cpu_flags, FoveaError *error)
{
    const FoveaFormat *from = &step->request.format;
    const int *params = step->request.params;
    const int width = params[PARAM_WIDTH], height = params[PARAM_HEIGHT];
    const int depth = params[PARAM_DEPTH];
    const ScaleMethod method = (ScaleMethod)params[PARAM_METHOD];
    assert(depth >= from->depth);
    fv_step_output_plane(step, width, height, depth);
    Scaling *scaling = step->state;
    scaling->args = (ScaleArgs){fv_word_grid(step, width, depth), 0, from->depth, depth};

    Coefficients across, down = {0};
    FoveaStatus status =
        fv_scale_coefficients(&across, method, from->width, width, ACROSS_BITS, error);
    if (status >= 0)
        status = fv_scale_coefficients(&down, method, from->height, height, DOWN_BITS, error);
    if (status >= 0)
        status = build_table(step, &across, &down, error);
    free(across.firsts);
    free(across.values);
    free(down.firsts);
    free(down.values);
    TRY(status);

    fv_scale_init_scalar(scaling);
    INIT_X86_AND_NEON(cpu_flags, fv_scale_init, scaling);
    step->scratch_size = lay_out(step, NULL, &(Workspace){0});
    return FOVEA_OK;
}

/* A sample that is too large for its depth would overflow the sums, so it is clamped. */
static void load_line(uint16_t *restrict line, const void *restrict row, const FoveaFormat *format)
{
    const int width = format->width;
    const uint16_t peak = (uint16_t)((1 << format->depth) - 1);
    if (format->depth == 8) {
        for (int x = 0; x < width; x++)
            line[x] = ((const uint8_t *)row)[x];
    } else {
        for (int x = 0; x < width; x++)
            line[x] = (uint16_t)imin(((const uint16_t *)row)[x], peak);
    }
}

static void run(const Step *step, const Image *input, void *output, void *scratch)
{
    const Scaling *scaling = step->state;
    const FoveaFormat *format = &step->request.format;
    const ScaleAxis *down = &scaling->args.down;
    Workspace work;
    lay_out(step, scratch, &work);
    memset(work.line + format->width, 0, SCALE_BLOCK * sizeof(uint16_t));

    int next = 0; /* the first row of the input that has not been through the first pass */
    for (int y = 0; y < step->rows; y++) {
        const int first = scaling->table[down->firsts + y];
        assert(first + down->taps >= next);
        for (next = imax(next, first); next < first + down->taps; next++) {
            load_line(work.line, plane_row(input->plane, next), format);
            scaling->dsp.across(scaling, work.line,
                                work.ring + next % down->taps * work.ring_pitch);
        }
        for (int j = 0; j <= down->taps; j++)
            work.rows[j] = work.ring + (first + j) % down->taps * work.ring_pitch;
        scaling->dsp.down(scaling, work.rows, y, (uint8_t *)output + y * step->pitch);
    }
}

static void launch(const Step *step, const int strides[3], StepLaunch *described)
{
    ScaleArgs args = ((const Scaling *)step->state)->args;
    args.stride = strides[0];
    *described = (StepLaunch){"scale_plane", WORD_GROUP, word_groups(args.grid), step->rows};
    SET_STEP_ARGS(described, args);
}

static const Operation operation = {
    .name = "scale",
    .state_size = sizeof(Scaling),
    .init = init,
    .run = run,
    .module = "scale",
    .launch = launch,
};

StepRequest fv_scale_request(FoveaFormat from, FoveaFormat to, ScaleMethod method)
{
    return (StepRequest){&operation, from, .params = {to.width, to.height, to.depth, (int)method}};
}

bool fv_find_scale_method(const char *name, ScaleMethod *method)
{
    static const char *const names[] = {
        [SCALE_BICUBIC] = "bicubic", [SCALE_BILINEAR] = "bilinear", [SCALE_LANCZOS] = "lanczos"};
    for (int i = 0; i < COUNT(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *method = (ScaleMethod)i;
            return true;
        }
    }
    return false;
}
