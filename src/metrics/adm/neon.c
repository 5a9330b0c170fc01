/* ADM on NEON: masking, sums of cubes, and the table. */
#include "metrics/adm/neon_decouple.h"
#include "metrics/adm/neon_wavelet.h"

/* adm_cube(), for lanes that are not negative. */
ALWAYS_INLINE uint64x2_t add_cubes(uint64x2_t sum, int32x4_t x, CubeRule rule)
{
    const int64x2_t bias = vdupq_n_s64(rule.square_bias);
    const int64x2_t square_shift = vdupq_n_s64(-rule.square_shift);
    const int64x2_t cube_shift = vdupq_n_s64(-rule.cube_shift);
    const int32x4_t square = vuzp1q_s32(
        (int32x4_t)vshlq_s64(vmlal_s32(bias, vget_low_s32(x), vget_low_s32(x)), square_shift),
        (int32x4_t)vshlq_s64(vmlal_high_s32(bias, x, x), square_shift));
    const int64x2_t first = vmull_s32(vget_low_s32(square), vget_low_s32(x));
    return sum + (uint64x2_t)vrshlq_s64(first, cube_shift) +
           (uint64x2_t)vrshlq_s64(vmull_high_s32(square, x), cube_shift);
}

/* At scale 0, the reference's cubes are summed exactly, so `rule` is not needed. */
static uint64_t cubes_first(const void *row, int count, CubeRule rule)
{
    (void)rule;
    uint64x2_t sum[2] = {0};
    for (int x = 0; x < count; x += LANES16) {
        const uint16x8_t size = (uint16x8_t)vabsq_s16(load16(row, x)) & v_first16(count - x);
        const uint32x4_t squares[2] = {vmull_u16(vget_low_u16(size), vget_low_u16(size)),
                                       vmull_high_u16(size, size)};
        UNROLL
        for (int i = 0; i < 2; i++) {
            const uint32x4_t wide = v_widen(size, i);
            sum[i] = vmlal_u32(sum[i], vget_low_u32(squares[i]), vget_low_u32(wide));
            sum[i] = vmlal_high_u32(sum[i], squares[i], wide);
        }
    }
    return vaddvq_u64(sum[0] + sum[1]);
}

static uint64_t cubes_deep(const void *row, int count, CubeRule rule)
{
    uint64x2_t sum = {0};
    for (int x = 0; x < count; x += LANES32)
        sum = add_cubes(sum, vabsq_s32(load32(row, x)) & (int32x4_t)v_first32(count - x), rule);
    return vaddvq_u64(sum);
}

ALWAYS_INLINE uint32x4_t sum_of_rows(const uint32_t *const rows[3], int x)
{
    return vld1q_u32(rows[0] + x) + vld1q_u32(rows[1] + x) + vld1q_u32(rows[2] + x);
}

ALWAYS_INLINE void pool(const AdmScale *scale, const AdmVariant *variant, BandRows signal,
                        const PartRow *const masker[3], int count, uint64_t sums[ADM_BANDS],
                        bool deep)
{
    const uint32_t *const rows[3] = {masker[0]->neighbour, masker[1]->neighbour,
                                     masker[2]->neighbour};
    const uint32_t *centre = masker[1]->centre;
    const CubeRule straight = scale->masked[BAND_H];
    const CubeRule diagonal = deep ? straight : scale->masked[BAND_D];

    uint64x2_t sum[ADM_BANDS] = {0};
    uint32x4_t next = sum_of_rows(rows, 0);
    for (int x = 0; x < count; x += LANES32) {
        const uint32x4_t here = next;
        next = sum_of_rows(rows, x + LANES32);
        const uint32x4_t mask =
            here + vextq_u32(here, next, 1) + vextq_u32(here, next, 2) + vld1q_u32(centre + x + 1);

        int32x4_t left[ADM_BANDS];
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const uint32x4_t weighted =
                deep ? (uint32x4_t)load32(signal.band[band], x + 1)
                     : vmull_n_u16(vld1_u16((const uint16_t *)signal.band[band] + x + 1),
                                   (uint16_t)variant->weight[band]);
            left[band] = (int32x4_t)(weighted - (mask << adm_mask_shift(band, deep)));
        }
        if (vmaxvq_s32(vmaxq_s32(left[0], vmaxq_s32(left[1], left[2]))) <= NEGLIGIBLE)
            continue;

        const int32x4_t inside = (int32x4_t)v_first32(count - x);
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++)
            sum[band] = add_cubes(sum[band], vmaxq_s32(left[band], vdupq_n_s32(0)) & inside,
                                  band == BAND_D ? diagonal : straight);
    }
    UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band] = vaddvq_u64(sum[band]);
}

static void pool_first(const AdmScale *scale, const AdmVariant *variant, const BandRows *signal,
                       const PartRow *const masker[3], int count, uint64_t sums[ADM_BANDS])
{
    pool(scale, variant, *signal, masker, count, sums, false);
}

static void pool_deep(const AdmScale *scale, const AdmVariant *variant, const BandRows *signal,
                      const PartRow *const masker[3], int count, uint64_t sums[ADM_BANDS])
{
    pool(scale, variant, *signal, masker, count, sums, true);
}

void TIERED(fv_adm_init)(AdmDsp *dsp, int depth)
{
    *dsp = (AdmDsp){
        .transform = {depth > 8 ? transform_16 : transform_8, transform_second, transform_deep},
        .cubes = {cubes_first, cubes_deep},
        .align = {align_first, align_deep},
        .restore = {restore_first, restore_deep},
        .weigh = {weigh_first, weigh_deep},
        .pool = {pool_first, pool_deep},
    };
}
