/* PSNR-HVS on a device. Three kernels give the same sum as adding a plane's terms in order; math.h
 * explains the steps and the base that make this possible.
 *
 * hvs_compare() transforms the runs, and estimates the total of each. From the estimates,
 * hvs_guess() predicts the sum's base at each run, and counts the run's steps for it. hvs_chain()
 * then goes through the runs in order, and recomputes a run only if the guess was wrong or the sum
 * passes a power of two. Estimates and guesses affect the speed, never the result. */
#include "metrics/psnr_hvs/dct.h"
#include "metrics/psnr_hvs/geometry.h"

enum { HVS_ESTIMATE_UNITS = 16 }; /* estimates count sixteenths, and stay below 2^58 */

typedef struct HvsPicture {
    /* The ninth row spreads the blocks over the memory banks. */
    int16_t coefficient[HVS_RUN][HVS_SIDE + 1][HVS_SIDE];
    uint16_t top[HVS_GROUP], bottom[HVS_GROUP]; /* sums of half columns */
    uint32_t squares[HVS_GROUP];
    float energy[HVS_GROUP];
} HvsPicture;

typedef struct HvsTile {
    HvsPicture side[2];
    uint64_t estimate;
} HvsTile;

typedef struct HvsGuessTile {
    uint64_t before;
    uint32_t steps, steps_at_half;
} HvsGuessTile;

typedef struct HvsChainTile {
    f32x4 terms[HVS_GROUP][HVS_SIDE / 4];
    HvsGuess guesses[HVS_CHAIN_GROUP];
    uint32_t steps;
} HvsChainTile;

DEVICE void hvs_transform_column(Work w, HvsArgs args, LOCAL HvsPicture *picture,
                                 GLOBAL const uint8_t *plane, bool inside)
{
    const int block = w.item / HVS_SIDE, j = w.item % HVS_SIDE;
    const int x = (w.group_x * HVS_RUN + block) * HVS_STEP + j;
    int column[HVS_SIDE];
    uint32_t squares = 0;
    UNROLL
    for (int i = 0; i < HVS_SIDE; i++) {
        GLOBAL const uint8_t *row = plane + (size_t)(w.group_y * HVS_STEP + i) * args.pitch;
        column[i] = inside ? row_sample(row, x, args.wide) : 0;
        squares += column[i] * column[i];
    }
    picture->top[w.item] = (uint16_t)(column[0] + column[1] + column[2] + column[3]);
    picture->bottom[w.item] = (uint16_t)(column[4] + column[5] + column[6] + column[7]);
    picture->squares[w.item] = squares;
    hvs_dct(column);
    UNROLL
    for (int i = 0; i < HVS_SIDE; i++)
        picture->coefficient[block][i][j] = (int16_t)column[i];
}

DEVICE void hvs_transform_row(Work w, LOCAL HvsPicture *picture, PRIVATE int *row)
{
    LOCAL int16_t *stored = picture->coefficient[w.item / HVS_SIDE][w.item % HVS_SIDE];
    UNROLL
    for (int j = 0; j < HVS_SIDE; j++)
        row[j] = stored[j];
    hvs_dct(row);
    UNROLL
    for (int j = 0; j < HVS_SIDE; j++)
        stored[j] = (int16_t)row[j];
}

DEVICE void hvs_row_energy(Work w, LOCAL HvsPicture *picture, PRIVATE const int *row,
                           GLOBAL const HvsTables *tables)
{
    const int block = w.item / HVS_SIDE, i = w.item % HVS_SIDE;
    float energy = 0;
    UNROLL
    for (int j = 0; j < HVS_SIDE; j++) {
        const int mirrored = picture->coefficient[block][j][i];
        energy += j >= i ? hvs_energy(row[j], j > i ? mirrored : 0, tables->masking[j][i]) : 0;
    }
    picture->energy[w.item] = energy;
}

DEVICE int hvs_sum4(LOCAL const uint16_t *v)
{
    return v[0] + v[1] + v[2] + v[3];
}

/* A block's texture times its energy. */
DEVICE float hvs_strength(LOCAL const HvsPicture *picture, int block)
{
    const int first = block * HVS_SIDE;
    uint32_t squares = 0;
    float energy = 0;
    UNROLL
    for (int i = 0; i < HVS_SIDE; i++) {
        squares += picture->squares[first + i];
        energy += picture->energy[first + i];
    }
    return hvs_texture(hvs_sum4(&picture->top[first]), hvs_sum4(&picture->top[first + 4]),
                       hvs_sum4(&picture->bottom[first]), hvs_sum4(&picture->bottom[first + 4]),
                       squares) *
           energy;
}

