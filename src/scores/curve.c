/* A ladder's curve: which rungs it passes through, and the cubics between them. */
#include "scores/curve.h"

#include <math.h>

#include "util/text.h"

const char *fovea_curve_name(FoveaCurve curve)
{
    static const char *const names[] = {"pareto", "hull"};
    return (unsigned)curve < COUNT(names) ? names[curve] : NULL;
}

const char *fovea_place_name(FoveaPlace place)
{
    static const char *const names[] = {NULL, "on", "under", "dominated"};
    return (unsigned)place < COUNT(names) ? names[place] : NULL;
}

static int cheapest_then_best(const void *left, const void *right)
{
    const Knot *a = left, *b = right;
    if (a->log_rate != b->log_rate)
        return a->log_rate < b->log_rate ? -1 : 1;
    if (a->quality != b->quality)
        return a->quality > b->quality ? -1 : 1;
    return a->rung - b->rung;
}

static void mark(FoveaRungMark *marks, int rung, FoveaPlace place, int dominated_by)
{
    if (marks)
        marks[rung] = (FoveaRungMark){place, dominated_by};
}

/* Bitrate is a function of quality only along the rungs that beat all cheaper ones. */
static void drop_dominated(Curve *curve, FoveaRungMark *marks)
{
    Knot *knots = curve->knots;
    qsort(knots, (size_t)curve->count, sizeof(*knots), cheapest_then_best);
    int kept = 0;
    for (int i = 0; i < curve->count; i++) {
        if (!kept || knots[i].quality > knots[kept - 1].quality)
            knots[kept++] = knots[i];
        else
            mark(marks, knots[i].rung, FOVEA_PLACE_DOMINATED, knots[kept - 1].rung);
    }
    curve->dominated = curve->count - kept;
    curve->count = kept;
}

static bool lies_above_chord(const Knot *left, const Knot *middle, const Knot *right)
{
    return (middle->quality - left->quality) * (right->bitrate - left->bitrate) >
           (right->quality - left->quality) * (middle->bitrate - left->bitrate);
}

/* Andrew's monotone chain. The bitrate is linear here, since a mix of two encodes averages bits. */
static void drop_under_hull(Curve *curve, FoveaRungMark *marks)
{
    Knot *knots = curve->knots;
    int kept = 0;
    for (int i = 0; i < curve->count; i++) {
        while (kept >= 2 && !lies_above_chord(&knots[kept - 2], &knots[kept - 1], &knots[i]))
            mark(marks, knots[--kept].rung, FOVEA_PLACE_UNDER_HULL, -1);
        mark(marks, knots[i].rung, FOVEA_PLACE_ON_HULL, -1);
        knots[kept++] = knots[i];
    }
    curve->under_hull = curve->count - kept;
    curve->count = kept;
}

static double secant(const Knot *a, const Knot *b)
{
    return (b->log_rate - a->log_rate) / (b->quality - a->quality);
}

/* The slope at an end is that of the parabola through the three nearest knots, but at least 0. */
static double end_slope(const Knot *end, const Knot *next, const Knot *third)
{
    const double outer = next->quality - end->quality, inner = third->quality - next->quality;
    const double slope =
        ((2 * outer + inner) * secant(end, next) - outer * secant(next, third)) / (outer + inner);
    return fmax(0, slope);
}

/* PCHIP: inside, Fritsch and Butland's weighted harmonic mean of the two secants. */
static void choose_slopes(Curve curve)
{
    Knot *first = curve.knots, *last = first + curve.count - 1;
    if (curve.count == 2) {
        first->slope = last->slope = secant(first, last);
        return;
    }
    first->slope = end_slope(first, first + 1, first + 2);
    last->slope = end_slope(last, last - 1, last - 2);
    for (Knot *knot = first + 1; knot < last; knot++) {
        const double before = knot->quality - knot[-1].quality,
                     after = knot[1].quality - knot->quality;
        knot->slope = 3 * (before + after) /
                      ((2 * after + before) / secant(knot - 1, knot) +
                       (after + 2 * before) / secant(knot, knot + 1));
    }
}

