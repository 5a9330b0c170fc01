/* VIF's kernels. Each scores one scale and halves it into the next, one tile to a group. Scales 1
 * to 3 pack both pictures into one word per sample, with the reference in the low half. */
#include "metrics/vif/launch.h"

enum {
    /* One more vector than needed, so that the items of neighbouring rows use different banks. */
    VIF_ROW_VECTORS = VIF_GROUP / 4 + 1,
    VIF_COLUMN_WINDOW = VIF_TILE_READS(0),
    VIF_ROW_WINDOW = VIF_RUN + 2 * VIF_MAX_RADIUS,
    VIF_QUEUE_SIZE = VIF_RUNS * VIF_RUN,
};

/* How a scale's samples are stored, and how wide their products are. */
enum { VIF_8BIT, VIF_15BIT, VIF_16BIT, VIF_PACKED };

typedef union VifRow {
    u32x4 vector[VIF_ROW_VECTORS];
    uint32_t word[4 * VIF_ROW_VECTORS];
} VifRow;

/* After the vertical pass. */
typedef struct VifColumns {
    VifRow means[VIF_TILE_HEIGHT], halved[VIF_TILE_HEIGHT / 2];
    VifRow ref_ref[VIF_TILE_HEIGHT], dis_dis[VIF_TILE_HEIGHT], ref_dis[VIF_TILE_HEIGHT];
} VifColumns;

typedef struct VifTextured {
    int32_t ref_variance, dis_variance, covariance;
} VifTextured;

typedef struct VifTile {
    union {
        VifColumns columns;
        /* Textured pixels are queued and spread over all items, so that a few do not stall the
         * group. */
        VifTextured queue[VIF_QUEUE_SIZE];
    } stage;
    uint64_t flat_variance;
    uint32_t textured, reference, distorted[VIF_LIMITS];
} VifTile;

STATIC_ASSERT(VIF_QUEUE_SIZE < (1 << 17), "a tile's information, under 2^15 a pixel, fits 32 bits");
STATIC_ASSERT(VIF_RUN == 8 && VIF_MAX_RADIUS % 4 == 0, "windows start on a vector");

/* The window around v[centre], modulo 2^32. */
DEVICE uint32_t vif_filter(PRIVATE const uint32_t *v, int centre, int window, uint32_t start)
{
    uint32_t sum = start + vif_tap(window, 0) * v[centre];
    UNROLL
    for (int k = 1; k <= VIF_MAX_RADIUS; k++)
        if (k <= VIF_RADIUS(window))
            sum += vif_tap(window, k) * (v[centre - k] + v[centre + k]);
    return sum;
}

/* The window's full 48-bit sum, shifted right by `bits` with rounding. `high` has the upper 16 bits
 * of each v, whose sum supplies the bits that the 32-bit sum loses. */
DEVICE uint32_t vif_filter_split(PRIVATE const uint32_t *v, PRIVATE const uint32_t *high,
                                 int centre, int window, int bits)
{
    const uint32_t top = vif_filter(high, centre, window, 0);
    const uint32_t rest = vif_filter(v, centre, window, 1u << bits >> 1) - (top << 16);
    return (top << (16 - bits)) + (rest >> bits);
}

/* The same, for values small enough that the sum of two fits 32 bits. */
DEVICE uint32_t vif_filter_long(PRIVATE const uint32_t *v, int centre, int window, int bits)
{
    uint64_t sum = (uint64_t)vif_tap(window, 0) * v[centre] + (1u << bits >> 1);
    UNROLL
    for (int k = 1; k <= VIF_MAX_RADIUS; k++)
        if (k <= VIF_RADIUS(window))
            sum += (uint64_t)vif_tap(window, k) * (v[centre - k] + v[centre + k]);
    return (uint32_t)(sum >> (bits & 31));
}

/* Both pictures' windows, rounded to 16 bits and packed. */
DEVICE uint32_t vif_means(PRIVATE const uint32_t *ref, PRIVATE const uint32_t *dis, int centre,
                          int window, int depth)
{
    const uint32_t r = vif_filter(ref, centre, window, 1u << (depth - 1));
    const uint32_t d = vif_filter(dis, centre, window, 1u << (depth - 1));
    return byte_perm(r << (16 - depth), d << (16 - depth), 0x7632);
}

