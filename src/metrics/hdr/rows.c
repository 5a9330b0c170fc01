/* The errors of a run of pixels, for scalar code and every instruction set. */
#include "metrics/hdr/hdr.h"
#include "metrics/hdr/math.h"
#include "ops/colour/rgb_rows.h"

ALWAYS_INLINE void add_errors(const HdrArgs *shared, const HdrRun *given, HdrTotals *totals,
                              bool itp)
{
    const HdrArgs args = *shared;
    const HdrRun run = *given;
    assert(run.count % REAL_LANES == 0 && run.count <= TALLY_CAPACITY);
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
        for (int x = 0; x < run.count; x += REAL_LANES)
            rgb_store(run.rows[side], x, hdr_encode(&args, rgb_load(run.rows[side], x), itp));

    Tally coarse = {0}, fine = {0};
    for (int x = 0; x < run.count; x += REAL_LANES) {
        const FixedError error =
            hdr_error(rgb_load(run.rows[SIDE_REF], x), rgb_load(run.rows[SIDE_DIS], x), itp);
        tally_add(&coarse, error.coarse);
        fine.low += error.fine; /* it fits 16 bits, so it need not be split */
    }
    totals->coarse += (uint64_t)tally_total(coarse);
    totals->fine += (uint64_t)tally_total(fine);
}

static void add_itp(const HdrArgs *args, const HdrRun *run, HdrTotals *totals)
{
    add_errors(args, run, totals, true);
}

static void add_pu21(const HdrArgs *args, const HdrRun *run, HdrTotals *totals)
{
    add_errors(args, run, totals, false);
}

void TIERED(fv_hdr_init)(HdrDsp *dsp)
{
    dsp->add_itp = add_itp;
    dsp->add_pu21 = add_pu21;
}
