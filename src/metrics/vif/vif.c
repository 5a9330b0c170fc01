/* Visual information fidelity in fixed point, at four scales: libvmaf's `vif`. */
#include "metrics/vif/vif.h"
#include "metrics/vif/geometry.h"

STATIC_ASSERT((int)VIF_LIMITS == (int)MAX_VARIANTS, "each variant has a gain limit");

typedef struct VifOptions {
    bool debug;
    double gain_limit;
    bool skip_scale0;
} VifOptions;

static const Option options[] = {
    {OPTION(VifOptions, "debug", debug), .adds_outputs = true,
     .help = "also report numerators, denominators and the ratio over all scales"},
    {OPTION(VifOptions, "vif_enhn_gain_limit", gain_limit), .suffix = "egl", .initial = 100,
     .min = 1, .max = 100, .help = "the largest gain that earns credit; 1 in the NEG models"},
    {OPTION(VifOptions, "vif_skip_scale0", skip_scale0), .suffix = "ssclz",
     .help = "leave out the full-size scale, and report 0 for it"},
    {0},
};

enum { OUT_SCORE, OUT_RATIO = VIF_SCALES, OUT_NUMERATOR, OUT_DENOMINATOR, OUT_SCALE_PARTS };

static const Output outputs[] = {
    {"integer_vif_scale0", "VMAF_integer_feature_vif_scale0_score",
     .help = "the share of the reference's information that is kept, at full size"},
    {"integer_vif_scale1", "VMAF_integer_feature_vif_scale1_score", .help = "the same at 1/2 size"},
    {"integer_vif_scale2", "VMAF_integer_feature_vif_scale2_score", .help = "the same at 1/4 size"},
    {"integer_vif_scale3", "VMAF_integer_feature_vif_scale3_score", .help = "the same at 1/8 size"},
    {"integer_vif", .needs = "debug", .help = "the same over all scales"},
    {"integer_vif_num", .needs = "debug", .help = "the information kept, over all scales"},
    {"integer_vif_den", .needs = "debug", .help = "the reference's information, over all scales"},
    {"integer_vif_num_scale0", .needs = "debug", .help = "the numerator of scale 0"},
    {"integer_vif_den_scale0", .needs = "debug", .help = "the denominator of scale 0"},
    {"integer_vif_num_scale1", .needs = "debug", .help = "the numerator of scale 1"},
    {"integer_vif_den_scale1", .needs = "debug", .help = "the denominator of scale 1"},
    {"integer_vif_num_scale2", .needs = "debug", .help = "the numerator of scale 2"},
    {"integer_vif_den_scale2", .needs = "debug", .help = "the denominator of scale 2"},
    {"integer_vif_num_scale3", .needs = "debug", .help = "the numerator of scale 3"},
    {"integer_vif_den_scale3", .needs = "debug", .help = "the denominator of scale 3"},
    {0},
};

/* A band of a smaller scale is measured as soon as its window is complete, so only a ring of that
 * scale's rows is ever kept: the band, its margin above, and the half band that completed it. */
enum { RING_ROWS = 2 * VIF_BAND_ROWS };
STATIC_ASSERT(VIF_RADIUS(1) <= VIF_BAND_ROWS / 2, "half a band completes a window");

typedef struct Level {
    int width, height;
    int measured; /* rows */
    Plane ref, dis;
    int row_mask; /* wraps a row into the ring */
} Level;

typedef struct Pyramid {
    Level level[VIF_SCALES];
    void *scratch; /* for the band functions */
} Pyramid;

static Pyramid lay_out(const FoveaFormat *format, Arena *arena)
{
    const size_t scalar_size = fv_vif_scalar_scratch(format->width);
    Pyramid pyramid = {
        .level[0] = {format->width, format->height, .row_mask = -1},
        .scratch =
            arena_take(arena, scalar_size > VIF_SIMD_SCRATCH ? scalar_size : VIF_SIMD_SCRATCH),
    };
    for (int scale = 1; scale < VIF_SCALES; scale++) {
        Level *level = &pyramid.level[scale];
        *level =
            (Level){format->width >> scale, format->height >> scale, .row_mask = RING_ROWS - 1};
        /* An odd number of cache lines spreads a column over all cache sets. */
        const size_t stride =
            align_up((level->width + VIF_ROW_SLACK) * sizeof(uint16_t), CACHE_LINE) | CACHE_LINE;
        level->ref = (Plane){arena_take(arena, RING_ROWS * stride), (ptrdiff_t)stride};
        level->dis = (Plane){arena_take(arena, RING_ROWS * stride), (ptrdiff_t)stride};
    }
    return pyramid;
}

