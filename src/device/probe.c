/* Compares a device's arithmetic with the host's, before any score depends on it.
 *
 * A device that only takes denormal floats for zero is still used, since few totals depend on
 * them. Any other difference refuses it. */
#include <math.h>
#include <string.h>

#include "device/internal.h"
#include "kernel/dialect.h"
#include "kernel/portable_dot.h"

#include "device/probe.h"

enum { OPERANDS = 4 * PROBE_GROUP };

typedef struct Probe {
    ProbeTotals totals;
    ProbeOperands operands[OPERANDS];
    uint32_t results[PROBE_OPERATIONS][OPERANDS];
} Probe;

static const char *operation_name(int operation)
{
    switch (operation) {
    case PROBE_DIVIDE:
        return "division";
    case PROBE_SQRT:
        return "square root";
    case PROBE_MULTIPLY_ADD:
        return "unfused multiplication and addition";
    case PROBE_FLOOR:
        return "rounding down";
    case PROBE_FROM_INT32:
    case PROBE_FROM_UINT32:
    case PROBE_FROM_INT64:
    case PROBE_FROM_UINT64:
        return "conversion to float";
    case PROBE_RECIPROCAL:
        return "reciprocal estimate";
    default:
        return "integer arithmetic";
    }
}

/* A float with a random sign and fraction, and one of `span` exponent fields from `least` on. */
static uint32_t random_float(uint64_t *state, uint32_t least, uint32_t span)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    const uint32_t bits = (uint32_t)(*state >> 32);
    return (bits & 0x807fffffu) | (least + (bits >> 23 & 0xff) % span) << 23;
}

/* Every other set of operands is so small that it or its results may be denormal. */
static bool is_tiny(int index)
{
    return index % 2;
}

static void choose_operands(ProbeOperands *operands)
{
    uint64_t state = 1;
    for (int i = 0; i < OPERANDS; i++) {
        const uint32_t least = is_tiny(i) ? 0 : 124, span = is_tiny(i) ? 2 : 12;
        operands[i].a = random_float(&state, least, span);
        operands[i].b = random_float(&state, 124, 8);
        operands[i].c = random_float(&state, least, span);
    }
}

static ProbeTotals expected_totals(const ProbeOperands *operands)
{
    ProbeTotals totals = {0};
    for (int i = 0; i < OPERANDS; i++) {
        const ProbeOperands in = operands[i];
        totals.sum64 += probe_join(in);
        totals.sum32 += in.a;
        totals.largest = umax(totals.largest, in.b);
        totals.bits |= 1u << in.c % 24;
        totals.tickets += i % PROBE_GROUP;
        totals.neighbours += in.a * operands[i ^ (PROBE_GROUP - 1)].b;
        totals.rare += in.c % 16 == 0;
    }
    return totals;
}

static FoveaStatus run(Device *device, Probe *host, Probe *remote, FoveaError *error)
{
    const ProbeArgs args = {OPERANDS};
    Dispatch dispatch = {
        .group_size = PROBE_GROUP,
        .groups_x = OPERANDS / PROBE_GROUP / 2,
        .groups_y = 2,
        .args = &args,
        .args_size = sizeof(args),
        .buffer_count = 3,
        .buffers = {remote->operands, remote->results, &remote->totals},
    };
    const Rows here = {FOVEA_MEMORY_HOST, host}, there = {FOVEA_MEMORY_DEVICE, remote};
    TRY(fv_device_kernel(device, "device", "probe", &dispatch.kernel, error));
    TRY(fv_device_copy(device, there, here, sizeof(Probe), 1, error));
    TRY(fv_device_run(device, &(Command){COMMAND_LAUNCH, dispatch}, error));
    return fv_device_copy(device, here, there, sizeof(Probe), 1, error);
}

/* Whether a wrong result may come from a lost denormal, which leaves it next to zero. The largest
 * such result is the root of a tiny operand. */
static bool may_be_flushed(int operation, int index, uint32_t result)
{
    return operation <= PROBE_FLOOR && is_tiny(index) && fabsf(bits_float(result)) < 0x1p-62f;
}

static FoveaStatus check(Device *device, const Probe *probe, FoveaError *error)
{
    for (int operation = 0; operation < PROBE_OPERATIONS; operation++) {
        for (int i = 0; i < OPERANDS; i++) {
            const ProbeOperands in = probe->operands[i];
            const uint32_t result = probe->results[operation][i];
            const uint32_t expected = probe_apply(operation, in);
            if (result == expected)
                continue;
            if (!may_be_flushed(operation, i, result))
                return fv_fail(error, FOVEA_ERR_DEVICE,
                               "%s differs from the host in %s: %08x, %08x and %08x give %08x, "
                               "not %08x",
                               device->info.name, operation_name(operation), in.a, in.b, in.c,
                               result, expected);
            device->flushes_denormals = true;
        }
    }
    const ProbeTotals expected = expected_totals(probe->operands);
    if (memcmp(&probe->totals, &expected, sizeof(expected)) != 0)
        return fv_fail(error, FOVEA_ERR_DEVICE, "%s gives wrong sums across work-items",
                       device->info.name);
    return FOVEA_OK;
}

FoveaStatus fv_device_probe(Device *device, FoveaError *error)
{
    Probe *host = calloc(1, sizeof(*host));
    if (!host)
        return fv_no_memory(error);
    choose_operands(host->operands);

    void *remote;
    FoveaStatus status =
        fv_device_alloc(device, FOVEA_MEMORY_DEVICE, sizeof(Probe), &remote, error);
    if (status == FOVEA_OK)
        status = run(device, host, remote, error);
    if (status == FOVEA_OK)
        status = check(device, host, error);
    fv_device_free(device, FOVEA_MEMORY_DEVICE, remote);
    free(host);
    return status;
}
