#include "tiers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"
#include "os/clock.h"
#include "picture/picture.h"
#include "util/text.h"

typedef void (*Function)(void);

/* Any metric's table of functions. */
typedef struct Table {
    Function entry[64];
} Table;

const char *tiers_program;

static Table table_for(const Pass *pass, const Metric *metric, unsigned cpu_flags)
{
    Table table = {0};
    assert_in_range(metric->dsp_size, 0, sizeof(table));
    metric->init_dsp(&table, &pass->format, cpu_flags);
    return table;
}

/* The flags of this processor's next tier above `flags`, or 0 if there is none. */
static unsigned next_tier(unsigned flags)
{
    const unsigned rest = fv_cpu_flags(0) & ~flags;
    return rest ? flags | (rest & -rest) : 0;
}

/* Static functions have no dynamic symbols. In nm's list, they lie as far from this function as
 * they do in memory. */
const char *function_name(const Pass *pass, const Metric *metric, unsigned cpu_flags, int index)
{
    static char name[128];
    char command[1024], line[256];
    const uintptr_t function = (uintptr_t)table_for(pass, metric, cpu_flags).entry[index];
    uintptr_t wanted = 0;
    fv_format(name, sizeof(name), "function %d", index);
    fv_format(command, sizeof(command), "nm '%s'", tiers_program);
    for (int round = 0; round < 2; round++) {
        FILE *symbols = popen(command, "r");
        while (symbols && fgets(line, sizeof(line), symbols)) {
            line[strcspn(line, "\n")] = '\0';
            const uintptr_t address = strtoull(line, NULL, 16);
            const char *space = strrchr(line, ' '), *symbol = space ? space + 1 : line;
            if (strcmp(symbol, __func__) == 0)
                wanted = address + (function - (uintptr_t)function_name);
            else if (wanted && address == wanted)
                fv_format(name, sizeof(name), "%s", symbol);
        }
        if (symbols)
            pclose(symbols);
    }
    return name;
}

static FoveaStatus try_table(const Trial *trial, Table table, FoveaError *error)
{
    Pass pass = trial->pass;
    pass.dsp = &table;
    return fv_trial_on_cpu(trial, &pass, error);
}

/* Swaps the functions of each tier into plain C's table one at a time, then all. */
int compare_tiers(const Trial *trial, const char *label)
{
    const Table plain = table_for(&trial->pass, trial->metric, 0);
    Table lower = plain;
    FoveaError error;
    int total = 0;
    for (unsigned flags = next_tier(0); flags; flags = next_tier(flags)) {
        const Table tier = table_for(&trial->pass, trial->metric, flags);
        int swapped = 0;
        for (int i = 0; i < COUNT(tier.entry); i++) {
            if (tier.entry[i] == lower.entry[i])
                continue;
            Table mixed = plain;
            mixed.entry[i] = tier.entry[i];
            if (try_table(trial, mixed, &error) != FOVEA_OK)
                fail_because("%s in %s, %s: %s",
                             function_name(&trial->pass, trial->metric, flags, i),
                             fv_cpu_name(flags), label, error.message);
            swapped++;
        }
        if (swapped > 1 && try_table(trial, tier, &error) != FOVEA_OK)
            fail_because("all of %s together, %s: %s", fv_cpu_name(flags), label, error.message);
        if (trial->pass.input.operation && fv_trial_on_tier(trial, flags, &error) != FOVEA_OK)
            fail_because("the operation %s in %s, %s: %s", trial->pass.input.operation->name,
                         fv_cpu_name(flags), label, error.message);
        total += swapped;
        lower = tier;
    }
    return total;
}

static void *allocate_filled(size_t size, int filler)
{
    void *block = alloc_aligned(size);
    if (!block)
        fail_because("out of memory");
    return memset(block, filler, size);
}

/* Encodes of a trial's reference, of different kinds, and the memory to measure them. */
typedef struct Group {
    const Trial *trial;
    int count;
    FoveaPicture encodes[MAX_SHARED_ENCODES];
    Frames frames[MAX_SHARED_ENCODES];
    void *scratch, *totals[MAX_SHARED_ENCODES];
} Group;

static void open_group(Group *group, const Trial *trial, int count)
{
    const Pass *pass = &trial->pass;
    *group = (Group){trial, count, .scratch = allocate_filled(pass->scratch_size, 0xc3)};
    for (int e = 0; e < count; e++) {
        const Pattern pattern = (Pattern)(e % PATTERN_COUNT);
        if (fv_pattern_picture(&group->encodes[e], &pass->format, pattern, SIDE_DIS, MAX_HISTORY,
                               e) < 0)
            fail_because("out of memory");
        group->frames[e].ref[0] = fv_picture_image(&trial->pictures[0][SIDE_REF]);
        group->frames[e].dis[0] = fv_picture_image(&group->encodes[e]);
        group->totals[e] = allocate_filled(pass->totals_size, 0);
    }
}