DEVICE void vif_moment_down(LOCAL VifRow *rows, int column, PRIVATE const uint32_t *a,
                            PRIVATE const uint32_t *b, int scale, int kind, int depth,
                            uint32_t zero)
{
    uint32_t product[VIF_COLUMN_WINDOW], high[VIF_COLUMN_WINDOW];
    UNROLL
    for (int i = 0; i < VIF_COLUMN_WINDOW; i++) {
        product[i] = i < VIF_TILE_READS(scale) ? a[i] * b[i] + zero : 0;
        high[i] = product[i] >> 16;
    }
    UNROLL
    for (int y = 0; y < VIF_TILE_HEIGHT; y++) {
        const int centre = VIF_RADIUS(scale) + y, bits = 2 * depth - 16;
        if (kind == VIF_8BIT)
            rows[y].word[column] = vif_filter(product, centre, scale, 0);
        else if (kind == VIF_15BIT)
            rows[y].word[column] = vif_filter_long(product, centre, scale, bits);
        else
            rows[y].word[column] = vif_filter_split(product, high, centre, scale, bits);
    }
}

DEVICE uint32_t vif_load_u16(GLOBAL const void *plane, uint32_t at)
{
#ifdef PREFER_32BIT_OFFSETS
    return *(GLOBAL const uint16_t *)((GLOBAL const uint8_t *)plane + 2 * at);
#else
    return ((GLOBAL const uint16_t *)plane)[at];
#endif
}

DEVICE void vif_load_column(Work w, VifArgs args, GLOBAL const void *ref_plane,
                            GLOBAL const void *dis_plane, PRIVATE uint32_t *ref,
                            PRIVATE uint32_t *dis, int scale, int kind, bool straight)
{
    const int x = vif_read_column(w.group_x, w.item, args.width);
    UNROLL
    for (int i = 0; i < VIF_COLUMN_WINDOW; i++) {
        if (i >= VIF_TILE_READS(scale))
            continue;
        const uint32_t at =
            (uint32_t)(vif_read_row(w.group_y, i, scale, args.height, straight) * args.pitch + x);
        if (kind == VIF_8BIT) {
            ref[i] = ((GLOBAL const uint8_t *)ref_plane)[at];
            dis[i] = ((GLOBAL const uint8_t *)dis_plane)[at];
        } else if (kind == VIF_PACKED) {
            const uint32_t both = ((GLOBAL const uint32_t *)ref_plane)[at];
            ref[i] = both & 0xffff;
            dis[i] = both >> 16;
        } else {
            ref[i] = vif_load_u16(ref_plane, at);
            dis[i] = vif_load_u16(dis_plane, at);
        }
    }
}

DEVICE void vif_vertical(Work w, VifArgs args, LOCAL VifColumns *columns,
                         GLOBAL const void *ref_plane, GLOBAL const void *dis_plane, int scale,
                         int kind)
{
    const int depth = kind == VIF_8BIT ? 8 : kind == VIF_15BIT ? args.depth : 16;
    uint32_t ref[VIF_COLUMN_WINDOW], dis[VIF_COLUMN_WINDOW];
    if (vif_reads_straight(w.group_y, scale, args.height))
        vif_load_column(w, args, ref_plane, dis_plane, ref, dis, scale, kind, true);
    else
        vif_load_column(w, args, ref_plane, dis_plane, ref, dis, scale, kind, false);

    UNROLL
    for (int y = 0; y < VIF_TILE_HEIGHT; y++) {
        const int centre = VIF_RADIUS(scale) + y;
        columns->means[y].word[w.item] = vif_means(ref, dis, centre, scale, depth);
        if (scale + 1 < VIF_SCALES && y % 2 == 0)
            columns->halved[y / 2].word[w.item] = vif_means(ref, dis, centre, scale + 1, depth);
    }
    if (scale == 0 && !args.scored)
        return;
    /* `zero` is 0, but nvcc cannot know that. Without it, nvcc recomputes the products of bytes for
     * every window, as dot products. */
    const uint32_t zero = kind == VIF_8BIT ? (uint32_t)args.depth - 8 : 0;
    vif_moment_down(columns->ref_ref, w.item, ref, ref, scale, kind, depth, zero);
    vif_moment_down(columns->ref_dis, w.item, ref, dis, scale, kind, depth, zero);
    vif_moment_down(columns->dis_dis, w.item, dis, dis, scale, kind, depth, zero);
}

