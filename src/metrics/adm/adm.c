/* ADM in fixed point: detail loss (adm2), additive impairment (aim) and their blend (adm3). This
 * file has the options and turns totals into scores. See Li, Zhang, Ma and Ngan, IEEE Transactions
 * on Multimedia 13(5), 2011.
 *
 * Both pictures go through four scales of a wavelet transform. The distorted picture's detail is
 * then split ("decoupled") into a restored part, which the reference has too, and an additive part,
 * which it lacks. Each part is weighted by contrast sensitivity, reduced by a mask made from the
 * other part, and pooled as a sum of cubes. */
#include "metrics/adm/adm.h"

#include <math.h>

#include "metrics/adm/csf.h"
#include "metrics/adm/options.h"

enum { CSF_WATSON, CSF_BARTEN, CSF_FIRST_BLEND };
enum { DEFAULT_VIEWING = 3 * 1080 }; /* distance times display height */

static const Option options[] = {
    ADM_OPTION_DIAGONAL,
    {OPTION(AdmOptions, "adm_csf_mode", csf_mode), .suffix = "csf", .max = 3,
     .help = "Contrast sensitivity: 0 Watson, 1 Barten, 2 and 3 tabulated blends"},
    ADM_OPTIONS_WEIGHTS,
    ADM_OPTIONS_FLOORS_AND_DISTANCE,
    {OPTION(AdmOptions, "adm_ref_display_height", display_height), .suffix = "rdh", .initial = 1080,
     .min = 1, .max = 4320, .help = "Display height in pixels"},
    {OPTION(AdmOptions, "adm_skip_aim", skip_aim),
     .help = "Take aim as 0, which also changes adm3"},
    ADM_OPTIONS_SKIP_AND_DEBUG,
    {0},
};

static const Output outputs[] = {
    {"integer_adm2", "VMAF_integer_feature_adm2_score", .help = "Detail kept; 1 is all of it"},
    {"integer_aim", "VMAF_integer_feature_aim_score", .rank = LOWER_IS_BETTER,
     .help = "Impairment added; 0 is none"},
    {"integer_adm3", "VMAF_integer_feature_adm3_score", .help = "Blend of adm2 and 1 - aim"},
    {"integer_adm_scale0", .help = "Detail kept at scale 0, the finest"},
    {"integer_adm_scale1", .help = "Detail kept at scale 1"},
    {"integer_adm_scale2", .help = "Detail kept at scale 2"},
    {"integer_adm_scale3", .help = "Detail kept at scale 3"},
    {"integer_adm", .needs = "debug", .help = "The same as adm2"},
    {"integer_adm_num", .needs = "debug", .help = "Numerator of adm2"},
    {"integer_adm_den", .needs = "debug", .help = "Denominator of adm2"},
    {"integer_adm_num_scale0", .needs = "debug", .help = "Numerator at scale 0"},
    {"integer_adm_den_scale0", .needs = "debug", .help = "Denominator at scale 0"},
    {"integer_adm_num_scale1", .needs = "debug", .help = "Numerator at scale 1"},
    {"integer_adm_den_scale1", .needs = "debug", .help = "Denominator at scale 1"},
    {"integer_adm_num_scale2", .needs = "debug", .help = "Numerator at scale 2"},
    {"integer_adm_den_scale2", .needs = "debug", .help = "Denominator at scale 2"},
    {"integer_adm_num_scale3", .needs = "debug", .help = "Numerator at scale 3"},
    {"integer_adm_den_scale3", .needs = "debug", .help = "Denominator at scale 3"},
    {0},
};

static float sensitivity(const AdmOptions *o, int scale, int band)
{
    const Viewing viewing = {o->view_distance, o->display_height};
    const bool diagonal = band == BAND_D;
    if (o->csf_mode == CSF_WATSON)
        return fv_csf_watson(viewing, scale, diagonal);
    if (o->csf_mode == CSF_BARTEN)
        return fv_csf_barten(viewing, scale, diagonal ? o->csf_diag_scale : o->csf_scale);
    return fv_csf_blend(o->csf_mode - CSF_FIRST_BLEND, viewing, scale, diagonal);
}

/* The sensitivity in fixed point, which may be too large for its 16 or 32 bits. */
static double fixed_weight(const AdmOptions *o, int scale, int band)
{
    /* libvmaf has these two as constants, slightly off the formula's 36451 and 49414. */
    if (scale == 0 && o->csf_mode == CSF_WATSON &&
        fabs(o->view_distance * o->display_height - DEFAULT_VIEWING) < 1e-8)
        return band == BAND_D ? 49417 : 36453;
    int fraction_bits = 32;
    if (scale == 0)
        fraction_bits = band == BAND_D ? 23 : 21;
    return floor(ldexp((double)sensitivity(o, scale, band), fraction_bits));
}

