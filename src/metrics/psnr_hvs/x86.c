/* PSNR-HVS for AVX2 and AVX-512, with one block in each 16-bit lane. Floats take two vectors, for
 * the low and the high half of every 128 bits. This follows math.h, operation by operation. */
#include "kernel/x86.h"
#include "metrics/psnr_hvs/psnr_hvs.h"

#define HVS_VECTORS
typedef int16_t HvsValue __attribute__((vector_size(VEC_BYTES)));

ALWAYS_INLINE HvsValue hvs_halve(HvsValue v)
{
    return (v - (v >> 15)) >> 1;
}

ALWAYS_INLINE HvsValue hvs_lift(HvsValue v, int factor)
{
    return (HvsValue)V(mulhrs_epi16)((Vec)v, V(set1_epi16)((int16_t)factor));
}

#include "metrics/psnr_hvs/dct.h"

enum { HALVES = 2, GROUPS = VEC_BYTES / 16 };
typedef HvsValue Blocks[HVS_SIDE][HVS_SIDE];
typedef uint16_t HvsSum __attribute__((vector_size(VEC_BYTES)));
typedef uint32_t Words __attribute__((vector_size(VEC_BYTES)));

STATIC_ASSERT(HVS_RUN % LANES16 == 0, "a run is whole batches");

ALWAYS_INLINE Vec interleave(HvsValue a, HvsValue b, int high)
{
    return high ? V(unpackhi_epi16)((Vec)a, (Vec)b) : V(unpacklo_epi16)((Vec)a, (Vec)b);
}

/* a * a + b * b. */
ALWAYS_INLINE Words square_pair(HvsValue a, HvsValue b, int high)
{
    const Vec pairs = interleave(a, b, high);
    return (Words)V(madd_epi16)(pairs, pairs);
}

ALWAYS_INLINE VecF to_float(Words v)
{
    return V(cvtepi32_ps)((Vec)v);
}

/* Eight samples from each of four blocks that follow each other, or two with AVX2, in 16 bits. */
ALWAYS_INLINE Vec load_block_rows(const uint8_t *row, bool wide)
{
#if VEC_BYTES == 64
    static const uint16_t sources[LANES16] = {0,  1,  2,  3,  4,  5,  6,  7,  7,  8,  9,
                                              10, 11, 12, 13, 14, 14, 15, 16, 17, 18, 19,
                                              20, 21, 21, 22, 23, 24, 25, 26, 27, 28};
    return _mm512_permutexvar_epi16(v_load(sources), v_load_samples(row, 0, wide));
#else
    const Vec sources = _mm256_setr_epi8(0, -1, 1, -1, 2, -1, 3, -1, 4, -1, 5, -1, 6, -1, 7, -1, 7,
                                         -1, 8, -1, 9, -1, 10, -1, 11, -1, 12, -1, 13, -1, 14, -1);
    return wide ? _mm256_set_m128i(v_load_half(row + 2 * HVS_STEP), v_load_half(row))
                : _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(v_load_half(row)), sources);
#endif
}

/* One row of LANES16 blocks. Lane k of the 128 bits g gets block k * GROUPS + g. */
ALWAYS_INLINE void load_row(const uint8_t *row, HvsValue columns[HVS_SIDE], bool wide)
{
    Vec a[HVS_SIDE], b[HVS_SIDE];
    UNROLL
    for (int k = 0; k < HVS_SIDE; k++)
        a[k] = load_block_rows(row + (k * GROUPS * HVS_STEP << wide), wide);
    UNROLL
    for (int k = 0; k < 4; k++) {
        b[k] = V(unpacklo_epi16)(a[2 * k], a[2 * k + 1]);
        b[k + 4] = V(unpackhi_epi16)(a[2 * k], a[2 * k + 1]);
    }
    UNROLL
    for (int k = 0; k < 4; k++) {
        a[k / 2 * 4 + k % 2] = V(unpacklo_epi32)(b[2 * k], b[2 * k + 1]);
        a[k / 2 * 4 + k % 2 + 2] = V(unpackhi_epi32)(b[2 * k], b[2 * k + 1]);
    }
    UNROLL
    for (int j = 0; j < HVS_SIDE; j += 2) {
        columns[j] = (HvsValue)V(unpacklo_epi64)(a[j], a[j + 1]);
        columns[j + 1] = (HvsValue)V(unpackhi_epi64)(a[j], a[j + 1]);
    }
}

