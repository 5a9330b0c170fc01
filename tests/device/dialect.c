/* Every primitive of the dialect, on a device, against arithmetic that shares no code with it. */
#include <float.h>
#include <math.h>

#include "device/internal.h"
#include "kernel/dialect.h"
#include "kernel/portable_dot.h"
#include "named_device.h"

#include "device/probe.h"

enum { OPERANDS = 64 * PROBE_GROUP };

static const uint32_t extremes[] = {
    0,          1,          0x00007fff, 0x00008000, 0x007fffff, 0x00800000, 0x01000001, 0x3f800000,
    0x7f7f7f7f, 0x7f7fffff, 0x7fff7fff, 0x80000000, 0x80008000, 0x80808080, 0xffff0000, 0xffffffff,
};

/* Field `index` of a word that is cut into fields of `bits` bits. */
static int64_t field(uint64_t word, int bits, int index, bool is_signed)
{
    const int64_t range = INT64_C(1) << bits, value = (int64_t)((word >> bits * index) % range);
    return is_signed && value >= range / 2 ? value - range : value;
}

static uint32_t dot(ProbeOperands in, int a_bits, int b_bits, int b_first, bool is_signed)
{
    int64_t sum = in.c;
    for (int i = 0; i < 32 / a_bits; i++)
        sum += field(in.a, a_bits, i, is_signed) * field(in.b, b_bits, b_first + i, is_signed);
    return (uint32_t)sum;
}

static uint32_t bit_counts(ProbeOperands in)
{
    uint32_t zeros32 = 32, zeros64 = 64, ones = 0;
    for (uint32_t x = in.a >> in.c % 32 | 1; x; x /= 2)
        zeros32--;
    for (uint64_t x = probe_join(in) >> in.c % 64 | 1; x; x /= 2)
        zeros64--;
    for (uint32_t x = in.b; x; x /= 2)
        ones += x % 2;
    return zeros32 | zeros64 << 8 | ones << 16;
}

static uint32_t permuted(ProbeOperands in)
{
    uint32_t result = 0;
    for (int i = 0; i < 4; i++)
        result |= (uint32_t)field((uint64_t)in.b << 32 | in.a, 8, in.c >> 4 * i & 7, false)
                  << 8 * i;
    return result;
}

/* A double has enough bits that rounding twice changes no product, quotient or root of floats. */
static uint32_t expected(ProbeOperation operation, ProbeOperands in)
{
    const double x = bits_float(in.a), y = bits_float(in.b), z = bits_float(in.c);
    const uint32_t results[PROBE_OPERATIONS] = {
        [PROBE_DIVIDE] = float_bits((float)(x / y)),
        [PROBE_SQRT] = float_bits((float)sqrt(fabs(x))),
        [PROBE_MULTIPLY_ADD] = float_bits((float)((float)(x * y) + z)),
        [PROBE_FLOOR] = float_bits((float)floor(x)),
        [PROBE_FROM_INT32] = float_bits((float)(double)field(in.a, 32, 0, true)),
        [PROBE_FROM_UINT32] = float_bits((float)(double)in.a),
        [PROBE_FROM_INT64] = float_bits((float)(int64_t)probe_join(in)),
        [PROBE_FROM_UINT64] = float_bits((float)probe_join(in)),
        [PROBE_RECIPROCAL] = 1,
        [PROBE_COUNT_BITS] = bit_counts(in),
        [PROBE_MULHI] = (uint32_t)field((uint64_t)in.a * in.b, 32, 1, false),
        [PROBE_DOT2_S16] = dot(in, 16, 16, 0, true),
        [PROBE_DOT2_U8_LO] = dot(in, 16, 8, 0, false),
        [PROBE_DOT2_U8_HI] = dot(in, 16, 8, 2, false),
        [PROBE_DOT2_S8_LO] = dot(in, 16, 8, 0, true),
        [PROBE_DOT2_S8_HI] = dot(in, 16, 8, 2, true),
        [PROBE_DOT4] = dot(in, 8, 8, 0, false),
        [PROBE_BYTE_PERM] = permuted(in),
    };
    return results[operation];
}

static bool is_tiny(double value)
{
    return value != 0 && fabs(value) < FLT_MIN;
}

