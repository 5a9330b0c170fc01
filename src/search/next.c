/* Chooses the next value to try, by interpolation within a shrinking bracket.
 *
 * A score's distance from perfect grows by a roughly steady factor with each step of a CRF, or with
 * each halving of a bitrate. So lines are drawn through the logarithm of that distance. */
#include <math.h>

#include "search/search.h"

/* From here on every other trial bisects, which bounds the count whatever the scores do. */
enum { TRUSTED_TRIALS = 6 };

/* How much shortfall() typically grows over an encoder's whole range. */
static const double typical_growth = 6;

/* Steps are ranked from the costliest, 0, to the cheapest. The mapping is its own inverse. */
static double rank_of_index(const Range *range, double index)
{
    return range->higher_is_cheaper ? index : range->last - index;
}

static double rank_of(const Range *range, double value)
{
    return rank_of_index(range, (value - range->low) / range->step);
}

static double value_of(const Range *range, int rank)
{
    return value_at(range, (int)rank_of_index(range, rank));
}

double fv_cheapest_value(const Range *range)
{
    return value_of(range, range->last);
}

/* Whether a setting that gets costlier as it rises is a bitrate. Otherwise it is taken for a scale
 * of quality, and those end at 100 or before. */
static bool is_bitrate(const Range *range)
{
    return range->low > 0 && value_at(range, range->last) > 100;
}

/* The axis for interpolation, which rises as values get cheaper. */
static double position_of(const Range *range, double value)
{
    if (range->higher_is_cheaper)
        return value;
    return is_bitrate(range) ? -log(value) : -value;
}

static double value_at_position(const Range *range, double position)
{
    if (range->higher_is_cheaper)
        return position;
    return is_bitrate(range) ? exp(-position) : -position;
}

/* How far a score falls short of a target, on the logarithmic scale that lines are drawn on. It is
 * 0 at the target's limit, and positive for a miss. */
static double shortfall(const Target *target, double score)
{
    const double allowed = target->direction * (target->perfect - target->limit);
    const double lost = target->direction * (target->perfect - score);
    if (!(allowed > 0) || isinf(allowed))
        return target->direction * (target->limit - score);
    const double least = 0.1; /* keeps a score that saturates from counting as infinitely good */
    return log((fmax(lost, 0) / allowed + least) / (1 + least));
}

/* Learns whether higher values are cheaper, from the sizes at the lowest and highest one so far. */
void fv_learn_direction(FoveaSearch *search)
{
    if (search->range.direction_known)
        return;
    const FoveaTrial *lowest = &search->trials[search->first_trial], *highest = lowest;
    for (int i = search->first_trial; i < search->result.trial_count; i++) {
        if (search->trials[i].value < lowest->value)
            lowest = &search->trials[i];
        if (search->trials[i].value > highest->value)
            highest = &search->trials[i];
    }
    if (lowest->bytes != highest->bytes) {
        search->range.higher_is_cheaper = highest->bytes < lowest->bytes;
        search->range.direction_known = true;
    }
}

const FoveaTrial *fv_best_trial(const FoveaSearch *search)
{
    const Range *range = &search->range;
    const FoveaTrial *best = NULL;
    for (int i = search->first_trial; i < search->result.trial_count; i++) {
        const FoveaTrial *trial = &search->trials[i];
        if (trial->passed && (!best || rank_of(range, trial->value) > rank_of(range, best->value)))
            best = trial;
    }
    return best;
}

/* The ranks of the cheapest pass and of the first miss beyond it. Where there is none yet, the rank
 * lies just outside the range. */
typedef struct Bracket {
    int passes, fails;
} Bracket;

static Bracket find_bracket(const FoveaSearch *search)
{
    const Range *range = &search->range;
    const FoveaTrial *best = fv_best_trial(search);
    Bracket bracket = {best ? (int)lround(rank_of(range, best->value)) : -1, range->last + 1};
    for (int i = search->first_trial; i < search->result.trial_count; i++) {
        const int rank = (int)lround(rank_of(range, search->trials[i].value));
        if (rank > bracket.passes && rank < bracket.fails)
            bracket.fails = rank;
    }
    return bracket;
}

typedef struct Point {
    double position, shortfall;
} Point;

static double slope_between(Point a, Point b)
{
    return (b.shortfall - a.shortfall) / (b.position - a.position);
}