/* Measures the next band of a scale. */
static void advance(const Pass *pass, Pyramid *pyramid, int scale, VifSums *sums)
{
    const VifState *state = pass->state;
    const VifDsp *dsp = pass->dsp;
    Level *level = &pyramid->level[scale];
    const int top = level->measured, radius = VIF_RADIUS(scale);
    VifBand band = {
        .width = level->width,
        .rows = imin(VIF_BAND_ROWS, level->height - top),
        .depth = scale ? 16 : pass->format.depth,
        .scored = scale >= state->first_scale,
    };

    for (int i = 0; i < band.rows + band.rows % 2 + 2 * radius; i++) {
        const int y = vif_reflect(top - radius + i, level->height) & level->row_mask;
        band.ref[i] = plane_row(&level->ref, y);
        band.dis[i] = plane_row(&level->dis, y);
    }
    for (int i = 0; scale + 1 < VIF_SCALES && i < band.rows / 2; i++) {
        const Level *next = level + 1;
        const int y = (top / 2 + i) & next->row_mask;
        band.half_ref[i] = (uint16_t *)plane_row(&next->ref, y);
        band.half_dis[i] = (uint16_t *)plane_row(&next->dis, y);
    }
    dsp->band[scale](state, &band, pyramid->scratch, sums);
    level->measured += band.rows;
}

static bool is_ready(const Pyramid *pyramid, int scale)
{
    const Level *level = &pyramid->level[scale];
    const int needed = imin(level->measured + VIF_BAND_ROWS + VIF_RADIUS(scale), level->height);
    return level->measured < level->height && (!scale || level[-1].measured / 2 >= needed);
}

static void measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    Pyramid pyramid = lay_out(&pass->format, &(Arena){scratch});
    pyramid.level[0].ref = frames->ref[0].plane[0];
    pyramid.level[0].dis = frames->dis[0].plane[0];

    /* The smallest scale that can advance goes first, before its rows are overwritten. */
    for (int scale = 0; scale >= 0;) {
        if (is_ready(&pyramid, scale)) {
            advance(pass, &pyramid, scale, &((VifTotals *)totals)->scale[scale]);
            scale = VIF_SCALES - 1;
        } else {
            scale--;
        }
    }
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    for (int variant = 0; variant < pass->variants; variant++) {
        const VifOptions *chosen = pass->options[variant];
        double all_kept = 0, all_present = 0;
        for (int scale = 0; scale < VIF_SCALES; scale++) {
            const VifSums *sums = &((const VifTotals *)totals)->scale[scale];
            float kept = 0, present = -1, score = 0;
            if (scale || !chosen->skip_scale0) {
                const double pixels =
                    (double)(pass->format.width >> scale) * (pass->format.height >> scale);
                const double flat = pixels - (double)sums->textured;
                /* A flat pixel counts as 1, less its variance as a share of the largest, 127.5^2.
                 */
                kept = (float)((double)sums->distorted[variant] / VIF_LOG_ONE +
                               (flat - (double)sums->flat_variance / 16384 / 65025));
                present = (float)((double)sums->reference / VIF_LOG_ONE + flat);
                score = kept / present;
                all_kept += kept;
                all_present += present;
            }
            sink->emit(sink, variant, OUT_SCORE + scale, frame, score);
            sink->emit(sink, variant, OUT_SCALE_PARTS + 2 * scale, frame, kept);
            sink->emit(sink, variant, OUT_SCALE_PARTS + 2 * scale + 1, frame, present);
        }
        sink->emit(sink, variant, OUT_RATIO, frame, all_kept / all_present);
        sink->emit(sink, variant, OUT_NUMERATOR, frame, all_kept);
        sink->emit(sink, variant, OUT_DENOMINATOR, frame, all_present);
    }
    return FOVEA_OK;
}

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    fv_vif_init_scalar(dsp, format->depth);
    INIT_X86(cpu_flags, fv_vif_init, dsp, format->depth);
    INIT_ARM(cpu_flags, fv_vif_init, dsp, format->depth);
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    (void)error;
    VifState *state = pass->state;
    fv_vif_init_log(&state->log);
    state->limits = pass->variants;
    state->first_scale = 1;
    for (int variant = 0; variant < pass->variants; variant++) {
        const VifOptions *chosen = pass->options[variant];
        state->squared_limit[variant] = chosen->gain_limit * chosen->gain_limit;
        if (!chosen->skip_scale0)
            state->first_scale = 0;
    }

    Arena arena = {0};
    lay_out(&pass->format, &arena);
    pass->scratch_size = arena.used;
    pass->totals_size = sizeof(VifTotals);
    return FOVEA_OK;
}

const Metric fv_metric_vif = {
    .name = "vif",
    .help = "Visual information fidelity at four scales, in fixed point",
    .options = options,
    .outputs = outputs,
    .options_size = sizeof(VifOptions),
    .dsp_size = sizeof(VifDsp),
    .state_size = sizeof(VifState),
    .min_side = 1 << (VIF_SCALES - 1),
    .device_min_side = VIF_DEVICE_MIN_SIDE,
    .can_share = always_share,
    .init_dsp = init_dsp,
    .init = init,
    .measure = measure,
    .module = "vif",
    .plan = fv_vif_plan,
    .finish = finish,
    .samples = (const char *const[]){"debug=true", "vif_enhn_gain_limit=1",
                                     "vif_enhn_gain_limit=1.2:vif_skip_scale0=true", NULL},
    .sample_width = 200,
    .sample_height = 54,
};