static FoveaStatus check(const void *values, FoveaError *error)
{
    const AdmOptions *o = values;
    if (o->view_distance * o->display_height < DEFAULT_VIEWING)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "adm_norm_view_dist times adm_ref_display_height must be at least %d",
                       DEFAULT_VIEWING);
    if (sensitivity(o, 0, BAND_H) < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "adm_csf_mode %d needs adm_ref_display_height and adm_norm_view_dist to be "
                       "720 and 5, 1080 and 3 or 5, or 2160 and 1.5, 3 or 5",
                       o->csf_mode);
    for (int s = 0; s < ADM_SCALES; s++)
        for (int band = 0; band < ADM_BANDS; band++)
            if (fixed_weight(o, s, band) > (s ? UINT32_MAX : UINT16_MAX))
                return fv_fail(error, FOVEA_ERR_ARGUMENT,
                               "the weight of scale %d is too large for fixed point; lower %s", s,
                               band == BAND_D ? "adm_csf_diag_scale" : "adm_csf_scale");
    return FOVEA_OK;
}

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    fv_adm_init_scalar(dsp, format->depth);
    INIT_X86_AND_NEON(cpu_flags, fv_adm_init, dsp, format->depth);
}

AdmGain fv_adm_gain(double gain)
{
    const uint64_t fixed = (uint64_t)ldexp(gain, 52);
    const uint32_t whole = gain == floor(gain) ? (uint32_t)gain : 0;
    return (AdmGain){whole, whole ? INT32_MAX / whole : 0, (uint32_t)fixed, fixed >> 32};
}

static int ceil_log2(int n)
{
    return n > 1 ? 32 - clz32(n - 1) : 0;
}

static void init_scale(AdmScale *scale, const FoveaFormat *format, int s)
{
    scale->x = adm_axis(format->width, s);
    scale->y = adm_axis(format->height, s);
    const int column_shifts[ADM_SCALES] = {format->depth, 0, 16, 16};
    const int row_shifts[ADM_SCALES] = {16, 15, 16, 15};
    scale->centre = s ? 0 : 1 << (format->depth - 1);
    scale->column_shift = column_shifts[s];
    scale->row_shift = row_shifts[s];

    /* As in libvmaf, the shifts for the reference's sums follow from the size of the pooled window,
     * and those for the masked sums from the size of the whole band. */
    const int width = span_length(scale->x.window), height = span_length(scale->y.window);
    const int shift = s == 2 ? 30 : 31;
    if (s == 0)
        scale->reference = (CubeRule){.row_shift = imax(ceil_log2(width * height) - 20, 0)};
    else
        scale->reference = (CubeRule){1u << shift, shift, ceil_log2(width), ceil_log2(height)};
    for (int band = 0; band < ADM_BANDS; band++) {
        const int square_shift = s || band == BAND_D ? 30 : 29;
        int spare_bits = 0;
        if (s == 0)
            spare_bits = band == BAND_D ? 3 : 4;
        scale->masked[band] =
            (CubeRule){1u << (square_shift - 1), square_shift,
                       ceil_log2(scale->x.size) - spare_bits, ceil_log2(scale->y.size)};
    }
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    (void)error;
    AdmState *state = pass->state;
    for (int s = 0; s < ADM_SCALES; s++) {
        AdmScale *scale = &state->scale[s];
        init_scale(scale, &pass->format, s);
        for (int v = 0; v < pass->variants; v++) {
            const AdmOptions *o = pass->options[v];
            if (s == 0 && o->skip_scale0)
                continue;
            AdmVariant *variant = &scale->variant[v];
            variant->parts = o->skip_aim ? 1 : ADM_PARTS;
            variant->gain = fv_adm_gain(o->gain_limit);
            for (int band = 0; band < ADM_BANDS; band++) {
                state->sensitivity[v][s][band] = sensitivity(o, s, band);
                variant->weight[band] = (uint32_t)fixed_weight(o, s, band);
            }
            scale->pooled = true;
            /* Alignment matters where restored detail may be amplified. With a gain limit of 1 it
             * still matters at the deeper scales, where rounding can make the restored detail
             * exceed the distorted. */
            scale->needs_alignment |= s > 0 || o->gain_limit > 1;
        }
    }
    pass->totals_size = sizeof(uint64_t) * ADM_SCALES * adm_sum_count(pass->variants);
    pass->scratch_size = fv_adm_scratch_size(pass);
    return FOVEA_OK;
}

