/* Floating-point VIF for the vector tiers, in square tiles of one vector a side.
 *
 * A tile's vertical sums are transposed, so that from there on each lane is a row. The horizontal
 * pass is then the same code as the vertical one, with aligned loads, and plain vector additions
 * sum each row's terms from left to right, as libvmaf does. */
#include "metrics/float_vif/float_vif.h"
#include "ops/filter/levels.h"

enum { SIDE = REAL_LANES, MAX_INPUTS = SIDE + MAX_FILTER_TAPS - 1 };

typedef struct Tiles {
    Real rows[FLOAT_VIF_MEANS][MAX_INPUTS];
    Real columns[FLOAT_VIF_MEANS]
                [MAX_INPUTS]; /* the last columns of earlier tiles, then the newest tile */
    Real means[FLOAT_VIF_MEANS][SIDE];
} Tiles;

STATIC_ASSERT(sizeof(Tiles) <= FLOAT_VIF_TILE_SCRATCH, "the tiles fit");

/* SIDE rows of the pictures, with their margins. */
typedef struct Band {
    const void *ref[MAX_INPUTS], *dis[MAX_INPUTS];
    int rows, width, depth;
} Band;

/* convolve_any() for a constant length. The taps are symmetric, so each product of a tap and an
 * input serves two outputs. */
ALWAYS_INLINE void convolve_fixed(const Real *in, const float *taps, int length, Real sums[SIDE])
{
    UNROLL
    for (int i = 0; i < SIDE + length - 1; i++) {
        UNROLL
        for (int tap = 0; tap <= length / 2; tap++) {
            const Real product = taps[tap] * in[i];
            const int later = i - tap, earlier = i - (length - 1 - tap);
            if (later >= 0 && later < SIDE) {
                if (tap)
                    sums[later] += product;
                else
                    sums[later] = product;
                /* Keeps the compiler from putting off the addition, and spilling the product. */
                real_barrier(&sums[later]);
            }
            if (earlier >= 0 && earlier < SIDE && earlier != later) {
                sums[earlier] += product;
                real_barrier(&sums[earlier]);
            }
        }
    }
}

ALWAYS_INLINE void convolve_any(const Real *in, const Taps *taps, Real sums[SIDE])
{
    UNROLL
    for (int i = 0; i < SIDE; i++)
        sums[i] = taps->tap[0] * in[i];
    for (int tap = 1; tap < taps->length; tap++) {
        UNROLL
        for (int i = 0; i < SIDE; i++)
            sums[i] += taps->tap[tap] * in[i + tap];
    }
}

NOINLINE void convolve(const Real *in, const Taps *taps, bool transpose, Real *out)
{
    Real sums[SIDE];
    if (taps->length == 17)
        convolve_fixed(in, taps->tap, 17, sums);
    else if (taps->length == 9)
        convolve_fixed(in, taps->tap, 9, sums);
    else
        convolve_any(in, taps, sums);
    if (transpose)
        real_transpose(sums);
    UNROLL
    for (int i = 0; i < SIDE; i++)
        out[i] = sums[i];
}

ALWAYS_INLINE void store_products(Tiles *tiles, int row, Real ref, Real dis)
{
    tiles->rows[MEAN_REF][row] = ref;
    tiles->rows[MEAN_DIS][row] = dis;
    tiles->rows[MEAN_REF_REF][row] = ref * ref;
    tiles->rows[MEAN_DIS_DIS][row] = dis * dis;
    tiles->rows[MEAN_REF_DIS][row] = ref * dis;
}

/* At a border, the mirrored columns that matter lie within one vector, and are picked from it. */
ALWAYS_INLINE void load_rows(const Band *band, int left, Tiles *tiles, int size)
{
    const int depth = size == 1 ? 8 : band->depth, rows = band->rows;
    if (left >= 0 && left + SIDE <= band->width) {
        for (int i = 0; i < rows; i++)
            store_products(tiles, i, load_levels(band->ref[i], left, depth, size),
                           load_levels(band->dis[i], left, depth, size));
        return;
    }

    int32_t columns[SIDE], first = band->width - SIDE;
    for (int i = 0; i < SIDE; i++) {
        columns[i] = mirror(left + i, band->width);
        first = imin(first, columns[i]);
    }
    const Whole lanes = whole_load(columns) - first;
    for (int i = 0; i < rows; i++)
        store_products(tiles, i, real_pick(load_levels(band->ref[i], first, depth, size), lanes),
                       real_pick(load_levels(band->dis[i], first, depth, size), lanes));
}

