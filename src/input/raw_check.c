/* The tests for a wrong raw format. Each compares samples that lie some distance apart. */
#include "input/raw_check.h"

#include <string.h>

#include "util/plane.h"

enum {
    RUN_LENGTH = 1 << 14, /* samples that are looked at together */
    LEAST_WIDTH = 16,
    MOST_WIDTH = 8192,
    SPARSE = 37, /* the step between samples, where many distances are tried */
};

typedef struct Raw {
    const Stream *stream;
    FoveaFormat format;
    bool semi_planar;
    int64_t frame; /* the first sample of the frame that is being checked */
} Raw;

typedef struct SampleRun {
    uint16_t samples[RUN_LENGTH];
    int count;
} SampleRun;

/* Takes up to `count` samples from `first` on, within the frame or after it; none if the input
 * lacks them. */
static void load(const Raw *raw, int64_t first, int64_t count, SampleRun *run)
{
    const Stream *stream = raw->stream;
    const int bytes = sample_size(&raw->format);
    run->count = count < RUN_LENGTH ? (int)count : RUN_LENGTH;
    const size_t offset = (size_t)(raw->frame + first) * bytes, size = (size_t)run->count * bytes;
    if (offset + size <= stream->buffered)
        memcpy(run->samples, stream_ahead(stream) + offset, size);
    else if (!stream->seekable || fv_stream_read_at(stream, stream->position + (int64_t)offset,
                                                    run->samples, size, NULL) != FOVEA_OK)
        run->count = 0;
    if (bytes == 1)
        for (int i = run->count - 1; i >= 0; i--)
            run->samples[i] = ((const uint8_t *)run->samples)[i];
}

/* One level at 8 bits, in the samples as they are stored. */
static double level(const Raw *raw)
{
    const int depth = raw->format.depth;
    if (depth <= 8)
        return 1;
    return raw->semi_planar ? 256 : 1 << (depth - 8);
}

static double mean_difference(const uint16_t *a, const uint16_t *b, int count, int step)
{
    int sum = 0, terms = 0;
    for (int i = 0; i < count; i += step, terms++)
        sum += abs(a[i] - b[i]);
    return terms ? (double)sum / terms : 0;
}

/* Between samples that lie `distance` apart. */
static double change(const SampleRun *run, int distance, int step)
{
    if (distance >= run->count)
        return 0;
    return mean_difference(run->samples, run->samples + distance, run->count - distance, step);
}

/* Whether every `period`th sample belongs to one smooth signal, and its neighbours to others. */
static bool is_interleaved(const Raw *raw, const SampleRun *run, int period)
{
    return change(run, 1, 1) > 3 * change(run, period, 1) + 2 * level(raw);
}

static int greatest(const SampleRun *run, int first, int step)
{
    int most = 0;
    for (int i = first; i < run->count; i += step)
        if (run->samples[i] > most)
            most = run->samples[i];
    return most;
}

static const char *misfit_of_samples(const Raw *raw, const SampleRun *luma, const SampleRun *chroma)
{
    const int depth = raw->format.depth;
    if (depth == 8 && is_interleaved(raw, luma, 2) && greatest(luma, 1, 2) < 16)
        return "its samples look like 16-bit words, as at 10 or 12 bits";
    for (int period = 2; period <= 4; period++)
        if (is_interleaved(raw, luma, period))
            return "its luma looks interleaved with something else, as in P010, UYVY or RGB";
    if (!raw->semi_planar && is_interleaved(raw, chroma, 2))
        return "its chroma looks like pairs of Cb and Cr, as in NV12";
    if (raw->semi_planar && change(chroma, 1, 1) + level(raw) / 16 < 0.75 * change(chroma, 2, 1))
        return "its chroma looks planar";
    /* Even in a black picture, chroma lies near half of its range. */
    const int most = greatest(chroma, 0, 1);
    if (depth > 8 && most && most < 64 * level(raw) && greatest(luma, 0, 1) < 64 * level(raw))
        return "its samples are far too small for that depth";
    return NULL;
}