Curve fv_curve_make(FoveaCurve kind, const FoveaLadder *ladder, FoveaRungMark *marks)
{
    Curve curve = {calloc((size_t)ladder->rung_count + 1, sizeof(Knot))};
    if (!curve.knots)
        return curve;
    for (int i = 0; i < ladder->rung_count; i++) {
        const FoveaRung *rung = &ladder->rungs[i];
        mark(marks, i, FOVEA_PLACE_UNKNOWN, -1);
        if (rung->bitrate > 0 && isfinite(rung->bitrate) && isfinite(rung->quality))
            curve.knots[curve.count++] =
                (Knot){rung->quality, rung->bitrate, log(rung->bitrate), .rung = i};
    }
    curve.unknown = ladder->rung_count - curve.count;
    drop_dominated(&curve, marks);
    if (kind == FOVEA_CURVE_HULL)
        drop_under_hull(&curve, marks);
    if (curve.count >= 2)
        choose_slopes(curve);
    return curve;
}

FoveaStatus fovea_hull(const FoveaLadder *ladder, FoveaRungMark *marks)
{
    if (!ladder || ladder->rung_count < 0 || !marks)
        return FOVEA_ERR_ARGUMENT;
    const Curve curve = fv_curve_make(FOVEA_CURVE_HULL, ladder, marks);
    if (!curve.knots)
        return FOVEA_ERR_MEMORY;
    free(curve.knots);
    return FOVEA_OK;
}

void fv_add_to_note(char *note, size_t size, const char *ladder, const char *text)
{
    if (*note)
        fv_append(note, size, "; ");
    if (ladder)
        fv_append(note, size, "%s: ", ladder);
    fv_append(note, size, "%s", text);
}

void fv_curve_explain(const Curve *curve, const char *ladder, char *note, size_t size)
{
    static const char *const reasons[] = {
        "without a bitrate, a finite score or all frames",
        "that another matches or beats with no more bits",
        "under the hull",
    };
    const int counts[] = {curve->unknown, curve->dominated, curve->under_hull};
    for (int i = 0; i < COUNT(reasons); i++) {
        char text[128];
        fv_format(text, sizeof(text), "left out %d rung%s %s", counts[i], counts[i] == 1 ? "" : "s",
                  reasons[i]);
        if (counts[i])
            fv_add_to_note(note, size, ladder, text);
    }
    if (curve->count < 2)
        fv_add_to_note(note, size, ladder, "a curve needs at least 2 rungs");
}

/* From a knot to the next, the curve is log_rate + width * t * (slope + t * (square + t * cube)),
 * where t goes from 0 to 1. */
typedef struct Piece {
    double width, t, square, cube;
} Piece;

static Piece piece_at(const Knot *knot, double quality)
{
    const double width = knot[1].quality - knot->quality, rise = secant(knot, knot + 1);
    return (Piece){width, fmin(fmax((quality - knot->quality) / width, 0), 1),
                   3 * rise - 2 * knot->slope - knot[1].slope,
                   knot->slope + knot[1].slope - 2 * rise};
}

double fv_curve_bitrate(const Curve *curve, double quality)
{
    assert(curve->count >= 2 && quality <= curve->knots[curve->count - 1].quality);
    const Knot *knot = curve->knots;
    while (knot[1].quality < quality)
        knot++;
    const Piece p = piece_at(knot, quality);
    return exp(knot->log_rate + p.width * p.t * (knot->slope + p.t * (p.square + p.t * p.cube)));
}

/* The integral from `knot` up to `quality`, but no further than the next knot. */
static double piece_area(const Knot *knot, double quality)
{
    const Piece p = piece_at(knot, quality);
    return p.width * p.t *
           (knot->log_rate +
            p.width * p.t * (knot->slope / 2 + p.t * (p.square / 3 + p.t * p.cube / 4)));
}

double fv_curve_area(const Curve *curve, double low, double high)
{
    double sum = 0;
    for (int i = 0; i + 1 < curve->count; i++)
        sum += piece_area(&curve->knots[i], high) - piece_area(&curve->knots[i], low);
    return sum;
}
