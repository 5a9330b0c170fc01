/* The map of ADM's local loss: the reference's weighted detail, less what the numerator keeps of it
 * after decoupling and masking. The score pools both in cube norms; the map takes plain sizes. */
#include <math.h>

#include "metrics/adm/adm.h"
#include "metrics/maps.h"

typedef struct Losses {
    AdmObserver observer;
    const AdmScale *scales;
    float *planes[ADM_SCALES];
} Losses;

/* Converts a result of adm_signal() from fixed point. */
static float real_size(double signal, int s, int band)
{
    static const int fraction_bits[ADM_SCALES][ADM_BANDS] = {
        {27, 27, 29}, {25, 25, 25}, {23, 23, 23}, {22, 22, 22}};
    return (float)ldexp(signal, -fraction_bits[s][band]);
}

/* Index 0 is left of the window, as in the rows that an observer is given. */
static float *row_of(const Losses *losses, int s, int y)
{
    const AdmAxis *x = &losses->scales[s].x;
    return losses->planes[s] + (ptrdiff_t)y * x->size + x->window.first - 1;
}

static void add_reference(AdmObserver *observer, int s, int y, const BandRows *detail)
{
    const Losses *losses = (Losses *)observer;
    const AdmScale *scale = &losses->scales[s];
    float *row = row_of(losses, s, y);
    for (int x = 1; x <= span_length(scale->x.window); x++) {
        for (int band = 0; band < ADM_BANDS; band++) {
            const int32_t value = coefficient_at(detail->band[band], x, s > 0);
            row[x] += real_size(adm_signal(value, scale->variant[0].weight[band], s > 0), s, band);
        }
    }
}

static void subtract_kept(AdmObserver *observer, int s, int y, const BandRows *signal,
                          const PartRow *const masker[3])
{
    const Losses *losses = (Losses *)observer;
    const AdmScale *scale = &losses->scales[s];
    float *row = row_of(losses, s, y);
    for (int x = 1; x <= span_length(scale->x.window); x++) {
        const uint32_t mask = mask_at(masker, x);
        float kept = 0;
        for (int band = 0; band < ADM_BANDS; band++)
            kept += real_size(unmasked_at(scale->variant, signal, mask, band, x, s > 0), s, band);
        row[x] = fmaxf(row[x] - kept, 0);
    }
}

static FoveaStatus draw(const Drawing *drawing)
{
    Losses losses = {{add_reference, subtract_kept},
                     ((const AdmState *)drawing->pass->state)->scale};
    const size_t size = (size_t)losses.scales[0].x.size * losses.scales[0].y.size;
    float *memory = calloc(1 + ADM_SCALES * size, sizeof(float)); /* with a column -1 */
    if (!memory)
        return fv_no_memory(drawing->error);
    for (int s = 0; s < ADM_SCALES; s++)
        losses.planes[s] = memory + 1 + s * size;

    fv_adm_observe(drawing->pass, drawing->frames, drawing->scratch, drawing->totals,
                   &losses.observer);
    for (int s = 0; s < ADM_SCALES; s++) {
        const AdmScale *scale = &losses.scales[s];
        const Cells cells = {losses.planes[s], scale->x.size, scale->y.size, 2 << s, 2 << s};
        fv_add_cells(drawing, &cells, 1.0f / ADM_SCALES);
    }
    free(memory);
    return FOVEA_OK;
}

const MapSource fv_map_adm_loss = {
    {"adm_loss", "ADM's local loss of detail, which is one input of VMAF; it ignores the borders",
     "visible steps", 2},
    &fv_metric_adm,
    draw,
    "integer_adm2",
    .for_models = true,
};