/* The terms of row i of a block. */
DEVICE void hvs_row_terms(u32x4 errors, float mask, int i, GLOBAL const HvsTables *tables,
                          PRIVATE float *terms)
{
    const uint32_t pairs[HVS_SIDE / 2] = {errors.x, errors.y, errors.z, errors.w};
    UNROLL
    for (int j = 0; j < HVS_SIDE; j++)
        terms[j] = hvs_term((int)(pairs[j / 2] >> j % 2 * 16 & 0xffff), mask,
                            tables->threshold[j][i], tables->sensitivity[j][i]);
}

DEVICE void hvs_stored_terms(GLOBAL const HvsErrors *run, int row, GLOBAL const HvsTables *tables,
                             PRIVATE float *terms)
{
    hvs_row_terms(*(GLOBAL const u32x4 *)run->pairs[row], run->mask[row / HVS_SIDE], row % HVS_SIDE,
                  tables, terms);
}

DEVICE float hvs_raise(float base, PRIVATE const float *terms)
{
    UNROLL
    for (int j = 0; j < HVS_SIDE; j++)
        base += terms[j];
    return base;
}

DEVICE uint32_t hvs_error_pair(PRIVATE const int *ref, PRIVATE const int *dis, int j)
{
    return (uint32_t)iabs(ref[j] - dis[j]) | (uint32_t)iabs(ref[j + 1] - dis[j + 1]) << 16;
}

DEVICE void hvs_compare(Work w, HvsArgs args, LOCAL HvsTile *tile, GLOBAL const uint8_t *ref_plane,
                        GLOBAL const uint8_t *dis_plane, GLOBAL const HvsTables *all_tables,
                        GLOBAL HvsErrors *runs, GLOBAL uint64_t *run_estimates,
                        GLOBAL uint64_t *row_estimates)
{
    const HvsPlane p = hvs_plane(args, args.plane);
    GLOBAL const HvsTables *tables = &all_tables[args.plane];
    const int block = w.item / HVS_SIDE, run = p.first_run + w.group_y * p.runs_across + w.group_x;
    const bool inside = w.group_x * HVS_RUN + block < p.blocks_across;
    int ref[HVS_SIDE], dis[HVS_SIDE];

    if (w.item == 0)
        tile->estimate = 0;
    hvs_transform_column(w, args, &tile->side[0], ref_plane, inside);
    hvs_transform_column(w, args, &tile->side[1], dis_plane, inside);
    barrier(w);
    hvs_transform_row(w, &tile->side[0], ref);
    hvs_transform_row(w, &tile->side[1], dis);
    barrier(w);
    hvs_row_energy(w, &tile->side[0], ref, tables);
    hvs_row_energy(w, &tile->side[1], dis, tables);
    barrier(w);
    if (w.item < HVS_RUN)
        runs[run].mask[w.item] =
            hvs_mask(hvs_strength(&tile->side[0], w.item), hvs_strength(&tile->side[1], w.item));
    barrier(w);

    const u32x4 errors = {hvs_error_pair(ref, dis, 0), hvs_error_pair(ref, dis, 2),
                          hvs_error_pair(ref, dis, 4), hvs_error_pair(ref, dis, 6)};
    float terms[HVS_SIDE];
    *(GLOBAL u32x4 *)runs[run].pairs[w.item] = errors;
    hvs_row_terms(errors, runs[run].mask[block], w.item % HVS_SIDE, tables, terms);

    /* Rounded up, so that only a run of zeros is estimated at 0. */
    const float total = hvs_raise(0, terms);
    group_add64(w, &tile->estimate, (uint64_t)(total * HVS_ESTIMATE_UNITS) + (total > 0));
    barrier(w);
    if (w.item == 0) {
        run_estimates[run] = tile->estimate;
        atomic_add_global64(&row_estimates[p.first_row + w.group_y], tile->estimate);
    }
}