static void load_narrow_rows(const Band *band, int left, Tiles *tiles)
{
    for (int i = 0; i < band->rows; i++) {
        float ref[SIDE], dis[SIDE];
        for (int x = 0; x < SIDE; x++) {
            ref[x] = level_at(band->ref[i], mirror(left + x, band->width), band->depth);
            dis[x] = level_at(band->dis[i], mirror(left + x, band->width), band->depth);
        }
        store_products(tiles, i, real_load(ref), real_load(dis));
    }
}

/* Moves on to the vertical sums of the SIDE columns from `left`. */
static void advance(const Band *band, const Taps *taps, int left, Tiles *tiles)
{
    if (band->width < SIDE)
        load_narrow_rows(band, left, tiles);
    else if (band->depth == 8)
        load_rows(band, left, tiles, 1);
    else if (band->depth == FLOAT_DEPTH)
        load_rows(band, left, tiles, sizeof(float));
    else
        load_rows(band, left, tiles, 2);

    const int kept = taps->length - 1;
    for (int mean = 0; mean < FLOAT_VIF_MEANS; mean++) {
        Real *columns = tiles->columns[mean];
        for (int i = 0; i < kept; i++) {
            Real moved = columns[i + SIDE];
            real_barrier(&moved); /* keeps the loop from becoming a call to memmove() */
            columns[i] = moved;
        }
        convolve(tiles->rows[mean], taps, true, columns + kept);
    }
}

/* Adds the information in the first `count` columns of the means to the rows' sums. The chain of
 * dependent operations is long, so it is cut into loops whose iterations can overlap. */
static void add_information(const Channel *shared, Tiles *tiles, int count, Real *sums)
{
    const Channel channel = *shared;
    Fit fit[SIDE];
    Real ratio[SIDE];
    for (int x = 0; x < count; x++)
        fit[x] = fit_channel(channel, tiles->means[MEAN_REF][x], tiles->means[MEAN_DIS][x],
                             tiles->means[MEAN_REF_REF][x], tiles->means[MEAN_DIS_DIS][x],
                             tiles->means[MEAN_REF_DIS][x]);

    Real sum = sums[0];
    for (int x = 0; x < count; x++)
        sum += reference_information(channel, fit[x]);
    sums[0] = sum;

    for (int i = 0; i < channel.limits; i++) {
        for (int x = 0; x < count; x++)
            ratio[x] = signal_to_noise(fit[x], shared->gain_limit[i]);
        sum = sums[1 + i];
        for (int x = 0; x < count; x++)
            sum += kept_information(channel, fit[x], ratio[x]);
        sums[1 + i] = sum;
    }
}

static void sum_rows(const Channel *channel, const Taps *taps, const Source *ref, const Source *dis,
                     void *scratch, float *totals)
{
    assert(taps_are_valid(taps));
    assert(ref->width == dis->width && ref->height == dis->height && ref->depth == dis->depth);
    const int radius = taps->length / 2, width = ref->width, height = ref->height;
    Tiles *tiles = scratch;
    Band band = {.rows = SIDE + 2 * radius, width, ref->depth};

    for (int top = 0; top < height; top += SIDE) {
        for (int i = 0; i < band.rows; i++) {
            const int y = mirror(top + i - radius, height);
            band.ref[i] = plane_row(&ref->plane, y);
            band.dis[i] = plane_row(&dis->plane, y);
        }

        Real sums[1 + FLOAT_VIF_LIMITS] = {0};
        for (int x = -ceil_div(2 * radius, SIDE) * SIDE; x < width; x += SIDE) {
            advance(&band, taps, x + radius, tiles);
            if (x < 0)
                continue;
            for (int mean = 0; mean < FLOAT_VIF_MEANS; mean++)
                convolve(tiles->columns[mean], taps, false, tiles->means[mean]);
            add_information(channel, tiles, imin(SIDE, width - x), sums);
        }
        for (int i = 0; i <= channel->limits; i++)
            memcpy(totals + i * height + top, &sums[i], imin(SIDE, height - top) * sizeof(float));
    }
}

void TIERED(fv_float_vif_init)(FloatVifDsp *dsp)
{
    TIERED(fv_filter_init)(&dsp->filter);
    dsp->sum_rows = REAL_LANES > 1 ? sum_rows : fv_float_vif_sum_lines;
}
