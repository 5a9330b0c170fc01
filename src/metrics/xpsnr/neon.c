/* XPSNR for NEON: the types and helpers with which vector.h makes the row functions. */
#include "kernel/neon.h"

typedef int16x8_t Words;
typedef int32x4_t Pairs;

ALWAYS_INLINE Words words_abs(Words a)
{
    return vabsq_s16(a);
}

ALWAYS_INLINE Pairs pairs_abs(Pairs a)
{
    return vabsq_s32(a);
}

ALWAYS_INLINE Pairs dot(Words a, Words b)
{
    return vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
}

ALWAYS_INLINE Words weights(int even, int odd)
{
    return vreinterpretq_s16_s32(vdupq_n_s32(odd << 16 | even));
}

#include "metrics/xpsnr/vector.h"
