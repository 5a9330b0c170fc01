/* XPSNR: a PSNR in which each block's squared error is divided by how busy the reference is there.
 * Helmrich and others, ICASSP 2020, with the numbers of FFmpeg's filter. This file has the grid,
 * and the way from the blocks' totals to scores. */
#include "metrics/xpsnr/xpsnr.h"

#include <float.h>
#include <math.h>

enum {
    UHD_AREA = 3840 * 2160,
    MAX_SMOOTHED_AREA = 640 * 480,
    MIN_WEIGHTED_AREA = 2025, /* below it, the block's side would be 0 */
    SECOND_ORDER_RATE = 32,
    MAX_UNFILTERED_WIDTH = 14,
};

typedef struct XpsnrOptions {
    double frame_rate;
} XpsnrOptions;

static const Option options_table[] = {
    {OPTION(XpsnrOptions, "frame_rate", frame_rate), .max = DBL_MAX,
     .help = "Frames a second, or 0 for the clip's; from 32, three frames are compared, not two"},
    {0},
};

enum { OUT_FRAME, OUT_AVERAGE = 3, OUT_MIN = 6, OUT_WEIGHTED };

static const Output outputs[] = {
    {"xpsnr_y", .help = "XPSNR of luma, in dB; infinite for identical planes"},
    {"xpsnr_cb", .stored_chroma = true, .help = "XPSNR of Cb"},
    {"xpsnr_cr", .stored_chroma = true, .help = "XPSNR of Cr"},
    {"xpsnr_avg_y", .aggregate = true, .help = "XPSNR of the clip's luma, as FFmpeg prints it"},
    {"xpsnr_avg_cb", .stored_chroma = true, .aggregate = true, .help = "XPSNR of the clip's Cb"},
    {"xpsnr_avg_cr", .stored_chroma = true, .aggregate = true, .help = "XPSNR of the clip's Cr"},
    {"xpsnr_min", .aggregate = true, .help = "The least of those three: FFmpeg's \"minimum\""},
    {"xpsnr_weighted", .stored_chroma = true, .aggregate = true,
     .help = "(4 Y + Cb + Cr) / 6 of the same three"},
    {0},
};

static int order_of(const XpsnrOptions *options, FoveaRatio rate)
{
    if (options->frame_rate > 0)
        return options->frame_rate >= SECOND_ORDER_RATE ? 2 : 1;
    return rate.num && rate.num / rate.den >= SECOND_ORDER_RATE ? 2 : 1;
}

static FoveaReach reach(const void *options, FoveaRatio frame_rate)
{
    return (FoveaReach){.before = order_of(options, frame_rate)};
}

static double area_of(const FoveaFormat *format, int plane)
{
    return (double)fovea_plane_width(format, plane) * fovea_plane_height(format, plane);
}

/* The picture's size along one axis, against that of 3840x2160. */
static double scale_of(const FoveaFormat *format)
{
    return sqrt(area_of(format, 0) / UHD_AREA);
}

static bool is_weighted(const FoveaFormat *format)
{
    return area_of(format, 0) >= MIN_WEIGHTED_AREA;
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    (void)error;
    const FoveaFormat *format = &pass->format;
    /* Without weights, one block covers the picture. */
    const int side = is_weighted(format) ? 4 * (int)(32 * scale_of(format) + 0.5) : 2048;
    XpsnrGrid *grid = pass->state;
    *grid = (XpsnrGrid){
        .luma = {format->width, format->height, side, side},
        .chroma = {fovea_plane_width(format, 1), fovea_plane_height(format, 1),
                   side >> chroma_shift_x(format), side >> chroma_shift_y(format)},
        .planes = format->layout == FOVEA_LAYOUT_400 ? 1 : 3,
        .columns = ceil_div(format->width, side),
        .rows = ceil_div(format->height, side),
        .step = xpsnr_step(format),
        .order = order_of(pass->options[0], pass->frame_rate),
        .wide = format->depth > 8,
    };
    pass->history = grid->order;
    pass->totals_size = (size_t)grid->columns * grid->rows * sizeof(XpsnrBlock);
    pass->scratch_size = fv_xpsnr_scratch_size(grid);
    return FOVEA_OK;
}

/* How much of block number `index` along an axis lies `margin` or more from both of its ends. */
static int extent(int index, int side, int length, int margin)
{
    return imin((index + 1) * side, length - margin) - imax(index * side, margin);
}

