/* From features to scores. Every expression keeps libvmaf's order, and so its roundings. */
#include <math.h>

#include "model/internal.h"

static double normalise(const Member *member, const Scale *scale, double value)
{
    return member->rescale ? scale->slope * value + scale->intercept : value;
}

static double denormalise(const Member *member, const Scale *scale, double value)
{
    return member->rescale ? (value - scale->intercept) / scale->slope : value;
}

/* Applies the ChromaCorrection to the normalised features. Like libvmaf, it tests for 0 after
 * normalising and converting back, so that rounding affects the test. */
static void correct_chroma(const Member *member, double *x)
{
    const ChromaCorrection *fix = &member->correction;
    const Scale *chroma_scale = &member->feature_scale[fix->chroma];
    if (denormalise(member, chroma_scale, x[fix->chroma]) != 0)
        return;
    const double adm = denormalise(member, &member->feature_scale[fix->adm], x[fix->adm]);
    x[fix->chroma] = normalise(member, chroma_scale, -fix->gain * adm + fix->gain);
}

/* The score before the transform and the clip. */
static double regress(const Member *member, const double *features)
{
    double x[FOVEA_MAX_FEATURES] = {0};
    for (int i = 0; i < member->svm.dimensions; i++)
        x[i] = normalise(member, &member->feature_scale[i], features[i]);
    if (member->correction.gain != 0)
        correct_chroma(member, x);
    return denormalise(member, &member->score_scale, fv_svm_predict(&member->svm, x));
}

static double polynomial(const Transform *transform, double x)
{
    const bool *has = transform->has_term;
    if (!has[0] && !has[1] && !has[2])
        return x;
    double sum = 0;
    if (has[0])
        sum += transform->term[0];
    if (has[1])
        sum += transform->term[1] * x;
    if (has[2])
        sum += transform->term[2] * x * x;
    return sum;
}

/* The first and last segments extend outwards. */
static double piecewise_linear(const Transform *transform, double x)
{
    const Knot *left = &transform->knot[transform->knots - 2];
    while (left > transform->knot && x < left->x)
        left--;
    const double slope = (left[1].y - left->y) / (left[1].x - left->x);
    return slope * x + (left->y - left->x * slope);
}

static double transformed(const Transform *transform, double input)
{
    double score = polynomial(transform, input);
    if (transform->knots)
        score = piecewise_linear(transform, score);
    if (transform->at_most_input && score > input)
        score = input;
    if (transform->at_least_input && score < input)
        score = input;
    return score;
}

/* Transforms and clips. NaN passes through. */
static double finish(const Member *member, double score)
{
    if (member->transform.active)
        score = transformed(&member->transform, score);
    if (member->clip && score < member->clip_low)
        score = member->clip_low;
    if (member->clip && score > member->clip_high)
        score = member->clip_high;
    return score;
}

/* Not qsort(), which may allocate. */
static void insertion_sort(double *values, int count)
{
    for (int i = 1; i < count; i++) {
        const double value = values[i];
        int at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

static double percentile(const double *sorted, int count, double percent)
{
    const double rank = percent * (count - 1) / 100;
    const int below = (int)floor(rank), above = (int)ceil(rank);
    if (below == above)
        return sorted[below];
    return sorted[below] * (above - rank) + sorted[above] * (rank - below);
}

/* Writes each member's score and then the statistics, which take the first member's transform. */
static void bootstrap(const Member *members, int count, const double *features, double *outputs)
{
    double raw[MAX_MEMBERS] = {0}, sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        raw[i] = regress(&members[i], features);
        outputs[i] = finish(&members[i], raw[i]);
        sum += raw[i];
    }
    const double mean = sum / count;
    for (int i = 0; i < count; i++)
        squares += (raw[i] - mean) * (raw[i] - mean);
    insertion_sort(raw, count);

    /* The standard deviation is scaled by the slope of the transform and the clip at the mean. */
    const double step = 0.01;
    const double slope = (finish(members, mean + step) - finish(members, mean - step)) / (2 * step);
    double *statistics = outputs + count;
    statistics[STAT_BAGGING] = finish(members, mean);
    statistics[STAT_STDDEV] = sqrt(squares / count) * slope;
    statistics[STAT_CI_LOW] = finish(members, percentile(raw, count, 2.5));
    statistics[STAT_CI_HIGH] = finish(members, percentile(raw, count, 97.5));
}

void fovea_model_predict(const FoveaModel *model, const double *features, double *outputs)
{
    outputs[0] = finish(model->member, regress(model->member, features));
    if (model->members > 1)
        bootstrap(model->member + 1, model->members - 1, features, outputs + 1);
}
