/* Sums of samples on a coarse grid, by which pairing recognises frames. */
#include "ops/plane/plane.h"

enum { PARAM_SPARSE };
enum { WORD_BYTES = 8 }; /* the CPU sums that many at once */

static ThumbnailArgs cells_of(const StepRequest *request)
{
    const FoveaFormat *format = &request->format;
    /* The most rows in a cell, and words in a row. */
    const int most = request->params[PARAM_SPARSE] ? 2 : 8;
    const int cell_width = imax(format->width / THUMBNAIL_COLUMNS, 1);
    const int cell_height = imax(format->height / THUMBNAIL_ROWS, 1);
    const int words = imin(cell_width * sample_size(format) / WORD_BYTES, most);

    ThumbnailArgs args = {format->width, format->height, .wide = format->depth > 8};
    args.columns = words ? words * WORD_BYTES / sample_size(format) : cell_width;
    args.rows = imin(cell_height, most);
    args.row_step = cell_height / args.rows;
    return args;
}

static FoveaStatus init(Step *step, unsigned cpu_flags, FoveaError *error)
{
    (void)cpu_flags;
    (void)error;
    assert(cells_of(&step->request).columns <= THUMBNAIL_GROUP);
    step->planes = 1;
    step->pitch = THUMBNAIL_COLUMNS * sizeof(int32_t);
    step->rows = THUMBNAIL_ROWS;
    return FOVEA_OK;
}

/* Sums the samples in `words` 64-bit words from each of `rows` rows. A uint64_t serves as a vector
 * of four 16-bit sums, or of two 32-bit sums for wide samples. */
ALWAYS_INLINE uint32_t sum_words(const uint8_t *at, ptrdiff_t step, int rows, int words, bool wide)
{
    const uint64_t mask = wide ? 0x0000FFFF0000FFFF : 0x00FF00FF00FF00FF;
    uint64_t lanes = 0; /* 8 rows of 8 words cannot overflow a lane */
    for (int y = 0; y < rows; y++) {
        for (int i = 0; i < words; i++) {
            uint64_t word;
            memcpy(&word, at + y * step + WORD_BYTES * i, sizeof(word));
            lanes += (word & mask) + (word >> (wide ? 16 : 8) & mask);
        }
    }
    if (!wide)
        lanes = (lanes & 0x0000FFFF0000FFFF) + (lanes >> 16 & 0x0000FFFF0000FFFF);
    return (uint32_t)(lanes + (lanes >> 32));
}

ALWAYS_INLINE uint32_t sum_cell(const ThumbnailArgs *args, const uint8_t *at, ptrdiff_t step,
                                bool wide)
{
    const int words = (args->columns << wide) / WORD_BYTES;
    if (args->rows == 2 && words == 2) /* most sparse thumbnails; constants unroll the loops */
        return sum_words(at, step, 2, 2, wide);
    if (words)
        return sum_words(at, step, args->rows, words, wide);

    uint32_t sum = 0;
    for (int y = 0; y < args->rows; y++)
        for (int x = 0; x < args->columns; x++)
            sum += sample_at(at + y * step, x, wide);
    return sum;
}

ALWAYS_INLINE void sum_cells(ThumbnailArgs args, const Plane *plane, uint32_t *sums, bool wide)
{
    const ptrdiff_t step = args.row_step * plane->stride;
    for (int y = 0; y < THUMBNAIL_ROWS; y++) {
        const uint8_t *row = plane_row(plane, cell_top(args, y));
        for (int x = 0; x < THUMBNAIL_COLUMNS; x++)
            *sums++ = sum_cell(&args, row + (cell_left(args, x) << wide), step, wide);
    }
}

static void run(const Step *step, const Image *input, void *output, void *scratch)
{
    (void)scratch;
    const ThumbnailArgs args = cells_of(&step->request);
    if (args.wide)
        sum_cells(args, input->plane, output, true);
    else
        sum_cells(args, input->plane, output, false);
}

static void launch(const Step *step, const int strides[3], StepLaunch *described)
{
    ThumbnailArgs args = cells_of(&step->request);
    args.stride = strides[0];
    *described =
        (StepLaunch){"plane_thumbnail", THUMBNAIL_GROUP, THUMBNAIL_COLUMNS, THUMBNAIL_ROWS};
    SET_STEP_ARGS(described, args);
}

static const Operation operation = {
    .name = "thumbnail",
    .init = init,
    .run = run,
    .module = "plane",
    .launch = launch,
};

StepRequest fv_thumbnail_request(FoveaFormat format, bool sparse)
{
    return (StepRequest){&operation, format, .params = {[PARAM_SPARSE] = sparse}};
}

int fv_thumbnail_samples(const StepRequest *request)
{
    const ThumbnailArgs args = cells_of(request);
    return args.rows * args.columns;
}