/* Loads a batch of LANES16 blocks. `left` is how many blocks remain in the row, these included. The
 * loads reach a little past the batch, so a row's last batch goes through a padded copy. */
ALWAYS_INLINE void load_blocks(Plane corner, int left, Blocks blocks, bool wide)
{
    _Alignas(VEC_BYTES) uint8_t copy[HVS_SIDE][HVS_SIDE * VEC_BYTES];
    if (left <= LANES16) {
        memset(copy, 0, sizeof(copy));
        for (int i = 0; i < HVS_SIDE; i++)
            memcpy(copy[i], plane_row(&corner, i), (left * HVS_STEP + 1) << wide);
        corner = (Plane){copy[0], sizeof(copy[0])};
    }
    for (int i = 0; i < HVS_SIDE; i++)
        load_row(plane_row(&corner, i), blocks[i], wide);
}

ALWAYS_INLINE VecF texture(HvsSum quadrant[2][2], Words squares, int high)
{
    Words sum[4], spread = 16 * squares;
    UNROLL
    for (int q = 0; q < 4; q++) {
        sum[q] = (Words)interleave((HvsValue)quadrant[q / 2][q % 2], (HvsValue){0}, high);
        spread -= sum[q] * sum[q];
    }
    const VecF within = to_float(spread >> 16) * 65536.0f + to_float(spread & 0xffff);
    const VecF down = to_float(sum[0] + sum[1] - sum[2] - sum[3]);
    const VecF across = to_float(sum[0] - sum[1] + sum[2] - sum[3]);
    const VecF diagonal = to_float(sum[0] - sum[1] - sum[2] + sum[3]);
    const VecF whole = down * down + across * across + diagonal * diagonal + 4 * within;
    return 63.0f / 15 * within / V(max_ps)(whole, V(set1_ps)(1));
}

/* Transforms the blocks' columns, and finds their textures. It also prefetches the next row of
 * blocks, one row of samples with each column, since a burst of prefetches would stall. */
ALWAYS_INLINE void transform_columns(Blocks blocks, VecF textures[HALVES], Plane corner, int bytes)
{
    HvsSum quadrant[2][2] = {0};
    Words squares[HALVES] = {0};
    UNROLL
    for (int j = 0; j < HVS_SIDE; j++) {
        for (int x = 0; j > 0 && x < bytes; x += CACHE_LINE)
            prefetch_at(corner.data, (HVS_STEP + j) * corner.stride + x);

        HvsValue column[HVS_SIDE];
        UNROLL
        for (int i = 0; i < HVS_SIDE; i++) {
            column[i] = blocks[i][j];
            quadrant[i / 4][j / 4] += (HvsSum)column[i];
        }
        UNROLL
        for (int i = 0; i < HVS_SIDE; i++)
            squares[i % 2] += square_pair(column[i & ~1], column[i | 1], i % 2);
        hvs_dct(column);
        UNROLL
        for (int i = 0; i < HVS_SIDE; i++)
            blocks[i][j] = column[i];
    }
    UNROLL
    for (int high = 0; high < HALVES; high++)
        textures[high] = texture(quadrant, squares[high], high);
}

ALWAYS_INLINE VecF energy(Blocks blocks, const HvsTables *tables, int high)
{
    VecF total = {0};
    UNROLL
    for (int i = 0; i < HVS_SIDE; i++) {
        VecF row = to_float(square_pair(blocks[i][i], (HvsValue){0}, high)) * tables->masking[i][i];
        UNROLL
        for (int j = i + 1; j < HVS_SIDE; j++)
            row += to_float(square_pair(blocks[i][j], blocks[j][i], high)) * tables->masking[i][j];
        total += row;
    }
    return total;
}

/* Transforms the blocks in place, and raises `strongest` to their texture times energy where that
 * is larger. */
