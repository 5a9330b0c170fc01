/* ColorVideoVDP's row functions, for every tier. Long chains of dependent operations are cut into
 * several loops, so that the processor can overlap their iterations. */
#include "kernel/real_lanes.h"
#include "metrics/cvvdp/cvvdp.h"

enum { FLOATS_AHEAD = 64, LINE_REALS = MAX_REAL_LANES / REAL_LANES };

/* Prefetches along the row, because the history has more rows than the hardware prefetcher can
 * track. */
ALWAYS_INLINE const float *line_of(const void *frame, size_t at)
{
    const float *line = (const float *)frame + at;
    prefetch_at(line, FLOATS_AHEAD * sizeof(float));
    return line;
}

/* Filters one cache line of one plane over time, into that plane's channel. Luminance also gives
 * the transient channel. */
ALWAYS_INLINE void filter_line(float *own_row, float *transient_row, const void *const *frames,
                               size_t at, const CvvdpTimeFilter *filter, int channel)
{
    const int radius = filter->radius;
    const float *centre = line_of(frames[radius], at);
    Real own[LINE_REALS], transient[LINE_REALS];
    UNROLL
    for (int i = 0; i < LINE_REALS; i++) {
        own[i] = real_load(centre + i * REAL_LANES) * filter->tap[0][channel];
        transient[i] = real_load(centre + i * REAL_LANES) * filter->tap[0][CVVDP_TRANSIENT];
    }
    for (int j = 1; j <= radius; j++) {
        const float *later = line_of(frames[radius - j], at),
                    *earlier = line_of(frames[radius + j], at);
        UNROLL
        for (int i = 0; i < LINE_REALS; i++) {
            const Real pair =
                real_load(later + i * REAL_LANES) + real_load(earlier + i * REAL_LANES);
            own[i] += pair * filter->tap[j][channel];
            transient[i] += pair * filter->tap[j][CVVDP_TRANSIENT];
        }
    }
    UNROLL
    for (int i = 0; i < LINE_REALS; i++) {
        real_store(own_row + i * REAL_LANES, own[i]);
        if (channel == 0)
            real_store(transient_row + i * REAL_LANES, transient[i]);
    }
}

static void filter_time(const ChannelRows *to, const void *const *frames, size_t row, size_t plane,
                        const CvvdpTimeFilter *filter, int span)
{
    UNROLL
    for (int c = 0; c < CVVDP_TRANSIENT; c++)
        for (int x = 0; x < span; x += MAX_REAL_LANES)
            filter_line(to->at[c] + x, to->at[CVVDP_TRANSIENT] + x, frames, row + c * plane + x,
                        filter, c);
}

static void reduce_down(float *to, const float *const rows[5], int span)
{
    const float *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];
    for (int x = 0; x < span; x += REAL_LANES)
        real_store(to + x, cvvdp_reduce(real_load(a + x), real_load(b + x), real_load(c + x),
                                        real_load(d + x), real_load(e + x)));
}

static void reduce_across(float *to, const float *row, int span)
{
    for (int x = 0; x < span; x += REAL_LANES, row += 2 * REAL_LANES)
        real_store(to + x,
                   cvvdp_reduce(real_load_alternate(row - 2, false),
                                real_load_alternate(row - 2, true), real_load_alternate(row, false),
                                real_load_alternate(row, true),
                                real_load_alternate(row + 2, false)));
}

static void expand_down(float *to, const float *const rows[3], bool odd, int span)
{
    const float *before = rows[0], *centre = rows[1], *after = rows[2];
    for (int x = 0; x < span; x += REAL_LANES)
        real_store(to + x, cvvdp_expand(odd, real_load(before + x), real_load(centre + x),
                                        real_load(after + x)));
}

static void expand_across(float *to, const float *row, int span)
{
    for (int x = 0; x < span; x += REAL_LANES) {
        const Real centre = real_load(row + x), after = real_load(row + x + 1);
        real_store_interleaved(to + 2 * x, cvvdp_expand_even(real_load(row + x - 1), centre, after),
                               cvvdp_expand_odd(centre, after));
    }
}

static void exp2_row(float *row, int span)
{
    for (int x = 0; x < span; x += REAL_LANES)
        real_store(row + x, cvvdp_exp2(real_load(row + x)));
}

/* The log2 of each channel's sensitivity. The backgrounds of neighbouring pixels nearly always lie
 * within one vector of table entries, so a permutation can replace the gather. */
ALWAYS_INLINE Channels look_up(const CvvdpSensitivity *table, Real position)
{
    const TablePlace place = cvvdp_table_place(position);
    int32_t index[REAL_LANES];
    memcpy(index, &place.index, sizeof(index));
    const int first =
        iclip(index[REAL_LANES / 2] - REAL_LANES / 2, 0, CVVDP_LUMINANCES - REAL_LANES);
    const Whole lanes = place.index - first;

    Channels value, rise;
    if (LIKELY(!whole_any(lanes & -REAL_LANES))) {
        UNROLL
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            value.at[c] = real_pick(real_load(table->value[c] + first), lanes);
            rise.at[c] = real_pick(real_load(table->rise[c] + first), lanes);
        }
    } else {
        UNROLL
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            value.at[c] = real_gather(table->value[c], place.index);
            rise.at[c] = real_gather(table->rise[c], place.index);
        }
    }
    UNROLL
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        value.at[c] = cvvdp_log_sensitivity(value.at[c], rise.at[c], place.fraction);
    return value;
}