/* The grid is one line of all the planes' runs. */
DEVICE void hvs_guess(Work w, HvsArgs args, LOCAL HvsGuessTile *tile,
                      GLOBAL const HvsTables *tables, GLOBAL const HvsErrors *runs,
                      GLOBAL const uint64_t *run_estimates, GLOBAL const uint64_t *row_estimates,
                      GLOBAL HvsGuess *guesses)
{
    const int run = w.group_x;
    const int plane = (run >= hvs_plane(args, 1).first_run) + (run >= hvs_plane(args, 2).first_run);
    const HvsPlane p = hvs_plane(args, plane);
    if (run_estimates[run] == 0) {
        const HvsGuess nothing = {0, 0, 0};
        if (w.item == 0)
            guesses[run] = nothing;
        return;
    }

    const int y = (run - p.first_run) / p.runs_across, x = (run - p.first_run) % p.runs_across;
    uint64_t before = 0;
    for (int i = w.item; i < y + x; i += HVS_GROUP)
        before += i < y ? row_estimates[p.first_row + i] : run_estimates[run - 1 - (i - y)];
    if (w.item == 0) {
        tile->before = 0;
        tile->steps = 0;
        tile->steps_at_half = 0;
    }
    barrier(w);
    group_add64(w, &tile->before, before);
    barrier(w);

    /* This base or its half is right if the true sum is 0.625 to 1.25 times the estimate. */
    const float base = hvs_base((float)(tile->before + 1) * (1.25f / HVS_ESTIMATE_UNITS));
    float terms[HVS_SIDE];
    hvs_stored_terms(&runs[run], w.item, &tables[plane], terms);
    group_add32(w, &tile->steps, hvs_steps(base, hvs_raise(base, terms)));
    group_add32(w, &tile->steps_at_half, hvs_steps(base / 2, hvs_raise(base / 2, terms)));
    barrier(w);
    if (w.item == 0) {
        const HvsGuess guess = {float_bits(base), tile->steps, tile->steps_at_half};
        guesses[run] = guess;
    }
}

/* Adds a run with no help from a guess. All items call it, and get the same result. */
DEVICE float hvs_add_run(Work w, LOCAL HvsChainTile *tile, GLOBAL const HvsErrors *run,
                         GLOBAL const HvsTables *tables, float sum)
{
    barrier(w);
    if (w.item == 0)
        tile->steps = 0;
    barrier(w);

    uint32_t steps = 0;
    for (int row = w.item; row < HVS_GROUP; row += HVS_CHAIN_GROUP) {
        float terms[HVS_SIDE];
        hvs_stored_terms(run, row, tables, terms);
        steps += hvs_steps(hvs_base(sum), hvs_raise(hvs_base(sum), terms));
        const f32x4 left = {terms[0], terms[1], terms[2], terms[3]};
        const f32x4 right = {terms[4], terms[5], terms[6], terms[7]};
        tile->terms[row][0] = left;
        tile->terms[row][1] = right;
    }
    group_add32(w, &tile->steps, steps);
    barrier(w);

    if (!hvs_advance(&sum, tile->steps)) {
        for (int row = 0; row < HVS_GROUP; row++) {
            const f32x4 left = tile->terms[row][0], right = tile->terms[row][1];
            sum = sum + left.x + left.y + left.z + left.w + right.x + right.y + right.z + right.w;
        }
    }
    return sum;
}

DEVICE bool hvs_follow_guess(PRIVATE float *sum, HvsGuess guess)
{
    const uint32_t base = float_bits(hvs_base(*sum));
    if (guess.base == 0)
        return true;
    if (base != guess.base && base + HVS_RANGE_STEPS != guess.base)
        return false;
    return hvs_advance(sum, base == guess.base ? guess.steps : guess.steps_at_half);
}

/* One group for each plane. All its items carry the same sum, so they branch alike. */
DEVICE void hvs_chain(Work w, HvsArgs args, LOCAL HvsChainTile *tile,
                      GLOBAL const HvsTables *tables, GLOBAL const HvsErrors *runs,
                      GLOBAL const HvsGuess *guesses, GLOBAL float *sums)
{
    const HvsPlane p = hvs_plane(args, w.group_x);
    const int end = p.first_run + p.rows * p.runs_across;
    float sum = 0;
    for (int first = p.first_run; first < end; first += HVS_CHAIN_GROUP) {
        const int count = imin(HVS_CHAIN_GROUP, end - first);
        if (w.item < count)
            tile->guesses[w.item] = guesses[first + w.item];
        barrier(w);
        for (int i = 0; i < count; i++)
            if (!hvs_follow_guess(&sum, tile->guesses[i]))
                sum = hvs_add_run(w, tile, &runs[first + i], &tables[w.group_x], sum);
        barrier(w);
    }
    if (w.item == 0)
        sums[w.group_x] = sum;
}

#define KERNELS(K)                                                                                 \
    K(hvs_compare, HvsArgs, HvsTile, HVS_GROUP, 6)                                                 \
    K(hvs_guess, HvsArgs, HvsGuessTile, HVS_GROUP, 5)                                              \
    K(hvs_chain, HvsArgs, HvsChainTile, HVS_CHAIN_GROUP, 4)