static void close_group(Group *group)
{
    for (int e = 0; e < group->count; e++) {
        fovea_picture_release(&group->encodes[e]);
        fv_aligned_free(group->totals[e]);
    }
    fv_aligned_free(group->scratch);
}

/* Returns the seconds that it took. */
static double measure_group(Group *group, unsigned flags, bool together)
{
    const Metric *metric = group->trial->metric;
    Pass pass = group->trial->pass;
    Table table = table_for(&pass, metric, flags);
    pass.dsp = &table;
    for (int e = 0; e < group->count; e++)
        memset(group->totals[e], 0, pass.totals_size);

    const double start = fv_clock_seconds();
    if (together)
        metric->measure_encodes(&pass, group->frames, group->count, group->scratch, group->totals);
    else
        for (int e = 0; e < group->count; e++)
            metric->measure(&pass, &group->frames[e], group->scratch, group->totals[e]);
    return fv_clock_seconds() - start;
}

void compare_shared_encodes(const Trial *trial, int count)
{
    Group alone, together;
    open_group(&alone, trial, count);
    open_group(&together, trial, count);
    measure_group(&alone, 0, false);
    unsigned flags = 0;
    do {
        measure_group(&together, flags, true);
        for (int e = 0; e < count; e++)
            if (memcmp(alone.totals[e], together.totals[e], trial->pass.totals_size) != 0)
                fail_because("encode %d of %d differs in %s", e, count, fv_cpu_name(flags));
        flags = next_tier(flags);
    } while (flags);
    close_group(&alone);
    close_group(&together);
}

static void time_shared_encodes(const Trial *trial)
{
    Group group;
    open_group(&group, trial, 4);
    double alone = INFINITY, together = INFINITY;
    for (int run = 0; run < 8; run++) {
        alone = fmin(alone, measure_group(&group, fv_cpu_flags(0), false));
        together = fmin(together, measure_group(&group, fv_cpu_flags(0), true));
    }
    printf("  Four encodes: %.3f ms one by one, %.3f ms together\n", 1000 * alone, 1000 * together);
    close_group(&group);
}

/* The least of as many runs as fit in a fifth of a second, and of two at least. */
static double milliseconds(const Trial *trial, Table table)
{
    const double begun = fv_clock_seconds();
    double least = INFINITY;
    for (int run = 0; run < 2 || fv_clock_seconds() < begun + 0.2; run++) {
        FoveaError error;
        const double start = fv_clock_seconds();
        if (try_table(trial, table, &error) != FOVEA_OK)
            fail_because("%s", error.message);
        least = fmin(least, fv_clock_seconds() - start);
    }
    return 1000 * least;
}

static void time_trial(const Trial *trial)
{
    const Table plain = table_for(&trial->pass, trial->metric, 0);
    Table lower = plain;
    printf("  %-30s %9.3f ms\n", fv_cpu_name(0), milliseconds(trial, plain));
    for (unsigned flags = next_tier(0); flags; flags = next_tier(flags)) {
        const Table tier = table_for(&trial->pass, trial->metric, flags);
        const double whole = milliseconds(trial, tier);
        printf("  %-30s %9.3f ms\n", fv_cpu_name(flags), whole);
        for (int i = 0; i < COUNT(tier.entry); i++) {
            if (tier.entry[i] == lower.entry[i])
                continue;
            Table without = tier;
            without.entry[i] = lower.entry[i];
            printf("    %-22s saves %9.3f ms\n",
                   function_name(&trial->pass, trial->metric, flags, i),
                   milliseconds(trial, without) - whole);
        }
        lower = tier;
    }
}

void time_tiers(const TestOptions *sets)
{
    for (int depth = 8; depth <= 10; depth += 2) {
        Trial trial;
        FoveaError error;
        const FoveaFormat format = {1920, 1080, depth, FOVEA_LAYOUT_420};
        if (fv_open_test_case(sets, 0, format, PATTERN_SCENE, &trial, &error) != FOVEA_OK)
            fail_because("%s", error.message);
        printf("%s, 1080p at %d bits\n", sets->metric->name, depth);
        time_trial(&trial);
        if (sets->metric->measure_encodes)
            time_shared_encodes(&trial);
        fv_trial_close(&trial);
    }
}
