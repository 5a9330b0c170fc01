/* What ColorVideoVDP's host files share.
 *
 * The colour operation turns each picture into three planes of light: luminance, red-green and
 * yellow-violet. Filters over time make four channels of those, and a Laplacian pyramid cuts each
 * channel into frequency bands. In each detail band, the difference of the pictures' contrasts is
 * weighted by contrast sensitivity, masked and summed. The base band, which is the pyramid's small
 * last level, is copied into the totals and scored on the host. */
#ifndef FV_METRICS_CVVDP_CVVDP_H
#define FV_METRICS_CVVDP_CVVDP_H

#include "metrics/colour.h"
#include "metrics/cvvdp/math.h"

enum { CVVDP_MAX_RATE = 240, CVVDP_MAX_RADIUS = CVVDP_MAX_RATE / 8, CVVDP_MAX_LEVELS = 15 };

typedef enum Padding { PADDING_REPLICATE, PADDING_SYMMETRIC } Padding;

/* A negative value means that the display's own figure applies. */
typedef struct CvvdpOptions {
    int display, padding;
    double ppd, peak, black, ambient, fps;
    ColourSpace colour;
} CvvdpOptions;

/* The symmetric filters over time, with taps from the centre outwards. The centre is the frame
 * `radius` before the current one. */
typedef struct CvvdpTimeFilter {
    int radius;
    float tap[CVVDP_MAX_RADIUS + 1][CVVDP_CHANNELS];
} CvvdpTimeFilter;

typedef struct CvvdpLevel {
    int width, height;
    CvvdpSensitivity sensitivity;
    CvvdpBlur blur;
    size_t sums, map; /* where they start in the totals, in bytes */
} CvvdpLevel;

/* The totals start with the base level, laid out as on a device. Then each detail band has its
 * CvvdpSums and, if maps are wanted, a cvvdp_map_term() for each sample. */
typedef struct CvvdpState {
    CvvdpTimeFilter time;
    int base; /* the number of the last level, and so of the detail bands */
    CvvdpLevel levels[CVVDP_MAX_LEVELS];
    /* For `finish` alone: the totals of frame 0, until it is known whether that is a still. */
    void *first_totals;
} CvvdpState;

/* display.c: sets the pass's input and what the log says of it, and gives the pixels per degree. */
extern const char *const fv_cvvdp_display_names[];
FoveaStatus fv_cvvdp_choose_display(Pass *pass, double *ppd, FoveaError *error);

/* vision.c. A rate of 0 stands for a still picture. */
int fv_cvvdp_time_radius(double rate);
void fv_cvvdp_time_filter(CvvdpTimeFilter *filter, double rate);
/* The log10 of a channel's sensitivity, at entry i of the luminances and j of the frequencies. */
double fv_cvvdp_table_entry(int channel, int i, int j);
/* Fills in the levels, except for their places in the totals. */
void fv_cvvdp_build_levels(CvvdpState *state, const FoveaFormat *format, double ppd);

/* pooling.c */
#define CVVDP_STILL_FACTOR 0.577918291091919
double fv_cvvdp_soft_power(double x, double p);
double fv_cvvdp_jod(double distortion);
/* Adds the base band's softened squares to `squares`, by channel, and its terms to `map`.
 * Either may be NULL. */
void fv_cvvdp_base_band(const CvvdpState *state, const void *totals, double *squares, float *map);
double fv_cvvdp_frame_score(const CvvdpState *state, const void *totals, bool still);
double fv_cvvdp_clip_score(const double *frame_scores, int64_t count);

/* map.c: a value for each pixel, from malloc(); NULL if memory runs out. */
float *fv_cvvdp_map(const CvvdpState *state, const void *totals, bool still);

/* This many rows are blurred together, so that each is loaded three times and not thirteen. */
enum { CVVDP_BATCH = 6, CVVDP_BATCH_READS = CVVDP_BATCH + 2 * CVVDP_BLUR_RADIUS };

/* A row of each channel. */
typedef struct ChannelRows {
    float *at[CVVDP_CHANNELS];
} ChannelRows;

/* The row functions. A row has `span` floats, a multiple of every tier's vector length. Functions
 * that filter along a row also read the margins beside it. */
typedef struct CvvdpDsp {
    /* `frames` are by age, and `row` and `plane` are offsets in them. */
    void (*filter_time)(const ChannelRows *to, const void *const *frames, size_t row, size_t plane,
                        const CvvdpTimeFilter *filter, int span);
    void (*reduce_down)(float *to, const float *const rows[5], int span);
    void (*reduce_across)(float *to, const float *row, int span);
    void (*expand_down)(float *to, const float *const rows[3], bool odd, int span);
    /* Here `span` is that of `row`, and `to` gets twice as many. */
    void (*expand_across)(float *to, const float *row, int span);
    /* Looks up each channel's contrast sensitivity at the background luminance. */
    void (*sense)(const ChannelRows *to, const float *luminance, const CvvdpSensitivity *table,
                  int span);
    /* Computes cvvdp_mutual() and cvvdp_difference(). On entry, `mutual` holds the sensitivities.
     * `samples` and `expanded` are indexed by Side. */
    void (*compare)(const ChannelRows *mutual, const ChannelRows *difference,
                    const ChannelRows samples[2], const ChannelRows expanded[2], int span);
    void (*blur_down)(float *const to[CVVDP_BATCH], const float *const rows[CVVDP_BATCH_READS],
                      const CvvdpBlur *blur, int span);
    /* Blurs `row` horizontally and turns it into maskers, in place. `spare` is working memory. */
    void (*mask)(float *row, float *spare, const CvvdpBlur *blur, int channel, int span);
    /* In place, from differences to responses. */
    void (*respond)(float *row, int span);
    /* `map` may be NULL. */
    void (*pool)(CvvdpSums *sums, float *map, const ChannelRows *responses,
                 const ChannelRows *maskers, int span);
} CvvdpDsp;

DECLARE_TIERS(fv_cvvdp_init, CvvdpDsp *dsp);

size_t fv_cvvdp_scratch_size(const CvvdpState *state);
void fv_cvvdp_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_cvvdp_plan(const Pass *pass, Plan *plan, Buffer totals);

static inline size_t level_area(const CvvdpLevel *level)
{
    return (size_t)level->width * (size_t)level->height;
}

/* Of both sides and all channels, in bytes. */
static inline size_t level_size(const CvvdpLevel *level)
{
    return level_area(level) * 2 * CVVDP_CHANNELS * sizeof(float);
}

#endif
