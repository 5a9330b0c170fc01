/* Stores the scored pairs as stretches, in each of which frame numbers and times rise evenly. */
#include "pairing/history.h"

#include <math.h>

static const double TIME_TOLERANCE = 0.0009; /* seconds; covers most of Matroska's rounding */

/* Pairs whose stamps lie on the line from `first` to `last`. */
typedef struct Stretch {
    int64_t pair, length;
    Stamp first[2], last[2];
    double least_period[2], most_period[2]; /* the slopes that keep every time in tolerance */
} Stretch;

static int64_t index_step(const Stretch *stretch, int side)
{
    return (stretch->last[side].index - stretch->first[side].index) / (stretch->length - 1);
}

/* Times that are NAN fail no comparison, and so never end a stretch. */
static bool extend(Stretch *stretch, const Stamp sides[2])
{
    Stretch longer = *stretch;
    const double steps = (double)longer.length++;
    for (int s = 0; s < 2; s++) {
        const double period = (sides[s].time - stretch->first[s].time) / steps;
        if (stretch->length > 1 &&
            (sides[s].index - stretch->last[s].index != index_step(stretch, s) ||
             period < stretch->least_period[s] || period > stretch->most_period[s]))
            return false;
        longer.last[s] = sides[s];
        longer.least_period[s] = fmax(stretch->least_period[s], period - TIME_TOLERANCE / steps);
        longer.most_period[s] = fmin(stretch->most_period[s], period + TIME_TOLERANCE / steps);
    }
    *stretch = longer;
    return true;
}

bool fv_history_add(History *history, const Stamp sides[2])
{
    if (!history->count || !extend(&history->stretches[history->count - 1], sides)) {
        if (!fv_grow(&history->stretches, history->count, sizeof(Stretch)))
            return false;
        history->stretches[history->count++] = (Stretch){
            .pair = history->pairs,
            .length = 1,
            .first = {sides[0], sides[1]},
            .least_period = {-INFINITY, -INFINITY},
            .most_period = {INFINITY, INFINITY},
        };
    }
    history->pairs++;
    return true;
}

bool fv_history_find(const History *history, int64_t pair, Stamp sides[2])
{
    if (pair < 0 || pair >= history->pairs)
        return false;
    size_t low = 0;
    for (size_t high = history->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        if (history->stretches[middle].pair <= pair)
            low = middle;
        else
            high = middle;
    }
    const Stretch *stretch = &history->stretches[low];
    const int64_t steps = pair - stretch->pair;
    for (int s = 0; s < 2; s++) {
        sides[s] = stretch->first[s];
        if (steps) {
            const double span = stretch->last[s].time - stretch->first[s].time;
            sides[s].index += steps * index_step(stretch, s);
            sides[s].time += span * (double)steps / (double)(stretch->length - 1);
        }
    }
    return true;
}

void fv_history_free(History *history)
{
    free(history->stretches);
    *history = (History){0};
}
