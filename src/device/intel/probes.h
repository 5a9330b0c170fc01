/* Two computations that cannot do without scratch memory, for the device and for the host. */
#ifndef FV_DEVICE_INTEL_PROBES_H
#define FV_DEVICE_INTEL_PROBES_H

#include "kernel/dialect.h"

enum {
    SCRATCH_GROUP = 64,
    SCRATCH_GROUPS = 64, /* several on each core, in case their scratch areas overlap */
    SCRATCH_ITEMS = SCRATCH_GROUP * SCRATCH_GROUPS,
    SCRATCH_ROUNDS = 8,
    SCRATCH_ARRAY_WORDS = 512,
    SCRATCH_LIVE_WORDS = 64, /* 32 lanes have room for 32 each in 128 registers of 32 bytes */
};

/* They come at run time, so that no compiler can work the results out. */
typedef struct ScratchArgs {
    uint32_t seed;
    int rounds;
} ScratchArgs;

INLINE uint32_t scramble(uint32_t x)
{
    x *= 0x9e3779b1u;
    return x ^ x >> 15;
}

INLINE uint32_t walk_private_array(ScratchArgs args, uint32_t item)
{
    uint32_t words[SCRATCH_ARRAY_WORDS], state = args.seed + item;
    for (int i = 0; i < SCRATCH_ARRAY_WORDS; i++)
        words[i] = state = scramble(state + 1);
    for (int i = 0; i < 8 * args.rounds; i++) {
        const uint32_t at = state % SCRATCH_ARRAY_WORDS;
        words[at] = state = scramble(state + words[at]);
    }
    return state;
}

INLINE uint32_t stir_live_values(ScratchArgs args, uint32_t item)
{
    uint32_t a[SCRATCH_LIVE_WORDS / 2], b[SCRATCH_LIVE_WORDS / 2], state = args.seed + item;
    UNROLL
    for (int i = 0; i < SCRATCH_LIVE_WORDS / 2; i++) {
        a[i] = state + i;
        b[i] = state ^ i;
    }
    for (int round = 0; round < args.rounds; round++) {
        UNROLL
        for (int i = 0; i < SCRATCH_LIVE_WORDS / 2; i++) {
            a[i] += state = scramble(state + b[i]);
            b[i] ^= state += a[i];
        }
    }
    return state;
}

#endif