/* Reads the words around `count` pixels from column x of the tile, so that the first pixel's is
 * v[VIF_MAX_RADIUS]. Each is also split, into its `high` and `low` halves. */
DEVICE void vif_load_row(LOCAL const VifRow *row, int x, int count, int window, PRIVATE uint32_t *v,
                         PRIVATE uint32_t *high, PRIVATE uint32_t *low)
{
    UNROLL
    for (int i = 0; i < VIF_ROW_WINDOW; i += 4) {
        if (i + 4 <= VIF_MAX_RADIUS - VIF_RADIUS(window) ||
            i >= VIF_MAX_RADIUS + VIF_RADIUS(window) + count)
            continue;
        const u32x4 vector = row->vector[(uint32_t)x / 4 + i / 4];
        v[i] = vector.x;
        v[i + 1] = vector.y;
        v[i + 2] = vector.z;
        v[i + 3] = vector.w;
        UNROLL
        for (int k = 0; k < 4; k++) {
            high[i + k] = v[i + k] >> 16;
            low[i + k] = v[i + k] & 0xffff;
        }
    }
}

DEVICE void vif_halve(Work w, VifArgs args, LOCAL const VifColumns *columns, GLOBAL uint32_t *next,
                      int scale)
{
    const int x = w.group_x * (VIF_TILE_WIDTH / 2) + vif_halved_x(w.item);
    const int y = w.group_y * (VIF_TILE_HEIGHT / 2) + vif_halved_y(w.item);
    const int width = args.width >> 1;
    if (w.item >= VIF_RUNS || y >= args.height >> 1)
        return;

    uint32_t both[VIF_ROW_WINDOW], ref[VIF_ROW_WINDOW], dis[VIF_ROW_WINDOW];
    vif_load_row(&columns->halved[vif_halved_y(w.item)], 2 * vif_halved_x(w.item), VIF_RUN / 2,
                 scale + 1, both, dis, ref);
    UNROLL
    for (int i = 0; i < VIF_RUN / 4; i++)
        if (x + i < width)
            next[y * width + x + i] = vif_means(ref, dis, VIF_MAX_RADIUS + 2 * i, scale + 1, 16);
}

DEVICE void vif_moment_across(LOCAL const VifRow *row, int x, PRIVATE const uint32_t *mean_a,
                              PRIVATE const uint32_t *mean_b, PRIVATE int32_t *central, int scale)
{
    uint32_t v[VIF_ROW_WINDOW], high[VIF_ROW_WINDOW], low[VIF_ROW_WINDOW];
    vif_load_row(row, x, VIF_RUN, scale, v, high, low);
    UNROLL
    for (int i = 0; i < VIF_RUN; i++) {
        const uint32_t moment = vif_filter_split(v, high, VIF_MAX_RADIUS + i, scale, 16);
        central[i] = vif_central_moment(moment, mean_a[i], mean_b[i]);
    }
}

/* The statistics of an item's run. Pixels outside the picture look flat, and add nothing. */
typedef struct VifRun {
    int32_t ref_variance[VIF_RUN], dis_variance[VIF_RUN], covariance[VIF_RUN];
    uint64_t flat_variance;
    uint32_t textured;
} VifRun;