/* The width at which rows resemble each other, if they plainly do not at the format's; or 0. */
static int likelier_width(const Raw *raw, const SampleRun *luma)
{
    const int given = raw->format.width;
    const double down = change(luma, given, 1);
    if (down < 2 * change(luma, 1, 1) + level(raw) / 2)
        return 0;
    int best = 0;
    double least = down / 2;
    for (int width = LEAST_WIDTH; width <= MOST_WIDTH && width <= luma->count / 2; width++) {
        const double value = change(luma, width, SPARSE);
        if (value < least) {
            least = value;
            best = width;
        }
    }
    const bool is_even_row = (best + 4) % (2 * given) <= 8;
    /* In interlaced pictures every second row matches, and in stripes any short distance does. */
    if (!best || is_even_row ||
        change(luma, best + best / 3, 1) <= 2 * change(luma, best, 1) + level(raw) / 2)
        return 0;
    return best;
}

/* Between this frame's luma and what lies a frame of `format` later; -1 if there is none. */
static double change_to_next(const Raw *raw, const FoveaFormat *format, const SampleRun *luma,
                             int64_t first)
{
    SampleRun next;
    load(raw, first + frame_samples(format), luma->count, &next);
    return next.count ? mean_difference(luma->samples, next.samples, next.count, 1) : -1;
}

/* Looks at the luma from `quarters` of the way down. */
static bool find_misfit(const Raw *raw, int quarters, FoveaError *reason)
{
    const FoveaFormat *format = &raw->format;
    const int64_t pixels = (int64_t)format->width * format->height;
    const int64_t first = pixels * quarters / 4 & ~1;
    const int64_t chroma_samples = frame_samples(format) - pixels;
    SampleRun luma, chroma;
    load(raw, first, pixels - first, &luma);
    load(raw, pixels + (chroma_samples / 6 & ~1), chroma_samples / 3, &chroma);
    if (luma.count < LEAST_WIDTH * LEAST_WIDTH)
        return false;

    const char *text = misfit_of_samples(raw, &luma, &chroma);
    if (text) {
        fv_set_error(reason, "%s", text);
        return true;
    }
    const int width = likelier_width(raw, &luma);
    if (width) {
        fv_set_error(reason, "its rows seem to be %d samples long", width);
        return true;
    }
    const double contrast = change(&luma, luma.count / 2, 1);
    const double to_next = change_to_next(raw, format, &luma, first);
    for (FoveaFormat other = {format->width, format->height}; other.layout <= FOVEA_LAYOUT_400;
         other.layout++) {
        const double value = change_to_next(raw, &other, &luma, first);
        /* If the frames are shorter than the format says, its chroma repeats the luma. */
        const bool is_in_chroma =
            first + frame_samples(&other) + luma.count <= frame_samples(format);
        if (value >= 0 && (to_next > 4 * value + 4 * level(raw) ||
                           (is_in_chroma && contrast > 3 * value + level(raw)))) {
            fv_set_error(reason, "its frames seem to have the length of %s",
                         fovea_layout_name(other.layout));
            return true;
        }
    }
    return false;
}

bool fv_raw_misfits(const Stream *stream, const FoveaFormat *format, FoveaPacking packing,
                    FoveaError *reason)
{
    Raw raw = {stream, *format, packing == FOVEA_PACKING_SEMI_PLANAR};
    const int64_t frame_bytes = frame_samples(format) * sample_size(format);
    const int64_t frames = stream->seekable ? (stream->size - stream->position) / frame_bytes : 0;
    /* Many clips start in black, and many pictures with a flat sky. */
    for (int quarters = 1; quarters < 4; quarters++) {
        raw.frame = frames * (quarters - 1) / 4 * frame_samples(format);
        if (find_misfit(&raw, quarters, reason))
            return true;
    }
    return false;
}
