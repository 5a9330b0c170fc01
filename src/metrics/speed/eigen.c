/* Eigenvalues by Householder reduction and implicit QR iteration with Wilkinson's shift (Golub and
 * Van Loan, Matrix Computations, chapter 8). A library will not do: each step rounds as libvmaf's
 * does, because that decides which planes count as singular. */
#include <math.h>

#include "metrics/speed/speed.h"

enum { ORDER = SPEED_ORDER, MAX_SWEEPS = 500 };
#define NEGLIGIBLE 1e-6

/* Clears column c of a symmetric matrix below its subdiagonal entry, and returns that entry. */
static float reflect(SpeedMatrix *m, int c)
{
    const float *column = m->at[c], head = column[c + 1];
    float squares = 0;
    for (int i = c + 2; i < ORDER; i++)
        squares += column[i] * column[i];
    const float tail = sqrtf(squares);
    if (tail == 0)
        return head;

    const float length = sqrtf(head * head + tail * tail), entry = head >= 0 ? -length : length;
    const float tau = (entry - head) / entry;
    SpeedVector v = {0}, x = {0};
    v.at[c + 1] = 1;
    for (int i = c + 2; i < ORDER; i++)
        v.at[i] = column[i] / (head - entry);

    /* Whole rows are updated; what lands in the finished columns is never read. */
    for (int j = c + 1; j < ORDER; j++)
        for (int i = 0; i < SPEED_QUADS; i++)
            x.quads[i] += tau * m->quads[j][i] * v.at[j];
    float dot = 0;
    for (int i = c + 1; i < ORDER; i++)
        dot += x.at[i] * v.at[i];
    for (int i = 0; i < SPEED_QUADS; i++)
        x.quads[i] += -(tau / 2) * dot * v.quads[i];
    for (int i = c + 1; i < ORDER; i++)
        for (int j = (c + 1) / 4; j < SPEED_QUADS; j++)
            m->quads[i][j] -= x.at[i] * v.quads[j] + v.at[i] * x.quads[j];
    return entry;
}

/* From here on, d is the diagonal of a tridiagonal matrix and e its subdiagonal. */

static void deflate(const float *d, float *e, int first, int last)
{
    for (int i = first; i < last; i++)
        if (fabsf(e[i]) < NEGLIGIBLE * (fabsf(d[i]) + fabsf(d[i + 1])))
            e[i] = 0;
}

static float wilkinson_shift(const float *d, const float *e, int last)
{
    const float delta = (d[last - 1] - d[last]) / 2, t = e[last - 1];
    const float step = t * (t / (fabsf(delta) + sqrtf(delta * delta + t * t)));
    if (delta == 0)
        return d[last] - fabsf(t);
    return delta > 0 ? d[last] - step : d[last] + step;
}

typedef struct Rotation {
    float c, s;
} Rotation;

/* The Givens rotation that clears z. */
static Rotation givens(float x, float z)
{
    if (z == 0)
        return (Rotation){1, 0};
    const bool steep = fabsf(z) > fabsf(x);
    const float t = steep ? -x / z : -z / x;
    const double squared = 1 + t * t;
    const float larger = (float)(1 / sqrt(squared));
    return steep ? (Rotation){larger * t, larger} : (Rotation){larger, larger * t};
}

static void sweep(float *d, float *e, int first, int last)
{
    float shift = wilkinson_shift(d, e, last);
    if (NEGLIGIBLE * fabsf(shift) > fabsf(d[first]) + fabsf(e[first]))
        shift = 0;

    float x = d[first] - shift, z = e[first];
    for (int i = first; i < last; i++) {
        const Rotation rotation = givens(x, z);
        const float c = rotation.c, s = rotation.s, upper = d[i], side = e[i], lower = d[i + 1];
        const float u = s * upper + c * side, v = s * side + c * lower;
        if (i > first)
            e[i - 1] = c * x - s * z;
        d[i] = c * (c * upper - s * side) + s * (s * lower - c * side);
        e[i] = c * u - s * v;
        d[i + 1] = s * u + c * v;
        if (i + 1 < last) {
            x = e[i];
            z = -s * e[i + 1];
            e[i + 1] *= c;
        }
    }
}

void fv_speed_eigenvalues(const SpeedMatrix *matrix, float values[SPEED_ORDER])
{
    SpeedMatrix m = *matrix;
    float *d = values, e[ORDER - 1];
    for (int c = 0; c < ORDER - 1; c++)
        e[c] = reflect(&m, c);
    for (int i = 0; i < ORDER; i++)
        d[i] = m.at[i][i];

    deflate(d, e, 0, ORDER - 1);
    int last = ORDER - 1;
    for (int sweeps = 0; sweeps < MAX_SWEEPS; sweeps++) {
        while (last > 0 && e[last - 1] == 0)
            last--;
        if (last == 0)
            break;
        int first = last - 1;
        while (first > 0 && e[first - 1] != 0)
            first--;
        sweep(d, e, first, last);
        deflate(d, e, first, last);
    }
}
