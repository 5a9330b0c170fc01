/* Reads a few frames of a file for --crop auto, measures its bars, and correlates two crops. */
#include "job/survey.h"

#include <math.h>

#include "job/job.h"
#include "util/plane.h"

enum {
    MEASURED_FRAMES = 7,
    DARK = 4,    /* how far above black the mean of a bar's line may be, at 8 bits */
    BRIGHT = 48, /* and how far any one sample may be; more is a star or a subtitle */
    GRID = 96,   /* points along each side at which two parts are compared */
    REACH = 240, /* frames: those compared lie before this, since not every file can seek */
};

/* Along one axis: from `start` up to `end`. */
typedef struct Extent {
    int start, end;
} Extent;

static int luma_at(const FoveaPicture *picture, int x, int y)
{
    const uint8_t *row = (uint8_t *)picture->data[0] + y * picture->stride[0];
    return sample_at(row, x, picture->format.depth > 8);
}

/* Upright luma in limited range. `frame` is NULL if the file cannot give it: the run itself will
 * report any damage. */
static FoveaStatus read_luma(Input *input, Stamp stamp, bool exact, Frame **frame,
                             FoveaError *error)
{
    const Traits *traits = &input->reader.traits;
    const Recipe recipe = {
        .format = {upright_width(traits), upright_height(traits), traits->format.depth,
                   FOVEA_LAYOUT_400},
        .matrix = MATRIX_BT709,
        .scaler = "bilinear",
        .plugin = input->reader.plugin,
    };
    const FoveaStatus status = fv_reread(input, &recipe, stamp, exact, frame, error);
    if (status != FOVEA_OK)
        *frame = NULL;
    return status == FOVEA_ERR_MEMORY ? status : FOVEA_OK;
}

/* A line is a column if `axis` is 0, and a row if it is 1. */
static bool is_dark(const FoveaPicture *picture, int axis, int line)
{
    const int shift = picture->format.depth - 8;
    const int length = axis ? picture->format.width : picture->format.height;
    int64_t sum = 0;
    for (int i = 0; i < length; i++) {
        const int luma = axis ? luma_at(picture, i, line) : luma_at(picture, line, i);
        if (luma > (16 + BRIGHT) << shift)
            return false;
        sum += luma;
    }
    return sum <= (int64_t)length * (16 + DARK) << shift;
}

static void widen_to_lit(Extent *lit, const FoveaPicture *picture, int axis)
{
    int start = 0, end = axis ? picture->format.height : picture->format.width;
    while (start < lit->start && is_dark(picture, axis, start))
        start++;
    while (end > lit->end && is_dark(picture, axis, end - 1))
        end--;
    *lit = (Extent){start, end};
}

FoveaStatus fv_survey_bars(Survey *survey, FoveaError *error)
{
    if (survey->measured)
        return FOVEA_OK;
    survey->measured = true;
    const Reader *reader = &survey->input->reader;
    Extent x = {upright_width(&reader->traits), 0}, y = {upright_height(&reader->traits), 0};
    for (int i = 0; i < MEASURED_FRAMES; i++) {
        const double share = (i + 0.5) / MEASURED_FRAMES;
        const Stamp stamp = {(int64_t)(share * (double)reader->info.frames),
                             share * reader->info.duration};
        Frame *frame;
        TRY(read_luma(survey->input, stamp, false, &frame, error));
        if (!frame)
            break;
        widen_to_lit(&x, &frame->forms->picture, 0);
        widen_to_lit(&y, &frame->forms->picture, 1);
        fv_frame_release(frame);
    }
    if (x.start < x.end && y.start < y.end)
        survey->lit = (FoveaCrop){x.end - x.start, y.end - y.start, x.start, y.start};
    return FOVEA_OK;
}

static FoveaStatus sample(Survey *survey, const Reader *reference, FoveaError *error)
{
    if (survey->sampled)
        return FOVEA_OK;
    survey->sampled = true;
    const Reader *reader = &survey->input->reader;
    const double span =
        fmin(fmax((double)(reference->info.frames - reference->info.skip), 0), REACH);
    for (int i = 0; i < COMPARED_FRAMES; i++) {
        const double position = floor((i + 0.5) / COMPARED_FRAMES * span);
        Stamp stamp = {reader->info.skip + llround(position / rate_ratio(reference, reader))};
        if (frame_rate(reader) > 0)
            stamp.time = (double)stamp.index / frame_rate(reader);
        TRY(read_luma(survey->input, stamp, true, &survey->samples[i], error));
    }
    return FOVEA_OK;
}

FoveaStatus fv_survey_sample(Survey *reference, Survey *encode, FoveaError *error)
{
    TRY(sample(reference, &reference->input->reader, error));
    return sample(encode, &reference->input->reader, error);
}

/* Bilinear, at a place given as shares of the part's width and height. */
static double luma_within(const FoveaPicture *picture, FoveaCrop part, double u, double v)
{
    const double x = part.x + fmin(fmax(u * part.width - 0.5, 0), part.width - 1);
    const double y = part.y + fmin(fmax(v * part.height - 0.5, 0), part.height - 1);
    const int left = (int)x, right = (int)ceil(x), top = (int)y, bottom = (int)ceil(y);
    const double across = x - left, down = y - top;
    const double upper =
        luma_at(picture, left, top) * (1 - across) + luma_at(picture, right, top) * across;
    const double lower =
        luma_at(picture, left, bottom) * (1 - across) + luma_at(picture, right, bottom) * across;
    return upper * (1 - down) + lower * down;
}

static double frame_mismatch(const Survey *reference, const FoveaPicture *ours,
                             const FoveaPicture *theirs, const FoveaCrop parts[2])
{
    /* The points do not move with the parts, so that two choices of parts compare fairly. */
    FoveaCrop area = reference->lit;
    if (!area.width)
        area = (FoveaCrop){ours->format.width, ours->format.height};
    double n = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;
    for (int row = 0; row < GRID; row++) {
        for (int column = 0; column < GRID; column++) {
            const double x = area.x + (column + 0.5) * area.width / GRID;
            const double y = area.y + (row + 0.5) * area.height / GRID;
            const double u = (x - parts[0].x) / parts[0].width,
                         v = (y - parts[0].y) / parts[0].height;
            if (u < 0 || u >= 1 || v < 0 || v >= 1)
                continue;
            const double p = luma_within(ours, parts[0], u, v);
            const double q = luma_within(theirs, parts[1], u, v);
            n++;
            a += p;
            b += q;
            aa += p * p;
            bb += q * q;
            ab += p * q;
        }
    }
    const double spread_a = n * aa - a * a, spread_b = n * bb - b * b;
    if (spread_a <= n * n || spread_b <= n * n) /* flat to within one level */
        return 1;
    return fmax(1 - (n * ab - a * b) / sqrt(spread_a * spread_b), 0);
}

/* The best frame counts, since the others may be flat, or out of step in time. */
double fv_survey_mismatch(const Survey *reference, const Survey *encode, const FoveaCrop parts[2])
{
    double least = 1;
    for (int i = 0; i < COMPARED_FRAMES; i++)
        if (reference->samples[i] && encode->samples[i])
            least = fmin(least, frame_mismatch(reference, &reference->samples[i]->forms->picture,
                                               &encode->samples[i]->forms->picture, parts));
    return least;
}

void fv_survey_close(Survey *survey)
{
    for (int i = 0; i < COMPARED_FRAMES; i++)
        fv_frame_release(survey->samples[i]);
}
