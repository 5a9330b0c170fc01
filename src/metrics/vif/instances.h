/* Specialises measure_band() for each scale and sample size, and fills the function table with the
 * results. Include it at the end of a file that defines measure_band(). */

static void band_0_8bit(const VifState *state, const VifBand *band, void *scratch, VifSums *sums)
{
    measure_band(state, band, scratch, sums, 0, false);
}

static void band_0_16bit(const VifState *state, const VifBand *band, void *scratch, VifSums *sums)
{
    measure_band(state, band, scratch, sums, 0, true);
}

static void band_1(const VifState *state, const VifBand *band, void *scratch, VifSums *sums)
{
    measure_band(state, band, scratch, sums, 1, true);
}

static void band_2(const VifState *state, const VifBand *band, void *scratch, VifSums *sums)
{
    measure_band(state, band, scratch, sums, 2, true);
}

static void band_3(const VifState *state, const VifBand *band, void *scratch, VifSums *sums)
{
    measure_band(state, band, scratch, sums, 3, true);
}

void TIERED(fv_vif_init)(VifDsp *dsp, int depth)
{
    *dsp = (VifDsp){{depth > 8 ? band_0_16bit : band_0_8bit, band_1, band_2, band_3}};
}