/* cbrtf() would give other bits than libvmaf, whose exponent is one third rounded to a float. */
static float cube_root(double x)
{
    return powf((float)x, 1.0f / 3);
}

static float masked_norm(const AdmScale *scale, int s, const uint64_t sums[ADM_BANDS], float noise)
{
    static const int fraction_bits[ADM_SCALES][ADM_BANDS] = {
        {52, 52, 57}, {45, 45, 45}, {39, 39, 39}, {36, 36, 36}};
    float norm = 0;
    for (int band = 0; band < ADM_BANDS; band++) {
        const CubeRule rule = scale->masked[band];
        const int64_t sum = (int64_t)sums[band];
        const double rounded = s ? (float)sum : (float)(double)sum;
        const int exponent = rule.cube_shift + rule.row_shift - fraction_bits[s][band];
        norm += cube_root(ldexp(rounded, exponent)) + noise;
    }
    return norm;
}

static float reference_norm(const AdmScale *scale, int s, const uint64_t sums[ADM_BANDS],
                            const float weights[ADM_BANDS], float noise)
{
    static const int fraction_bits[ADM_SCALES] = {18, 32, 27, 23};
    const int exponent =
        scale->reference.cube_shift + scale->reference.row_shift - fraction_bits[s];
    float norm = 0;
    for (int band = 0; band < ADM_BANDS; band++)
        norm +=
            cube_root(ldexp((double)sums[band], exponent) * pow((double)weights[band], 3)) + noise;
    return norm;
}

static void finish_variant(const Pass *pass, int v, int64_t frame, const uint64_t *sums, Sink *sink)
{
    const AdmState *state = pass->state;
    const AdmOptions *o = pass->options[v];
    double kept = 0, added = 0, present = 0;

    for (int s = 0; s < ADM_SCALES; s++, sums += adm_sum_count(pass->variants)) {
        const AdmScale *scale = &state->scale[s];
        double num = 0, den = 1e-10f;
        if (scale->variant[v].parts) {
            const int area = span_length(scale->x.window) * span_length(scale->y.window);
            const float noise = cube_root(area * o->noise_weight);
            num = masked_norm(scale, s, sums + adm_sum_index(v, PART_RESTORED, 0), noise);
            den = reference_norm(scale, s, sums, state->sensitivity[v][s], noise);
            added += masked_norm(scale, s, sums + adm_sum_index(v, PART_ADDITIVE, 0), 0);
        }
        kept += num;
        present += den;
        adm_emit_scale(sink, v, frame, s, num, den);
    }

    const double negligible = 1e-10 * (pass->format.width * pass->format.height) / (1920 * 1080);
    kept = kept < negligible ? 0 : kept;
    present = present < negligible ? 0 : present;
    adm_emit_scores(sink, v, frame, o, kept, present, present == 0 ? 0 : added / present);
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    for (int v = 0; v < pass->variants; v++)
        finish_variant(pass, v, frame, totals, sink);
    return FOVEA_OK;
}

static const char *const test_options[] = {
    "debug=true",
    "adm_csf_mode=2:adm_dlm_weight=0.7:adm_enhn_gain_limit=1:adm_min_val=0.5:adm_noise_weight=0.02",
    "adm_csf_mode=1:adm_csf_scale=0.025:adm_csf_diag_scale=0.006:adm_enhn_gain_limit=3",
    "adm_csf_mode=3:adm_norm_view_dist=5:adm_enhn_gain_limit=1.2",
    "adm_skip_scale0=true:adm_skip_aim=true",
    NULL,
};

const Metric fv_metric_adm = {
    .name = "adm",
    .help = "Detail loss and additive impairment, in fixed point",
    .options = options,
    .outputs = outputs,
    .options_size = sizeof(AdmOptions),
    .dsp_size = sizeof(AdmDsp),
    .state_size = sizeof(AdmState),
    .min_side = ADM_MIN_SIDE,
    .check = check,
    .can_share = always_share, /* no option touches the wavelet or the reference's sums */
    .init_dsp = init_dsp,
    .init = init,
    .measure = fv_adm_measure,
    .measure_encodes = fv_adm_measure_encodes,
    .module = "adm",
    .plan = fv_adm_plan,
    .finish = finish,
    .test_options = test_options,
    .test_width = 150,
    .test_height = 70,
};
