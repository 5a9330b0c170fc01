/* The probe: a kernel that applies every primitive of the dialect to the operands it is given. */
#ifndef FV_DEVICE_PROBE_H
#define FV_DEVICE_PROBE_H

#include "kernel/dialect.h"

enum { PROBE_GROUP = 128 };

typedef enum ProbeOperation {
    PROBE_DIVIDE,
    PROBE_SQRT,
    PROBE_MULTIPLY_ADD,
    PROBE_FLOOR, /* the last that takes floats */
    PROBE_FROM_INT32,
    PROBE_FROM_UINT32,
    PROBE_FROM_INT64,
    PROBE_FROM_UINT64,
    PROBE_RECIPROCAL,
    PROBE_COUNT_BITS,
    PROBE_MULHI,
    PROBE_DOT2_S16,
    PROBE_DOT2_U8_LO,
    PROBE_DOT2_U8_HI,
    PROBE_DOT2_S8_LO,
    PROBE_DOT2_S8_HI,
    PROBE_DOT4,
    PROBE_BYTE_PERM,
    PROBE_OPERATIONS,
} ProbeOperation;

/* Bit patterns; as floats, they are finite and `b` is not zero. */
typedef struct ProbeOperands {
    uint32_t a, b, c;
} ProbeOperands;

typedef struct ProbeArgs {
    int count; /* of operands: a multiple of PROBE_GROUP. Results are `count` for each operation */
} ProbeArgs;

/* Over all operands. Sums wrap. */
typedef struct ProbeTotals {
    uint64_t sum64;      /* of a:b, by group_add64 and atomic_add_global64 */
    uint32_t sum32;      /* of a, by group_add32 and atomic_add_global */
    uint32_t largest;    /* b, by the atomic maxima */
    uint32_t bits;       /* 1 << c % 24, by atomic_or_global */
    uint32_t tickets;    /* the old values that atomic_add_local returned */
    uint32_t neighbours; /* a times the b of the item at the group's other end */
    uint32_t rare;       /* how often c % 16 == 0, counted behind subgroup_any */
} ProbeTotals;

INLINE uint64_t probe_join(ProbeOperands in)
{
    return (uint64_t)in.a << 32 | in.b;
}

/* Whether the estimate keeps its promise, for a value from 1 to 2. */
INLINE uint32_t probe_reciprocal(uint32_t bits)
{
    const float x = bits_float(0x3f800000u | (bits & 0x7fffffu));
    return iabs((int)float_bits(f32_rcp_estimate(x)) - (int)float_bits(1.0f / x)) <= 2;
}

INLINE uint32_t probe_apply(int operation, ProbeOperands in)
{
    const float x = bits_float(in.a), y = bits_float(in.b), z = bits_float(in.c);
    switch (operation) {
    case PROBE_DIVIDE:
        return float_bits(x / y);
    case PROBE_SQRT:
        return float_bits(f32_sqrt(f32_abs(x)));
    case PROBE_MULTIPLY_ADD:
        return float_bits(x * y + z);
    case PROBE_FLOOR:
        return float_bits(f32_floor(x));
    case PROBE_FROM_INT32:
        return float_bits((float)(int32_t)in.a);
    case PROBE_FROM_UINT32:
        return float_bits((float)in.a);
    case PROBE_FROM_INT64:
        return float_bits((float)(int64_t)probe_join(in));
    case PROBE_FROM_UINT64:
        return float_bits((float)probe_join(in));
    case PROBE_RECIPROCAL:
        return probe_reciprocal(in.a);
    case PROBE_COUNT_BITS:
        return clz32(in.a >> in.c % 32 | 1) | clz64(probe_join(in) >> in.c % 64 | 1) << 8 |
               popcount32(in.b) << 16;
    case PROBE_MULHI:
        return mulhi32(in.a, in.b);
    case PROBE_DOT2_S16:
        return dot2_s16(in.a, in.b, (int32_t)in.c);
    case PROBE_DOT2_U8_LO:
        return dot2_u16_u8_lo(in.a, in.b, in.c);
    case PROBE_DOT2_U8_HI:
        return dot2_u16_u8_hi(in.a, in.b, in.c);
    case PROBE_DOT2_S8_LO:
        return dot2_s16_s8_lo(in.a, in.b, (int32_t)in.c);
    case PROBE_DOT2_S8_HI:
        return dot2_s16_s8_hi(in.a, in.b, (int32_t)in.c);
    case PROBE_DOT4:
        return dot4_u8(in.a, in.b, in.c);
    default:
        return byte_perm(in.a, in.b, in.c & 0x7777u);
    }
}

#endif