/* Whether an operation on floats takes or makes a denormal. */
static bool meets_denormal(int operation, ProbeOperands in)
{
    const double x = bits_float(in.a), y = bits_float(in.b), z = bits_float(in.c);
    if (operation == PROBE_DIVIDE)
        return is_tiny(x) || is_tiny(y) || is_tiny(x / y);
    if (operation == PROBE_MULTIPLY_ADD)
        return is_tiny(x) || is_tiny(y) || is_tiny(z) || is_tiny(x * y) ||
               is_tiny((double)(float)(x * y) + z);
    return operation <= PROBE_FLOOR && is_tiny(x);
}

static void check_results(const ProbeOperands *operands, const uint32_t *results, bool flushes)
{
    for (int operation = 0; operation < PROBE_OPERATIONS; operation++) {
        for (int i = 0; i < OPERANDS; i++) {
            const ProbeOperands in = operands[i];
            const uint32_t got = results[operation * OPERANDS + i], want = expected(operation, in);
            /* Hardware differs in which NaN it makes. */
            const bool both_nan =
                operation <= PROBE_FLOOR && isnan(bits_float(got)) && isnan(bits_float(want));
            if (got != want && !both_nan && !(flushes && meets_denormal(operation, in)))
                fail_because("operation %d of %08x, %08x, %08x gives %08x, not %08x", operation,
                             in.a, in.b, in.c, got, want);
        }
    }
}

static void check_totals(const ProbeOperands *operands, const ProbeTotals *totals)
{
    ProbeTotals left = *totals;
    uint32_t largest = 0;
    for (int i = 0; i < OPERANDS; i++) {
        const int opposite = i - i % PROBE_GROUP + PROBE_GROUP - 1 - i % PROBE_GROUP;
        left.sum64 -= probe_join(operands[i]);
        left.sum32 -= operands[i].a;
        left.neighbours -= operands[i].a * operands[opposite].b;
        left.rare -= operands[i].c % 16 == 0;
        largest = operands[i].b > largest ? operands[i].b : largest;
    }
    assert_int_equal(left.sum64, 0);
    assert_int_equal(left.sum32, 0);
    assert_int_equal(left.neighbours, 0);
    assert_int_equal(left.rare, 0);
    assert_int_equal(totals->largest, largest);
    assert_int_equal(totals->bits, 0xffffff);
    assert_int_equal(totals->tickets, OPERANDS * (PROBE_GROUP - 1) / 2);
}

static void check_primitives(const char *settings)
{
    static ProbeOperands operands[OPERANDS];
    const int n = COUNT(extremes);
    uint64_t seed = 1;
    for (int i = 0; i < OPERANDS; i++)
        operands[i] =
            i < n * n * n
                ? (ProbeOperands){extremes[i / n / n], extremes[i / n % n], extremes[i % n]}
                : (ProbeOperands){next_random(&seed), next_random(&seed), next_random(&seed)};

    Device *device = open_named_device(settings);
    Plan *plan = fv_plan_create(&(FoveaFormat){16, 16, 8});
    const Buffer totals = fv_plan_begin(plan, "device", sizeof(ProbeTotals), false);
    const Buffer results = fv_plan_begin(plan, "device", 4 * PROBE_OPERATIONS * OPERANDS, false);
    const Buffer table = fv_plan_table(plan, operands, sizeof(operands));
    fv_plan_launch(plan, &(Launch){"probe",
                                   PROBE_GROUP,
                                   OPERANDS / PROBE_GROUP / 2,
                                   2,
                                   &(ProbeArgs){OPERANDS},
                                   sizeof(ProbeArgs),
                                   {table, results, totals}});
    Runner *runner;
    MUST(fv_runner_create, &runner, device, plan, 1);
    /* The second frame shows that the totals were zeroed again. */
    for (int frame = 0; frame < 2; frame++) {
        bool clamped;
        MUST(fv_runner_load, runner, frame, NULL, NULL);
        MUST(fv_runner_launch, runner, frame, false);
        MUST(fv_runner_wait, runner, frame, &clamped);
        check_results(operands, fv_runner_totals(runner, frame, results),
                      fv_device_flushes_denormals(device));
        check_totals(operands, fv_runner_totals(runner, frame, totals));
    }
    fv_runner_destroy(&runner);
    fv_plan_destroy(&plan);
    fv_device_close(&device);
}

TEST(test_primitives_match_the_host)
{
    check_primitives("");
    check_primitives("width=16,shuffle=1");
    check_primitives("width=64,shuffle=2,packed");
}

TEST_MAIN(cmocka_unit_test(test_primitives_match_the_host))
