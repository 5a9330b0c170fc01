/* Makes the functions of <math.h> round as they do on Linux, so that scores are the same bits.
 *
 * MinGW's own differ from glibc's in the last bit now and then. glibc and musl both took exp, log
 * and pow from Arm's Optimized Routines, so these are musl's, which tools/windows_libraries builds.
 * As in glibc, some of them fuse products and sums if the processor can. */
#include <math.h>
#include <stdbool.h>

double musl_exp(double x), musl_fused_exp(double x), musl_exp2(double x);
double musl_log(double x), musl_fused_log(double x);
double musl_log2(double x), musl_fused_log2(double x);
double musl_pow(double x, double y), musl_fused_pow(double x, double y);
float musl_powf(float x, float y), musl_fused_powf(float x, float y);

static bool can_fuse(void)
{
    return __builtin_cpu_supports("fma") && __builtin_cpu_supports("avx2");
}

double exp(double x)
{
    return can_fuse() ? musl_fused_exp(x) : musl_exp(x);
}

double exp2(double x)
{
    return musl_exp2(x);
}

double log(double x)
{
    return can_fuse() ? musl_fused_log(x) : musl_log(x);
}

double log2(double x)
{
    return can_fuse() ? musl_fused_log2(x) : musl_log2(x);
}

double pow(double x, double y)
{
    return can_fuse() ? musl_fused_pow(x, y) : musl_pow(x, y);
}

float powf(float x, float y)
{
    return can_fuse() ? musl_fused_powf(x, y) : musl_powf(x, y);
}

/* With x = m 2^e, log10(x) = log(m) log10(2.718...) + e log10(2). m lies on the same side of 1 as
 * x, so that nothing cancels, and log10(2) is split so that its first part times e is exact. */
double log10(double x)
{
    static const double log10_2_high = 0x1.34413509f6p-2, log10_2_low = 0x1.9fef311f12b36p-42;
    if (!(x > 0) || isinf(x))
        return log(x);
    int e;
    double m = frexp(x, &e);
    if (x >= 1) {
        m *= 2;
        e--;
    }
    return e * log10_2_low + M_LOG10E * log(m) + e * log10_2_high;
}