/* Where the hyperbola through three points meets 0 (Jarratt and Nudds's rational interpolation).
 * Unlike a parabola, it never turns back between them. */
static double hyperbola_crossing(const Point *p)
{
    const double slopes =
        slope_between(p[0], p[2]) * p[1].shortfall - slope_between(p[0], p[1]) * p[2].shortfall;
    return p[0].position - p[0].shortfall * (p[1].shortfall - p[2].shortfall) / slopes;
}

/* Where up to three points, the nearest first, say that a target is just met. It is infinite if
 * they show no slope. */
static double crossing(const Range *range, Target *target, const Point *points, int count)
{
    if (count == 3 && points[0].shortfall * points[1].shortfall < 0) {
        const double position = hyperbola_crossing(points);
        if ((position - points[0].position) * (position - points[1].position) < 0)
            return position;
    }
    if (count > 1)
        target->slope = slope_between(points[0], points[1]);
    else if (!(target->slope > 0))
        target->slope = typical_growth / (position_of(range, fv_cheapest_value(range)) -
                                          position_of(range, value_of(range, 0)));
    if (!(target->slope > 0))
        return points[0].shortfall > 0 ? -INFINITY : INFINITY;
    return points[0].position - points[0].shortfall / target->slope;
}

/* Finds up to three trials, the nearest to a rank first, and returns how many. */
static int find_nearest(const FoveaSearch *search, double rank, const FoveaTrial *nearest[3])
{
    int count = 0;
    double distances[3];
    for (int i = search->first_trial; i < search->result.trial_count; i++) {
        const double distance = fabs(rank_of(&search->range, search->trials[i].value) - rank);
        if (count == 3 && distance >= distances[2])
            continue;
        if (count < 3)
            count++;
        int place = count - 1;
        for (; place > 0 && distance < distances[place - 1]; place--) {
            distances[place] = distances[place - 1];
            nearest[place] = nearest[place - 1];
        }
        distances[place] = distance;
        nearest[place] = &search->trials[i];
    }
    return count;
}

/* The cheapest rank that is expected to meet all targets; NAN if the trials do not tell. */
static double predict_rank(FoveaSearch *search, double middle)
{
    const Range *range = &search->range;
    const FoveaTrial *nearest[3] = {0};
    const int count = find_nearest(search, middle, nearest);
    double position = INFINITY;
    for (int t = 0; t < search->target_count && count; t++) {
        Target *target = &search->targets[t];
        if (isnan(target->limit))
            continue;
        Point points[3];
        for (int i = 0; i < count; i++)
            points[i] = (Point){position_of(range, nearest[i]->value),
                                shortfall(target, nearest[i]->scores[t].value)};
        position = fmin(position, crossing(range, target, points, count));
    }
    return isinf(position) ? NAN : floor(rank_of(range, value_at_position(range, position)));
}

/* One trial gives only a rough guess, so the second stays within a third of the range. If it must
 * also show the direction, it goes far enough for the sizes to differ beyond doubt. */
static double limit_second_rank(const FoveaSearch *search, double rank)
{
    const Range *range = &search->range;
    const FoveaTrial *trial = &search->trials[search->first_trial];
    const double first = round(rank_of(range, trial->value));
    const double least = range->direction_known ? 1 : ceil(range->last / 10.);
    const double distance = fmax(fmin(fabs(rank - first), ceil(range->last / 3.)), least);
    return trial->passed ? first + distance : first - distance;
}

bool fv_choose_value(FoveaSearch *search, double *value)
{
    const Range *range = &search->range;
    const int count = search->result.trial_count - search->first_trial;
    const Bracket bracket = find_bracket(search);
    if (count == 1 && range->last == 1 && !range->direction_known) {
        *value = value_at(range, 1); /* the first trial was the lower of the two */
        return true;
    }
    const double middle = (bracket.passes + bracket.fails) / 2.;
    double rank = predict_rank(search, middle);
    if (bracket.fails - bracket.passes == 1)
        return false;
    if (count == 1)
        rank = limit_second_rank(search, rank);
    if (isnan(rank) || (count >= TRUSTED_TRIALS && count % 2 == 0))
        rank = floor(middle);
    *value = value_of(range, (int)fmin(fmax(rank, bracket.passes + 1), bracket.fails - 1));
    return true;
}
