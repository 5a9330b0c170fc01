/* Scores two band-passed planes. Each 5x5 block is modelled as a Gaussian vector with the plane's
 * covariance, times a variance of its own.
 *
 * Every rounding here is libvmaf's. Rounding alone decides whether equal planes score 0 or 1e-6,
 * and the VMAF v1 models treat exactly 0 as a special case, worth several points. So equal planes
 * must not be given a short cut. */
#include <math.h>

#include "metrics/speed/speed.h"

enum { ORDER = SPEED_ORDER, BLOCK = SPEED_BLOCK };
#define SINGULAR 1e-6
#define LOG2_2_PI_E 4.094191170361282

/* A plane's covariance matrix K: its eigenvalues, and its QR decomposition, with q * K = r. */
typedef struct Statistics {
    SpeedMatrix q, r;
    float eigenvalues[ORDER];
} Statistics;

static void find_means(const SpeedState *state, const float *plane, double *mean)
{
    const int width = state->sizes.width;
    Quad left[BLOCK] = {0};
    float right[BLOCK] = {0};
    for (int y = 0; y + BLOCK <= state->sizes.height; y++) {
        for (int x = 0; x + BLOCK <= width; x++) {
            UNROLL
            for (int row = 0; row < BLOCK; row++) {
                const float *samples = plane + (ptrdiff_t)(y + row) * width + x;
                left[row] += *(const Quad *)samples;
                right[row] += samples[4];
            }
        }
    }
    UNROLL
    for (int i = 0; i < ORDER; i++) {
        const float sum = i % BLOCK < 4 ? left[i / BLOCK][i % BLOCK % 4] : right[i / BLOCK];
        mean[i] = sum / (float)speed_windows(state);
    }
}

static void find_covariance(const Pass *pass, const float *plane, SpeedMatrix *covariance)
{
    const SpeedDsp *dsp = pass->dsp;
    const SpeedState *state = pass->state;
    const int width = state->sizes.width, across = width - BLOCK + 1;
    SpeedMoments moments = {0};
    find_means(state, plane, moments.mean);
    for (int y = 0; y + BLOCK <= state->sizes.height; y++)
        for (int x = 0; x < across; x += SPEED_RUN)
            dsp->add_products(&moments, plane + y * width + x, width, imin(SPEED_RUN, across - x));

    *covariance = (SpeedMatrix){0};
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j <= i; j++)
            covariance->at[i][j] = covariance->at[j][i] =
                (float)(moments.products[i][j] / speed_windows(state));
}

static float norm(const float *v, int first)
{
    float squares = 0;
    for (int i = first; i < ORDER; i++)
        squares += v[i] * v[i];
    return sqrtf(squares);
}

/* The reflection that clears column c of z below the diagonal, from row and column c on. */
static void find_reflection(const SpeedMatrix *z, int c, SpeedMatrix *reflection)
{
    SpeedVector v = {0};
    for (int i = c; i < ORDER; i++)
        v.at[i] = z->at[i][c];
    v.at[c] += norm(v.at, c);
    const float length = norm(v.at, c);
    for (int j = 0; j < SPEED_QUADS; j++)
        v.quads[j] /= length;
    for (int i = c; i < ORDER; i++) {
        for (int j = 0; j < SPEED_QUADS; j++)
            reflection->quads[i][j] = -2 * v.at[i] * v.quads[j];
        reflection->at[i][i] += 1;
    }
}

static void factorise(const SpeedDsp *dsp, const SpeedMatrix *covariance, Statistics *statistics)
{
    SpeedMatrix z[2] = {*covariance}, q[2] = {0}, reflection;
    for (int i = 0; i < ORDER; i++)
        q[0].at[i][i] = 1;
    for (int c = 0; c < ORDER - 1; c++) {
        const int from = c % 2, to = !from;
        find_reflection(&z[from], c, &reflection);
        dsp->multiply(&z[to], &reflection, &z[from], c);
        dsp->multiply(&q[to], &reflection, &q[from], c);
        memcpy(q[from].at[c], q[to].at[c], sizeof(q[to].at[c]));
    }
    statistics->q = q[(ORDER - 1) % 2];
    dsp->multiply(&statistics->r, &statistics->q, covariance, 0);
}

/* False if the covariance is singular. */
static bool analyse(const Pass *pass, const float *plane, Statistics *statistics)
{
    SpeedMatrix covariance;
    find_covariance(pass, plane, &covariance);
    fv_speed_eigenvalues(&covariance, statistics->eigenvalues);
    for (int i = 0; i < ORDER; i++)
        if (statistics->eigenvalues[i] < SINGULAR)
            return false;

    factorise(pass->dsp, &covariance, statistics);
    for (int i = 0; i < ORDER; i++)
        if (fabsf(statistics->r.at[i][i]) < SINGULAR)
            return false;
    return true;
}

/* The variances of `count` blocks from number `first` on. With a block as the vector y, its
 * variance is transpose(y) * inverse(K) * y / 25. The blocks are solved together, one in each
 * column. */