DEVICE void vif_horizontal(Work w, VifArgs args, LOCAL const VifColumns *columns,
                           PRIVATE VifRun *run, int scale)
{
    const int x = vif_run_x(imin(w.item, VIF_RUNS - 1)), y = vif_run_y(w.item);
    const bool active = w.item < VIF_RUNS && w.group_y * VIF_TILE_HEIGHT + y < args.height;
    const int inside = active ? args.width - w.group_x * VIF_TILE_WIDTH - x : 0;

    uint32_t both[VIF_ROW_WINDOW], ref[VIF_ROW_WINDOW], dis[VIF_ROW_WINDOW];
    uint32_t ref_mean[VIF_RUN], dis_mean[VIF_RUN];
    vif_load_row(&columns->means[y], x, VIF_RUN, scale, both, dis, ref);
    UNROLL
    for (int i = 0; i < VIF_RUN; i++) {
        ref_mean[i] = vif_filter(ref, VIF_MAX_RADIUS + i, scale, 0);
        dis_mean[i] = vif_filter(dis, VIF_MAX_RADIUS + i, scale, 0);
    }
    vif_moment_across(&columns->ref_ref[y], x, ref_mean, ref_mean, run->ref_variance, scale);
    vif_moment_across(&columns->dis_dis[y], x, dis_mean, dis_mean, run->dis_variance, scale);

    run->flat_variance = 0;
    run->textured = 0;
    UNROLL
    for (int i = 0; i < VIF_RUN; i++) {
        run->covariance[i] = 0;
        if (i >= inside)
            run->ref_variance[i] = 0;
        else if (run->ref_variance[i] < VIF_NOISE)
            run->flat_variance += (uint32_t)imax(run->dis_variance[i], 0);
        else
            run->textured++;
    }
    if (run->textured)
        vif_moment_across(&columns->ref_dis[y], x, ref_mean, dis_mean, run->covariance, scale);
}

/* Adds the information of the queued pixels to the tile's sums. */
DEVICE void vif_information(Work w, VifArgs args, LOCAL VifTile *tile, GLOBAL const uint16_t *log)
{
    uint32_t reference = 0, distorted[VIF_LIMITS];
    UNROLL
    for (int i = 0; i < VIF_LIMITS; i++)
        distorted[i] = 0;

    const int queued = (int)tile->textured;
    for (int at = w.item; at < queued; at += VIF_GROUP) {
        const int32_t ref_variance = tile->stage.queue[at].ref_variance;
        const int32_t dis_variance = tile->stage.queue[at].dis_variance;
        const int32_t covariance = tile->stage.queue[at].covariance;
        reference += vif_reference_information(log, ref_variance);
        if (dis_variance <= 0 || covariance <= 0)
            continue;

        const VifChannel channel = vif_channel(ref_variance, dis_variance, covariance);
        const uint32_t noise = channel.noise + VIF_NOISE, noise_log = vif_log2(log, noise);
        UNROLL
        for (int i = 0; i < VIF_LIMITS; i++) {
            if (i >= args.limits)
                break;
            const uint32_t signal = vif_limit(channel.signal, ref_variance, args.limit[i]);
            distorted[i] += vif_log2(log, noise + signal) - noise_log;
        }
    }

    group_add32(w, &tile->reference, reference);
    UNROLL
    for (int i = 0; i < VIF_LIMITS; i++)
        if (i < args.limits)
            group_add32(w, &tile->distorted[i], distorted[i]);
}

DEVICE void vif_tile(Work w, VifArgs args, LOCAL VifTile *tile, GLOBAL const uint16_t *log,
                     GLOBAL VifTotals *totals, GLOBAL const void *ref, GLOBAL const void *dis,
                     GLOBAL uint32_t *next, int scale, int kind)
{
    if (w.item < VIF_LIMITS)
        tile->distorted[w.item] = 0;
    if (w.item == 0) {
        tile->flat_variance = 0;
        tile->textured = 0;
        tile->reference = 0;
    }
    vif_vertical(w, args, &tile->stage.columns, ref, dis, scale, kind);
    barrier(w);

    if (scale + 1 < VIF_SCALES)
        vif_halve(w, args, &tile->stage.columns, next, scale);
    if (scale == 0 && !args.scored)
        return;
    VifRun run;
    vif_horizontal(w, args, &tile->stage.columns, &run, scale);
    uint32_t at = run.textured ? atomic_add_local(&tile->textured, run.textured) : 0;
    group_add64(w, &tile->flat_variance, run.flat_variance);
    barrier(w);

    GLOBAL VifSums *sums = &totals->scale[scale];
    if (w.item == 0)
        atomic_add_global64(&sums->flat_variance, tile->flat_variance);
    if (tile->textured == 0)
        return;
    UNROLL
    for (int i = 0; i < VIF_RUN; i++) {
        if (run.ref_variance[i] >= VIF_NOISE) {
            tile->stage.queue[at].ref_variance = run.ref_variance[i];
            tile->stage.queue[at].dis_variance = run.dis_variance[i];
            tile->stage.queue[at].covariance = run.covariance[i];
            at++;
        }
    }
    barrier(w);

    vif_information(w, args, tile, log);
    barrier(w);

    if (w.item < args.limits)
        atomic_add_global64(&sums->distorted[w.item], tile->distorted[w.item]);
    if (w.item == 0) {
        atomic_add_global64(&sums->textured, tile->textured);
        atomic_add_global64(&sums->reference, tile->reference);
    }
}

