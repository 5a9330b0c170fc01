/* CAMBI's last kernel: sums the largest contrasts of each scale's list, by radix selection.
 *
 * It searches for the cut, which is the smallest key that is pooled, one digit in each launch.
 * Launch n makes a histogram of digit n over the keys that agree with the cut so far. The launch
 * for the last digit also sums all larger keys, and one more launch adds the histogram's bins from
 * the cut upwards. Most lists are short enough to be pooled whole; then one launch sums them, and
 * the others return at once. */
#include "metrics/cambi/geometry.h"

enum { CAMBI_ITEM_BINS = CAMBI_BINS / CAMBI_SELECT_GROUP };

/* The digits of the cut that are known so far, and its rank among the keys that share them. */
typedef struct CambiCut {
    uint32_t key, rank;
} CambiCut;

typedef struct CambiSelection {
    CambiSum sum;
    uint32_t bins[CAMBI_BINS], shares[CAMBI_SELECT_GROUP];
    uint32_t key, rank;
} CambiSelection;

DEVICE CambiCut cambi_refine_cut(Work w, LOCAL CambiSelection *shared, CambiCut cut, int digit,
                                 GLOBAL const uint32_t *bins)
{
    const int first = w.item * CAMBI_ITEM_BINS;
    uint32_t share = 0, above = 0;
    UNROLL
    for (int i = 0; i < CAMBI_ITEM_BINS; i++)
        share += bins[first + i];
    shared->shares[w.item] = share;
    barrier(w);

    for (int item = w.item + 1; share && item < CAMBI_SELECT_GROUP; item++)
        above += shared->shares[item];
    if (above < cut.rank && cut.rank <= above + share) {
        int bin = first + CAMBI_ITEM_BINS - 1;
        for (; above + bins[bin] < cut.rank; bin--)
            above += bins[bin];
        shared->key = cut.key | (uint32_t)bin << cambi_digit_shift(digit);
        shared->rank = cut.rank - above;
    }
    barrier(w);
    cut.key = shared->key;
    cut.rank = shared->rank;
    return cut;
}

DEVICE CambiSum cambi_add(CambiSum sum, float contrast, uint32_t times)
{
    sum.whole += (uint64_t)times * cambi_whole(contrast);
    sum.fraction += (uint64_t)times * cambi_fraction(contrast);
    return sum;
}

DEVICE void cambi_select(Work w, CambiSelectArgs args, LOCAL CambiSelection *shared,
                         GLOBAL const CambiTables *tables, GLOBAL const float *lists,
                         GLOBAL CambiTally *tally, GLOBAL CambiSum *totals)
{
    const int scale = w.group_y, last = CAMBI_DIGITS - 1;
    const uint32_t count = tally->listed[scale], start = w.group_x * CAMBI_SELECT_GROUP;
    CambiCut cut = {0, tables->layers[scale].pooled};
    const bool selecting = count > cut.rank;
    if (start >= count || (!selecting && args.digit != last))
        return;

    for (int bin = w.item; bin < CAMBI_BINS; bin += CAMBI_SELECT_GROUP)
        shared->bins[bin] = 0;
    if (w.item == 0)
        shared->sum.whole = shared->sum.fraction = 0;
    barrier(w);
    for (int digit = 0; selecting && digit < args.digit; digit++)
        cut = cambi_refine_cut(w, shared, cut, digit, tally->bins[scale][digit]);

    CambiSum sum = {0, 0};
    if (args.digit <= last) {
        GLOBAL const float *list = lists + tables->layers[scale].offset;
        const int shift = cambi_digit_shift(args.digit);
        for (uint32_t i = start + w.item; i < count;
             i += CAMBI_SELECT_GROUPS * CAMBI_SELECT_GROUP) {
            const uint32_t key = cambi_key(list[i]), bin = (key - cut.key) >> shift;
            if (selecting && bin < CAMBI_BINS && key >= cut.key)
                atomic_add_local(&shared->bins[bin], 1);
            else if (key >= cut.key)
                sum = cambi_add(sum, list[i], 1);
        }
        barrier(w);
        for (int bin = w.item; bin < CAMBI_BINS; bin += CAMBI_SELECT_GROUP)
            if (shared->bins[bin])
                atomic_add_global(&tally->bins[scale][args.digit][bin], shared->bins[bin]);
        if (args.digit < last)
            return;
    } else {
        const uint32_t cut_bin = cut.key % CAMBI_BINS;
        for (uint32_t bin = cut_bin + w.item; bin < CAMBI_BINS; bin += CAMBI_SELECT_GROUP)
            sum = cambi_add(sum, cambi_from_key(cut.key - cut_bin + bin),
                            bin == cut_bin ? cut.rank : tally->bins[scale][last][bin]);
    }

    group_add64(w, &shared->sum.whole, sum.whole);
    group_add64(w, &shared->sum.fraction, sum.fraction);
    barrier(w);
    if (w.item == 0) {
        GLOBAL CambiSum *total = &totals[args.side * CAMBI_SCALES + scale];
        atomic_add_global64(&total->whole, shared->sum.whole);
        atomic_add_global64(&total->fraction, shared->sum.fraction);
    }
}
