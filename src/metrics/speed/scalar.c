#include "metrics/speed/speed.h"

static void add_products(SpeedMoments *moments, const float *corner, int pitch, int count)
{
    for (int x = 0; x < count; x++) {
        double centred[SPEED_ORDER];
        for (int i = 0; i < SPEED_ORDER; i++)
            centred[i] = corner[i / SPEED_BLOCK * pitch + i % SPEED_BLOCK + x] - moments->mean[i];
        for (int i = 0; i < SPEED_ORDER; i++)
            for (int j = 0; j <= i; j++)
                moments->products[i][j] += centred[i] * centred[j];
    }
}

static void multiply(SpeedMatrix *out, const SpeedMatrix *a, const SpeedMatrix *b, int first)
{
    for (int i = first; i < SPEED_ORDER; i++) {
        float sum[SPEED_ROW] = {0};
        for (int k = first; k < SPEED_ORDER; k++)
            for (int j = 0; j < SPEED_ROW; j++)
                sum[j] += a->at[i][k] * b->at[k][j];
        memcpy(out->at[i], sum, sizeof(sum));
    }
}

void fv_speed_init_dsp(void *table, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    SpeedDsp *dsp = table;
    fv_filter_init_dsp(&dsp->filter, cpu_flags);
    dsp->add_products = add_products;
    dsp->multiply = multiply;
    INIT_X86(cpu_flags, fv_speed_init, dsp);
}
