/* What delta_e_itp and pu21_psnr share. Each encodes the light of every pixel on a perceptual
 * scale, and takes the mean of an error there. */
#ifndef FV_METRICS_HDR_HDR_H
#define FV_METRICS_HDR_HDR_H

#include "metrics/colour.h"
#include "metrics/hdr/geometry.h"

typedef struct HdrOptions {
    ColourSpace colour;
} HdrOptions;

typedef struct HdrState {
    HdrArgs args;
    bool itp; /* else PU21 */
} HdrState;

/* The sums of a FixedError's two parts. */
typedef struct HdrTotals {
    uint64_t coarse, fine;
} HdrTotals;

/* A run of consecutive pixels, by Side and plane. */
typedef struct HdrRun {
    float *rows[2][3];
    int count; /* a multiple of 16 */
} HdrRun;

typedef struct HdrDsp {
    ColourDsp colour;
    /* These take the light if hdr_needs_light(), else the signal, and overwrite it. */
    void (*add_itp)(const HdrArgs *args, const HdrRun *run, HdrTotals *totals);
    void (*add_pu21)(const HdrArgs *args, const HdrRun *run, HdrTotals *totals);
} HdrDsp;

DECLARE_TIERS(fv_hdr_init, HdrDsp *dsp);

extern const Option fv_hdr_options[];

void fv_hdr_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags);
/* The start of `init`. The caller then gives the recipe to fv_colour_args(). */
FoveaStatus fv_hdr_prepare(Pass *pass, ColourRecipe *recipe, FoveaError *error);
void fv_hdr_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_hdr_plan(const Pass *pass, Plan *plan, Buffer totals);
/* The mean error of a pixel. */
double fv_hdr_mean(const Pass *pass, const HdrTotals *totals);

/* The members of a Metric that are the same for both. */
#define HDR_METRIC                                                                                 \
    .options = fv_hdr_options, .options_size = sizeof(HdrOptions), .dsp_size = sizeof(HdrDsp),     \
    .state_size = sizeof(HdrState), .min_side = 1, .for_hdr = true, .reads_colour = true,          \
    .reads_chroma = always_reads_chroma, .init_dsp = fv_hdr_init_dsp, .measure = fv_hdr_measure,   \
    .module = "hdr", .plan = fv_hdr_plan, .test_options = (const char *const[]){"", NULL},         \
    .test_width = 270, .test_height = 18

#endif