static void sense(const ChannelRows *to, const float *luminance, const CvvdpSensitivity *table,
                  int span)
{
    const ChannelRows rows = *to;
    for (int x = 0; x < span; x += REAL_LANES)
        real_store(rows.at[0] + x,
                   cvvdp_table_position(cvvdp_background(real_load(luminance + x))));
    for (int x = 0; x < span; x += REAL_LANES) {
        const Channels logarithms = look_up(table, real_load(rows.at[0] + x));
        UNROLL
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            real_store(rows.at[c] + x, logarithms.at[c]);
    }
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        exp2_row(rows.at[c], span);
}

static void compare(const ChannelRows *mutual, const ChannelRows *difference,
                    const ChannelRows samples[2], const ChannelRows expanded[2], int span)
{
    for (int x = 0; x < span; x += REAL_LANES) {
        Channels contrast[2];
        UNROLL
        for (int side = 0; side < 2; side++) {
            const Real inverse = 1.0f / cvvdp_background(real_load(expanded[side].at[0] + x));
            UNROLL
            for (int c = 0; c < CVVDP_CHANNELS; c++)
                contrast[side].at[c] = cvvdp_contrast(real_load(samples[side].at[c] + x),
                                                      real_load(expanded[side].at[c] + x), inverse);
        }
        UNROLL
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            const Real ref = contrast[SIDE_REF].at[c], dis = contrast[SIDE_DIS].at[c];
            const Real sensitivity = real_load(mutual->at[c] + x);
            real_store(mutual->at[c] + x, cvvdp_mutual(ref, dis, sensitivity));
            real_store(difference->at[c] + x, cvvdp_difference(ref, dis, sensitivity));
        }
    }
}

static void blur_down(float *const to[CVVDP_BATCH], const float *const rows[CVVDP_BATCH_READS],
                      const CvvdpBlur *blur, int span)
{
    const CvvdpBlur taps = *blur;
    for (int x = 0; x < span; x += REAL_LANES) {
        Real line[CVVDP_BATCH_READS];
        UNROLL
        for (int i = 0; i < CVVDP_BATCH_READS; i++)
            line[i] = real_load(rows[i] + x);
        UNROLL
        for (int i = 0; i < CVVDP_BATCH; i++)
            real_store(to[i] + x, cvvdp_blur(taps, line + i));
    }
}

static void mask(float *row, float *spare, const CvvdpBlur *blur, int channel, int span)
{
    const CvvdpBlur taps = *blur;
    for (int x = 0; x < span; x += REAL_LANES) {
        Real line[CVVDP_BLUR_TAPS];
        UNROLL
        for (int i = 0; i < CVVDP_BLUR_TAPS; i++)
            line[i] = real_load(row + x + i - CVVDP_BLUR_RADIUS);
        real_store(spare + x, cvvdp_blur(taps, line));
    }
    const float exponent = cvvdp_masker_exponent(channel);
    for (int x = 0; x < span; x += REAL_LANES)
        real_store(row + x, cvvdp_log_masker(real_load(spare + x), exponent));
    exp2_row(row, span);
}

static void respond(float *row, int span)
{
    for (int x = 0; x < span; x += REAL_LANES)
        real_store(row + x, cvvdp_log_response(real_load(row + x)));
    for (int x = 0; x < span; x += REAL_LANES)
        real_store(row + x, cvvdp_response(real_load(row + x)));
}

ALWAYS_INLINE Channels load_channels(const ChannelRows *rows, int x)
{
    Channels channels;
    UNROLL
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        channels.at[c] = real_load(rows->at[c] + x);
    return channels;
}

ALWAYS_INLINE uint64_t add_lanes(Whole n)
{
    Tally tally = {0};
    tally_add(&tally, n);
    return (uint64_t)tally_total(tally);
}

static void pool(CvvdpSums *sums, float *map, const ChannelRows *responses,
                 const ChannelRows *maskers, int span)
{
    for (int x = 0; x < span;) {
        Digits run[CVVDP_CHANNELS] = {0};
        for (const int end = imin(x + CVVDP_MAX_SUMMED * REAL_LANES, span); x < end;
             x += REAL_LANES) {
            const Channels visible =
                cvvdp_visible(load_channels(responses, x), load_channels(maskers, x));
            UNROLL
            for (int c = 0; c < CVVDP_CHANNELS; c++) {
                const Digits square = cvvdp_square(visible.at[c]);
                run[c].high += square.high;
                run[c].low += square.low;
            }
            if (map)
                real_store(map + x, cvvdp_map_term(visible));
        }
        UNROLL
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            sums->high[c] += add_lanes(run[c].high);
            sums->low[c] += add_lanes(run[c].low);
        }
    }
}

void TIERED(fv_cvvdp_init)(CvvdpDsp *dsp)
{
    *dsp = (CvvdpDsp){filter_time, reduce_down, reduce_across, expand_down, expand_across, sense,
                      compare,     blur_down,   mask,          respond,     pool};
}
