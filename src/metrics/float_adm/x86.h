/* Real as an AVX2 or AVX-512 vector. */
#include "util/x86.h"

#define FADM_VECTORS
typedef VecF Real;
typedef uint32_t RealBits __attribute__((vector_size(VEC_BYTES)));
enum { REAL_LANES = LANES32 };

ALWAYS_INLINE Real real_all(float value)
{
    return V(set1_ps)(value);
}

ALWAYS_INLINE RealBits real_bits(Real x)
{
    return (RealBits)x;
}

ALWAYS_INLINE Real bits_real(RealBits x)
{
    return (Real)x;
}

ALWAYS_INLINE Real real_min(Real a, Real b)
{
    return V(min_ps)(a, b);
}

ALWAYS_INLINE Real real_max(Real a, Real b)
{
    return V(max_ps)(a, b);
}

ALWAYS_INLINE Real real_if_at_least(Real a, Real b, Real then, Real otherwise)
{
#if VEC_BYTES == 64
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_GE_OQ), otherwise, then);
#else
    return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_GE_OQ));
#endif
}

ALWAYS_INLINE Real real_load(const float *from)
{
    return V(loadu_ps)(from);
}

ALWAYS_INLINE void real_store(float *to, Real value)
{
    V(storeu_ps)(to, value);
}

ALWAYS_INLINE Real real_load_samples(const void *row, int x, int centre, bool wide)
{
    return V(cvtepi32_ps)(V(sub_epi32)(v_load_samples32(row, x, wide), V(set1_epi32)(centre)));
}

ALWAYS_INLINE void real_load_pairs(const float *from, Real *even, Real *odd)
{
#if VEC_BYTES == 64
    const Vec evens = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    const Real a = real_load(from), b = real_load(from + REAL_LANES);
    *even = _mm512_permutex2var_ps(a, evens, b);
    *odd = _mm512_permutex2var_ps(a, _mm512_add_epi32(evens, _mm512_set1_epi32(1)), b);
#else
    const Real a = _mm256_loadu2_m128(from + 8, from), b = _mm256_loadu2_m128(from + 12, from + 4);
    *even = _mm256_shuffle_ps(a, b, 0x88);
    *odd = _mm256_shuffle_ps(a, b, 0xdd);
#endif
}

#include "metrics/float_adm/rows.h"