ALWAYS_INLINE void transform(Blocks blocks, const HvsTables *tables, VecF strongest[HALVES],
                             Plane corner, int bytes)
{
    VecF textures[HALVES];
    transform_columns(blocks, textures, corner, bytes);
    for (int i = 0; i < HVS_SIDE; i++)
        hvs_dct(blocks[i]);
    UNROLL
    for (int high = 0; high < HALVES; high++)
        strongest[high] = V(max_ps)(strongest[high], textures[high] * energy(blocks, tables, high));
}

/* Stores the terms in the order of their lanes, and gives each lane's steps. */
NOINLINE void weigh(Blocks ref, Blocks dis, const VecF strongest[HALVES], const HvsTables *tables,
                    float base, HvsTerms *terms, int first, uint32_t steps[LANES16])
{
    const VecF bases = V(set1_ps)(base), zero = {0};
    const VecF mask[HALVES] = {V(sqrt_ps)(strongest[0]) * (1.0f / 32),
                               V(sqrt_ps)(strongest[1]) * (1.0f / 32)};
    Words total[HALVES] = {0};

    for (int i = 0; i < HVS_SIDE; i++) {
        VecF raised[HALVES] = {bases, bases};
        UNROLL
        for (int j = 0; j < HVS_SIDE; j++) {
            const Vec a = (Vec)ref[i][j], b = (Vec)dis[i][j];
            const HvsValue error = (HvsValue)V(sub_epi16)(V(max_epi16)(a, b), V(min_epi16)(a, b));
            const float threshold = tables->threshold[i][j],
                        sensitivity = tables->sensitivity[i][j];
            UNROLL
            for (int high = 0; high < HALVES; high++) {
                const VecF excess = to_float((Words)interleave(error, (HvsValue){0}, high)) -
                                    mask[high] * threshold;
                const VecF visible = V(max_ps)(excess, zero) * sensitivity;
                V(storeu_ps)(&terms->at[i][j][first + high * LANES32], visible * visible);
                raised[high] += visible * visible;
            }
        }
        UNROLL
        for (int high = 0; high < HALVES; high++)
            total[high] += (Words)V(min_epu32)((Vec)((Words)raised[high] - (Words)bases),
                                               V(set1_epi32)(HVS_RANGE_STEPS));
    }
    memcpy(steps, total, sizeof(total));
}

/* Where load_row() and widening put a block of a batch. */
ALWAYS_INLINE int lane_of(int block)
{
    const int group = block % GROUPS, k = block / GROUPS;
    return k / 4 * LANES32 + group * 4 + k % 4;
}

ALWAYS_INLINE uint32_t weigh_run(const HvsRun *run, float base, HvsTerms *terms, bool wide)
{
    uint32_t total = 0;
    for (int first = 0; first < run->blocks; first += LANES16) {
        Blocks blocks[2];
        VecF strongest[HALVES] = {0};
        uint32_t steps[LANES16];
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
            const Plane corner = {run->side[side].data + (first * HVS_STEP << wide),
                                  run->side[side].stride};
            load_blocks(corner, run->blocks + run->beyond - first, blocks[side], wide);
            transform(blocks[side], run->tables, strongest, corner, LANES16 * HVS_STEP << wide);
        }
        weigh(blocks[SIDE_REF], blocks[SIDE_DIS], strongest, run->tables, base, terms, first,
              steps);
        UNROLL
        for (int block = 0; block < LANES16; block++) {
            terms->place[first + block] = (uint8_t)(first + lane_of(block));
            total += first + block < run->blocks ? steps[lane_of(block)] : 0;
        }
    }
    return total;
}

static uint32_t weigh_run_8bit(const HvsRun *run, float base, HvsTerms *terms)
{
    return weigh_run(run, base, terms, false);
}

static uint32_t weigh_run_16bit(const HvsRun *run, float base, HvsTerms *terms)
{
    return weigh_run(run, base, terms, true);
}

void TIERED(fv_hvs_init)(HvsDsp *dsp, int depth)
{
    dsp->weigh_run = depth > 8 ? weigh_run_16bit : weigh_run_8bit;
}