static double weight_of(const Pass *pass, const XpsnrBlock *block, int column, int row)
{
    const XpsnrGrid *grid = pass->state;
    const XpsnrPlane *luma = &grid->luma;
    const int side = luma->block_width;
    const int width = extent(column, side, luma->width, 0);
    const int height = extent(row, side, luma->height, 0);
    const int inner_width = extent(column, side, luma->width, grid->step);
    const int inner_height = extent(row, side, luma->height, grid->step);

    /* This case and `unfiltered` below are mistakes in FFmpeg. Every published score includes them,
     * so they are reproduced. */
    if (inner_width <= 0 || inner_height <= 0 || !is_weighted(&pass->format))
        return 1;
    const bool unfiltered = grid->step == 2 && width <= MAX_UNFILTERED_WIDTH;

    const double spatial = unfiltered ? 0 : (double)block->spatial / (inner_width * inner_height);
    const double temporal = (double)(2 * block->temporal) / (width * height);
    return 1 / fmax(spatial + temporal, 1 << (pass->format.depth - 6));
}

/* Limits each weight to the largest of its left, right and upper neighbours. As in FFmpeg, it works
 * in place, so the left and upper ones are already smoothed. */
static void smooth(const XpsnrGrid *grid, double *weights)
{
    const int count = grid->columns * grid->rows;
    for (int i = 0; i < count - (grid->rows == 1); i++) {
        double most = 0;
        if (i % grid->columns > 0)
            most = weights[i - 1];
        if (i % grid->columns < grid->columns - 1)
            most = fmax(most, weights[i + 1]);
        if (i >= grid->columns)
            most = fmax(most, weights[i - grid->columns]);
        if (most > 0)
            weights[i] = fmin(weights[i], most);
    }
}

static double peak_energy(const FoveaFormat *format, int plane)
{
    const uint64_t peak = (1u << format->depth) - 1;
    return (double)((uint64_t)area_of(format, plane) * peak * peak);
}

static double decibels(const FoveaFormat *format, int plane, double root_error)
{
    if (root_error < 1)
        return INFINITY;
    return 10 * log10(peak_energy(format, plane) / (root_error * root_error));
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    const FoveaFormat *format = &pass->format;
    const XpsnrGrid *grid = pass->state;
    const XpsnrBlock *blocks = totals;
    const int count = grid->columns * grid->rows;
    double *weights = calloc(count, sizeof(double));
    if (!weights)
        return fv_no_memory(sink->error);
    for (int i = 0; i < count; i++)
        weights[i] = weight_of(pass, &blocks[i], i % grid->columns, i / grid->columns);
    if (area_of(format, 0) <= MAX_SMOOTHED_AREA)
        smooth(grid, weights);

    const double gain =
        is_weighted(format) ? sqrt((1 << (2 * format->depth - 5)) / scale_of(format)) : 1;
    for (int plane = 0; plane < grid->planes; plane++) {
        double sum = 0;
        for (int i = 0; i < count; i++)
            sum += (double)blocks[i].squared_error[plane] * weights[i];
        sink->emit(sink, 0, OUT_FRAME + plane, frame,
                   decibels(format, plane, sqrt(floor(sum * gain + 0.5))));
    }
    free(weights);
    return FOVEA_OK;
}

/* A plane's score for the clip, from the mean of the roots of the frames' errors. Each error is a
 * whole number, so it can be recovered exactly from the frame's score. */
static double clip_average(const ClipScores *clip, int plane)
{
    const double energy = peak_energy(&clip->format, plane);
    double sum = 0;
    for (int64_t i = 0; i < clip->count; i++)
        sum += sqrt(round(energy / pow(10, clip->scores[OUT_FRAME + plane][i] / 10)));
    return decibels(&clip->format, plane, sum / (double)clip->count);
}

static void summarise(const ClipScores *clip, double *aggregates)
{
    double *average = aggregates + OUT_AVERAGE, least = INFINITY;
    for (int plane = 0; plane < 3 && clip->scores[OUT_FRAME + plane]; plane++) {
        average[plane] = clip_average(clip, plane);
        least = fmin(least, average[plane]);
    }
    aggregates[OUT_MIN] = least;
    if (clip->scores[OUT_FRAME + 1] && clip->scores[OUT_FRAME + 2])
        aggregates[OUT_WEIGHTED] = (4 * average[0] + average[1] + average[2]) / 6;
}

const Metric fv_metric_xpsnr = {
    .name = "xpsnr",
    .help = "PSNR, with each block's error weighted by how well the reference hides it",
    .options = options_table,
    .outputs = outputs,
    .options_size = sizeof(XpsnrOptions),
    .dsp_size = sizeof(XpsnrDsp),
    .state_size = sizeof(XpsnrGrid),
    .min_side = 1,
    .every_frame = true,
    .reads_frame_rate = true,
    .reads_chroma = always_reads_chroma,
    .reach = reach,
    .init_dsp = fv_xpsnr_init_dsp,
    .init = init,
    .measure = fv_xpsnr_measure,
    .module = "xpsnr",
    .plan = fv_xpsnr_plan,
    .finish = finish,
    .summarise = summarise,
    .test_options = (const char *const[]){"frame_rate=60", "", NULL},
    .test_width = 134,
    .test_height = 38,
};
