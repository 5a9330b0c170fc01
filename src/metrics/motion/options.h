/* The options that the integer and the floating-point motion share, and their arithmetic. */
#ifndef FV_METRICS_MOTION_OPTIONS_H
#define FV_METRICS_MOTION_OPTIONS_H

#include <math.h>

#include "metrics/motion/motion.h"

typedef struct MotionOptions {
    bool debug, add_uv, force_zero;
    double blend_factor, blend_offset, fps_weight, max_val;
    bool five_frame_window, moving_average; /* integer only */
    bool add_scale1;                        /* floating-point only, like the next */
    int filter_size;
} MotionOptions;

/* clang-format off */
#define MOTION_OPTION_ADD_UV                                                                       \
    {OPTION(MotionOptions, "motion_add_uv", add_uv), .suffix = "mau",                              \
     .help = "Add the motion of Cb and Cr"}
#define MOTION_OPTIONS_BLEND                                                                       \
    {OPTION(MotionOptions, "motion_blend_factor", blend_factor), .suffix = "mbf", .initial = 1,    \
     .max = 1, .help = "Slope of motion3 above the blend offset"},                                 \
    {OPTION(MotionOptions, "motion_blend_offset", blend_offset), .suffix = "mbo", .initial = 40,   \
     .max = 1000, .help = "Motion at which blending starts"}
#define MOTION_OPTIONS_SCALING                                                                     \
    {OPTION(MotionOptions, "motion_force_zero", force_zero), .suffix = "force_0",                  \
     .help = "Report no motion, as for a still picture"},                                          \
    {OPTION(MotionOptions, "motion_fps_weight", fps_weight), .suffix = "mfw", .initial = 1,        \
     .max = 5, .help = "Factor on the motion, for other frame rates"},                             \
    {OPTION(MotionOptions, "motion_max_val", max_val), .suffix = "mmxv", .initial = 10000,         \
     .max = 10000, .help = "Upper limit of every output"}
/* clang-format on */

static inline double motion_cap(const MotionOptions *options, double motion)
{
    return fmin(motion, options->max_val);
}

/* From motion2 to motion3. */
static inline double motion_blend(const MotionOptions *options, double motion)
{
    const double factor = options->blend_factor;
    return motion_cap(options,
                      motion * factor + (1 - factor) * fmin(options->blend_offset, motion));
}

static inline int motion_planes(const MotionOptions *options)
{
    if (options->force_zero)
        return 0;
    return options->add_uv ? 3 : 1;
}

bool fv_motion_reads_chroma(const void *options);
/* The most planes that a variant reads, or a negative status if the format lacks them. */
int fv_motion_count_planes(const Pass *pass, FoveaError *error);

#endif
