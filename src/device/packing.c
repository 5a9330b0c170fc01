/* Packs a plan's scratch buffers, so that launches reuse the memory of earlier ones. */
#include "device/internal.h"

/* The first and the last launch that name a buffer. */
typedef struct Lifetime {
    int first, last;
} Lifetime;

static Lifetime lifetime_of(const Plan *plan, int buffer)
{
    Lifetime lifetime = {plan->launch_count, -1};
    for (int i = 0; i < plan->launch_count; i++) {
        for (int b = 0; b < MAX_LAUNCH_BUFFERS; b++) {
            if (plan->launches[i].launch.buffers[b].id != buffer + 1)
                continue;
            if (lifetime.last < 0)
                lifetime.first = i;
            lifetime.last = i;
        }
    }
    return lifetime;
}

static size_t padded_size(const Plan *plan, int buffer)
{
    return align_up(plan->buffers[buffer].size, BUFFER_ALIGNMENT);
}

/* Whether `buffer`, placed at `offset`, would share memory with `other` while both are in use. */
static bool collides(const Plan *plan, int buffer, size_t offset, int other, size_t other_offset)
{
    if (other_offset + padded_size(plan, other) <= offset ||
        offset + padded_size(plan, buffer) <= other_offset)
        return false;
    const Lifetime own = lifetime_of(plan, buffer), theirs = lifetime_of(plan, other);
    return theirs.first <= own.last && own.first <= theirs.last;
}

/* The lowest offset, from `offset` on, at which `buffer` collides with no earlier one. */
static size_t first_fit(const Plan *plan, int buffer, size_t offset, const size_t *offsets)
{
    bool moved = true;
    while (moved) {
        moved = false;
        for (int other = 0; other < buffer; other++) {
            if (plan->buffers[other].kind == BUFFER_SCRATCH &&
                collides(plan, buffer, offset, other, offsets[other])) {
                offset = offsets[other] + padded_size(plan, other);
                moved = true;
            }
        }
    }
    return offset;
}

size_t fv_place_scratch(const Plan *plan, size_t start, size_t *offsets)
{
    size_t end = start;
    for (int i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].kind != BUFFER_SCRATCH)
            continue;
        offsets[i] = first_fit(plan, i, start, offsets);
        if (offsets[i] + padded_size(plan, i) > end)
            end = offsets[i] + padded_size(plan, i);
    }
    return end;
}