static void find_variances(const Pass *pass, const float *plane, const Statistics *statistics,
                           int first, int count, float *restrict variances)
{
    const int width = ((const SpeedState *)pass->state)->sizes.width, across = width / BLOCK;
    SpeedMatrix y = {0}, x;
    for (int n = 0; n < count; n++) {
        const float *corner = plane + ((first + n) / across * width + (first + n) % across) * BLOCK;
        UNROLL
        for (int i = 0; i < ORDER; i++)
            y.at[i][n] = corner[i / BLOCK * width + i % BLOCK];
    }

    ((const SpeedDsp *)pass->dsp)->multiply(&x, &statistics->q, &y, 0);
    for (int i = ORDER - 1; i >= 0; i--) {
        const float *r = statistics->r.at[i];
        Quad rest[SPEED_QUADS];
        for (int n = 0; n < SPEED_QUADS; n++)
            rest[n] = x.quads[i][n];
        for (int j = i + 1; j < ORDER; j++)
            for (int n = 0; n < SPEED_QUADS; n++)
                rest[n] -= x.quads[j][n] * r[j];
        for (int n = 0; n < SPEED_QUADS; n++)
            x.quads[i][n] = rest[n] / r[i];
    }

    SpeedVector sum = {0};
    for (int i = 0; i < ORDER; i++)
        for (int n = 0; n < SPEED_QUADS; n++)
            sum.quads[n] += x.quads[i][n] * y.quads[i][n] / (float)ORDER;
    memcpy(variances, sum.at, sizeof(sum.at));
}

/* Twice the entropy of a unit of this variance, in bits. */
static double gaussian_entropy(double variance)
{
    return log2(variance) + LOG2_2_PI_E;
}

static void find_entropies(const Statistics *statistics, const float *variances, int count,
                           float noise, float *entropies)
{
    memset(entropies, 0, count * sizeof(*entropies));
    for (int i = 0; i < ORDER; i++)
        for (int n = 0; n < count; n++)
            entropies[n] =
                (float)(entropies[n] +
                        gaussian_entropy(statistics->eigenvalues[i] * variances[n] + noise));
}

/* The distance between a block's two entropies, each weighted by the variances `ref` and `dis`. As
 * in libvmaf, some of the weights are computed in single precision and some in double. */
static float block_distance(int weighting, float ref_entropy, float dis_entropy, float ref,
                            float dis)
{
    const double mixed = 1 + (ref + dis) / 2.0;
    const double weights[][2] = {
        {1 + ref, 1 + dis},
        {1 + ref, 1 + ref},
        {1 + dis, 1 + dis},
        {mixed, mixed},
        {1 + ref, mixed},
        {1 + ref, 1 + (0.75 * ref + 0.25 * dis)},
        {1 + ref, 1 + (0.25 * ref + 0.75 * dis)},
    };
    return fabsf((float)(ref_entropy * log2(weights[weighting][SIDE_REF])) -
                 (float)(dis_entropy * log2(weights[weighting][SIDE_DIS])));
}

/* The variances of a batch of blocks, by side. */
typedef struct Batch {
    int count;
    float variances[2][SPEED_ROW];
} Batch;

static float add_distances(const SpeedOptions *options, const Statistics *statistics,
                           const Batch *batch, float sum)
{
    const float noise = (float)options->noise;
    const float least = (float)(ORDER * gaussian_entropy((1 + (float)options->floor) * noise));
    float ref[SPEED_ROW], dis[SPEED_ROW];
    find_entropies(&statistics[SIDE_REF], batch->variances[SIDE_REF], batch->count, noise, ref);
    find_entropies(&statistics[SIDE_DIS], batch->variances[SIDE_DIS], batch->count, noise, dis);
    for (int n = 0; n < batch->count; n++)
        if (!(ref[n] < least && dis[n] < least))
            sum += block_distance(options->weighting, ref[n], dis[n], batch->variances[SIDE_REF][n],
                                  batch->variances[SIDE_DIS][n]);
    return sum;
}

bool fv_speed_score(const Pass *pass, const float *planes, float scores[MAX_VARIANTS])
{
    const size_t area = speed_area(pass->state);
    const int blocks = (int)(area / ORDER);
    Statistics statistics[2];
    memset(scores, 0, MAX_VARIANTS * sizeof(*scores));
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
        if (!analyse(pass, planes + side * area, &statistics[side]))
            return false;

    for (int first = 0; first < blocks; first += SPEED_ROW) {
        Batch batch = {imin(SPEED_ROW, blocks - first)};
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
            find_variances(pass, planes + side * area, &statistics[side], first, batch.count,
                           batch.variances[side]);
        for (int variant = 0; variant < pass->variants; variant++)
            scores[variant] =
                add_distances(pass->options[variant], statistics, &batch, scores[variant]);
    }
    for (int variant = 0; variant < pass->variants; variant++)
        scores[variant] /= (float)blocks;
    return true;
}
