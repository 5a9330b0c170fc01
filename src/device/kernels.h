/* The device layer's own kernels. */
#include "device/ingest.h"
#include "device/probe.h"

/* Every other sample of eight bytes. */
DEVICE uint32_t pick_component(uint32_t low, uint32_t high, int component, bool wide)
{
    if (wide)
        return byte_perm(low, high, component ? 0x7632u : 0x5410u);
    return byte_perm(low, high, component ? 0x7531u : 0x6420u);
}

DEVICE u32x4 load_chunk(GLOBAL const uint8_t *from, IngestSource source, bool wide)
{
    const u32x4 low = *(GLOBAL const u32x4 *)from;
    if (source.step == 1)
        return low;
    const u32x4 high = *(GLOBAL const u32x4 *)(from + INGEST_CHUNK);
    u32x4 chunk;
    chunk.x = pick_component(low.x, low.y, source.component, wide);
    chunk.y = pick_component(low.z, low.w, source.component, wide);
    chunk.z = pick_component(high.x, high.y, source.component, wide);
    chunk.w = pick_component(high.z, high.w, source.component, wide);
    return chunk;
}

/* Four bytes of a chunk from `first` on, one by one. Those past `size` are zero, and not read. */
DEVICE uint32_t gather_word(GLOBAL const uint8_t *from, IngestSource source, bool wide, int first,
                            int size)
{
    const int sample_size = wide ? 2 : 1;
    uint32_t word = 0;
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int within = wide ? i & 1 : 0, sample = first + i - within;
        if (sample < size)
            word |= (uint32_t)from[sample * source.step + source.component * sample_size + within]
                    << 8 * i;
    }
    return word;
}

/* Two 16-bit samples. Sets bits of `excess` if either is above `peak`. */
DEVICE uint32_t clamp_pair(uint32_t pair, int shift, uint32_t peak, PRIVATE uint32_t *excess)
{
    const uint32_t low = (pair & 0xffffu) >> shift, high = pair >> 16 >> shift;
    *excess |= (low | high) & ~peak;
    return umin(low, peak) | umin(high, peak) << 16;
}

/* An item reads nothing that another writes, so an unflipped planar source may be its own plane. */
DEVICE void ingest(Work w, IngestArgs args, LOCAL NoLocal *unused, GLOBAL const uint8_t *first,
                   GLOBAL const uint8_t *second, GLOBAL u32x4 *first_plane,
                   GLOBAL u32x4 *second_plane, GLOBAL uint32_t *clamped)
{
    (void)unused;
    const uint32_t index = w.group_x * INGEST_GROUP + w.item;
    const int y = (int)(index / (uint32_t)args.chunks);
    const int x = ((int)index - y * args.chunks) * INGEST_CHUNK;
    if (y >= args.height)
        return;

    IngestSource source = args.first;
    GLOBAL const uint8_t *rows = first;
    GLOBAL u32x4 *plane = first_plane;
    if (w.group_y) {
        source = args.second;
        plane = second_plane;
        if (source.where == INGEST_OWN_BUFFER)
            rows = second;
    }
    if (source.where == INGEST_IN_PLACE)
        rows = (GLOBAL const uint8_t *)plane;
    const uint32_t row = source.flipped ? args.height - 1 - y : y;
    GLOBAL const uint8_t *from = rows + (uint64_t)row * source.stride + x * source.step;
    const bool wide = args.depth > 8;
    const int size = args.row_size - x;

    u32x4 chunk;
    if (source.aligned && size >= INGEST_CHUNK) {
        chunk = load_chunk(from, source, wide);
    } else {
        chunk.x = gather_word(from, source, wide, 0, size);
        chunk.y = gather_word(from, source, wide, 4, size);
        chunk.z = gather_word(from, source, wide, 8, size);
        chunk.w = gather_word(from, source, wide, 12, size);
    }
    if (wide) {
        const uint32_t peak = (1u << args.depth) - 1;
        uint32_t excess = 0;
        chunk.x = clamp_pair(chunk.x, source.shift, peak, &excess);
        chunk.y = clamp_pair(chunk.y, source.shift, peak, &excess);
        chunk.z = clamp_pair(chunk.z, source.shift, peak, &excess);
        chunk.w = clamp_pair(chunk.w, source.shift, peak, &excess);
        if (excess)
            atomic_or_global(clamped, 1u);
    }
    plane[index] = chunk;
}

typedef struct ProbeLocal {
    uint64_t sum64;
    uint32_t sum32, largest, tickets;
    uint32_t passed[PROBE_GROUP];
} ProbeLocal;

/* The grid is two groups high. */
DEVICE void probe(Work w, ProbeArgs args, LOCAL ProbeLocal *group,
                  GLOBAL const ProbeOperands *operands, GLOBAL uint32_t *results,
                  GLOBAL ProbeTotals *totals)
{
    const int index = (2 * w.group_x + w.group_y) * PROBE_GROUP + w.item;
    ProbeOperands in;
    in.a = operands[index].a;
    in.b = operands[index].b;
    in.c = operands[index].c;
    UNROLL
    for (int operation = 0; operation < PROBE_OPERATIONS; operation++)
        results[operation * args.count + index] = probe_apply(operation, in);

    if (w.item == 0) {
        group->sum64 = 0;
        group->sum32 = 0;
        group->largest = 0;
        group->tickets = 0;
    }
    group->passed[w.item] = in.b;
    barrier(w);

    group_add64(w, &group->sum64, probe_join(in));
    group_add32(w, &group->sum32, in.a);
    atomic_max_local(&group->largest, in.b);
    atomic_add_global(&totals->tickets, atomic_add_local(&group->tickets, 1u));
    atomic_add_global(&totals->neighbours, in.a * group->passed[PROBE_GROUP - 1 - w.item]);
    atomic_or_global(&totals->bits, 1u << in.c % 24);
    if (subgroup_any(w, in.c % 16 == 0))
        atomic_add_global(&totals->rare, in.c % 16 == 0 ? 1u : 0u);
    barrier(w);

    if (w.item == PROBE_GROUP - 1) {
        atomic_add_global64(&totals->sum64, group->sum64);
        atomic_add_global(&totals->sum32, group->sum32);
        atomic_max_global(&totals->largest, group->largest);
    }
}

#define KERNELS(K)                                                                                 \
    K(ingest, IngestArgs, NoLocal, INGEST_GROUP, 5)                                                \
    K(probe, ProbeArgs, ProbeLocal, PROBE_GROUP, 3)