DEVICE void vif_scale0_8bit(Work w, VifArgs args, LOCAL VifTile *tile, GLOBAL const uint16_t *log,
                            GLOBAL VifTotals *totals, GLOBAL const uint8_t *ref,
                            GLOBAL const uint8_t *dis, GLOBAL uint32_t *next)
{
    vif_tile(w, args, tile, log, totals, ref, dis, next, 0, VIF_8BIT);
}

DEVICE void vif_scale0_15bit(Work w, VifArgs args, LOCAL VifTile *tile, GLOBAL const uint16_t *log,
                             GLOBAL VifTotals *totals, GLOBAL const uint16_t *ref,
                             GLOBAL const uint16_t *dis, GLOBAL uint32_t *next)
{
    vif_tile(w, args, tile, log, totals, ref, dis, next, 0, VIF_15BIT);
}

DEVICE void vif_scale0_16bit(Work w, VifArgs args, LOCAL VifTile *tile, GLOBAL const uint16_t *log,
                             GLOBAL VifTotals *totals, GLOBAL const uint16_t *ref,
                             GLOBAL const uint16_t *dis, GLOBAL uint32_t *next)
{
    vif_tile(w, args, tile, log, totals, ref, dis, next, 0, VIF_16BIT);
}

DEVICE void vif_scale1(Work w, VifArgs args, LOCAL VifTile *tile, GLOBAL const uint16_t *log,
                       GLOBAL VifTotals *totals, GLOBAL const uint32_t *both, GLOBAL uint32_t *next)
{
    vif_tile(w, args, tile, log, totals, both, both, next, 1, VIF_PACKED);
}

DEVICE void vif_scale2(Work w, VifArgs args, LOCAL VifTile *tile, GLOBAL const uint16_t *log,
                       GLOBAL VifTotals *totals, GLOBAL const uint32_t *both, GLOBAL uint32_t *next)
{
    vif_tile(w, args, tile, log, totals, both, both, next, 2, VIF_PACKED);
}

DEVICE void vif_scale3(Work w, VifArgs args, LOCAL VifTile *tile, GLOBAL const uint16_t *log,
                       GLOBAL VifTotals *totals, GLOBAL const uint32_t *both)
{
    vif_tile(w, args, tile, log, totals, both, both, 0, 3, VIF_PACKED);
}

#define KERNELS(K)                                                                                 \
    K(vif_scale0_8bit, VifArgs, VifTile, VIF_GROUP, 5)                                             \
    K(vif_scale0_15bit, VifArgs, VifTile, VIF_GROUP, 5)                                            \
    K(vif_scale0_16bit, VifArgs, VifTile, VIF_GROUP, 5)                                            \
    K(vif_scale1, VifArgs, VifTile, VIF_GROUP, 4)                                                  \
    K(vif_scale2, VifArgs, VifTile, VIF_GROUP, 4)                                                  \
    K(vif_scale3, VifArgs, VifTile, VIF_GROUP, 3)

#define KERNEL_SHAPES(S)                                                                           \
    S(vif_scale0_8bit, 16, 256)                                                                    \
    S(vif_scale0_15bit, 16, 256)                                                                   \
    S(vif_scale0_16bit, 16, 256)                                                                   \
    S(vif_scale1, 16, 256)                                                                         \
    S(vif_scale2, 16, 256)                                                                         \
    S(vif_scale3, 16, 256)
