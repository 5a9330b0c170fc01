/* SpEED's matrix products, for every tier. Each lane holds a whole sum of its own, so the order of
 * additions is the same at any vector width. */
#include "kernel/real_double.h"
#include "metrics/speed/speed.h"

enum { STRIP = 8, STRIP_VECTORS = STRIP / DOUBLE_LANES, ROW_VECTORS = SPEED_ROW / REAL_LANES };

STATIC_ASSERT(STRIP - SPEED_BLOCK == SPEED_SLACK, "a window's row is loaded as a strip");

typedef struct Window {
    _Alignas(CACHE_LINE) double centred[SPEED_ROW];
} Window;

/* Copies a window's 25 samples, less their means. Each row is stored as STRIP values, of which the
 * next row overwrites the surplus. */
ALWAYS_INLINE void centre_window(Window *window, const float *corner, int pitch, const double *mean)
{
    UNROLL
    for (int i = SPEED_ROW - STRIP; i < SPEED_ROW; i += DOUBLE_LANES)
        double_store(window->centred + i, (Double){0});
    UNROLL
    for (int y = 0; y < SPEED_BLOCK; y++) {
        UNROLL
        for (int x = 0; x < STRIP; x += DOUBLE_LANES) {
            const Double samples = double_load_floats(corner + y * pitch + x);
            const int i = y * SPEED_BLOCK + x;
            double_store(window->centred + i, samples - double_load(mean + i));
        }
    }
}

/* SPEED_BLOCK rows by STRIP columns of the products. */
ALWAYS_INLINE void add_strip(SpeedMoments *moments, const Window *windows, int count, int top,
                             int left)
{
    Double sum[SPEED_BLOCK * STRIP_VECTORS];
    UNROLL
    for (int n = 0; n < COUNT(sum); n++)
        sum[n] = double_load(
            &moments->products[top + n / STRIP_VECTORS][left + n % STRIP_VECTORS * DOUBLE_LANES]);
    for (const Window *window = windows; window < windows + count; window++) {
        UNROLL
        for (int n = 0; n < COUNT(sum); n++)
            sum[n] += window->centred[top + n / STRIP_VECTORS] *
                      double_load(window->centred + left + n % STRIP_VECTORS * DOUBLE_LANES);
    }
    UNROLL
    for (int n = 0; n < COUNT(sum); n++) {
        double *row = moments->products[top + n / STRIP_VECTORS];
        double_store(row + left + n % STRIP_VECTORS * DOUBLE_LANES, sum[n]);
    }
}

static void add_products(SpeedMoments *moments, const float *corner, int pitch, int count)
{
    assert(count <= SPEED_RUN);
    Window windows[SPEED_RUN];
    for (int x = 0; x < count; x++)
        centre_window(&windows[x], corner + x, pitch, moments->mean);
    for (int top = 0; top < SPEED_ORDER; top += SPEED_BLOCK)
        for (int left = 0; left < top + SPEED_BLOCK; left += STRIP)
            add_strip(moments, windows, count, top, left);
}

static void multiply(SpeedMatrix *out, const SpeedMatrix *a, const SpeedMatrix *b, int first)
{
    for (int i = first; i < SPEED_ORDER; i++) {
        Real sum[ROW_VECTORS] = {0};
        for (int k = first; k < SPEED_ORDER; k++) {
            UNROLL
            for (int v = 0; v < ROW_VECTORS; v++)
                sum[v] += a->at[i][k] * real_load(&b->at[k][v * REAL_LANES]);
        }
        UNROLL
        for (int v = 0; v < ROW_VECTORS; v++)
            real_store(&out->at[i][v * REAL_LANES], sum[v]);
    }
}

void TIERED(fv_speed_init)(SpeedDsp *dsp)
{
    TIERED(fv_filter_init)(&dsp->filter);
    dsp->add_products = add_products;
    dsp->multiply = multiply;
}
