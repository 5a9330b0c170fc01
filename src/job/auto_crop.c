/* Automatic cropping. The sizes and the black bars of two inputs suggest a few ways in which one
 * may have been made from the other. The likeliest is taken, unless sampled frames match better in
 * another. The "lit" part of an input is what lies between its black bars. */
#include <assert.h>
#include <math.h>

#include "job/framing.h"
#include "kernel/dialect.h"

enum {
    MAX_CANDIDATES = 32,
    RINGING = 4,       /* pixels by which coding noise may light up a bar */
    MOST_PADDING = 64, /* encoders pad to whole blocks, and seldom with black */
};

static const double GOOD_MATCH = 0.1; /* of fv_survey_mismatch() */
/* A candidate replaces the best so far if its mismatch is less than this share of the other's:
 * CLEARLY_BETTER if that one crops nothing, and otherwise BETTER. */
static const double CLEARLY_BETTER = 0.8, BETTER = 0.995;

typedef struct Candidate {
    FoveaCrop parts[2]; /* by FoveaSide */
} Candidate;

typedef struct Search {
    const FramedInput *sides;
    FoveaCrop lit[2]; /* within the bounds; all of them if it is unknown */
    bool stretch;
    Candidate candidates[MAX_CANDIDATES]; /* the likeliest first */
    int count;
} Search;

/* Has a width of 0 if it is empty. */
static FoveaCrop intersect(FoveaCrop a, FoveaCrop b)
{
    const int x = imax(a.x, b.x), width = imin(a.x + a.width, b.x + b.width) - x;
    const int y = imax(a.y, b.y), height = imin(a.y + a.height, b.y + b.height) - y;
    if (width <= 0 || height <= 0)
        return (FoveaCrop){0};
    return (FoveaCrop){width, height, x, y};
}

static bool contains(FoveaCrop outer, FoveaCrop inner, int slack)
{
    return outer.x <= inner.x + slack && outer.y <= inner.y + slack &&
           outer.x + outer.width + slack >= inner.x + inner.width &&
           outer.y + outer.height + slack >= inner.y + inner.height;
}

/* Where a part of `from` comes to lie when that is scaled to `to`. */
static FoveaCrop map_part(FoveaCrop part, FoveaCrop from, FoveaCrop to)
{
    return (FoveaCrop){part.width * to.width / from.width, part.height * to.height / from.height,
                       to.x + (part.x - from.x) * to.width / from.width,
                       to.y + (part.y - from.y) * to.height / from.height};
}

/* The most by which a side may have been padded. */
static int padding_of(int length)
{
    return imin(MOST_PADDING, length / 8);
}

/* `part` is of the input on `side`, and `other` of the other input. */
static void propose(Search *search, int side, FoveaCrop part, FoveaCrop other)
{
    Candidate candidate;
    candidate.parts[side] = part;
    candidate.parts[!side] = other;
    const FramedInput *sides = search->sides;
    for (int s = 0; s < 2; s++)
        if (!contains(sides[s].bounds, candidate.parts[s], 0) ||
            (sides[s].is_fixed && !same_crop(sides[s].bounds, candidate.parts[s])))
            return;
    if (!search->stretch && !fv_shapes_agree(sides[side].traits, part, sides[!side].traits, other))
        return;
    for (int i = 0; i < search->count; i++)
        if (same_crop(search->candidates[i].parts[side], part) &&
            same_crop(search->candidates[i].parts[!side], other))
            return;
    assert(search->count < MAX_CANDIDATES);
    search->candidates[search->count++] = candidate;
}

/* Along one axis: the middle if that takes in all that is lit, else the nearest place that does,
 * else the middle of what is lit. */
static int place(int size, int start, int length, int lit_start, int lit_length)
{
    if (lit_length > size)
        return imax((lit_start + (lit_length - size) / 2) & ~1, start);
    const int middle = start + ((length - size) / 2 & ~1);
    return imax(imin(middle, lit_start), lit_start + lit_length - size);
}

/* Bars lie around the picture, and padding to the right and below. */
static void propose_places(Search *search, int side, int width, int height, FoveaCrop other)
{
    const FoveaCrop all = search->sides[side].bounds, lit = search->lit[side];
    const int x = place(width, all.x, all.width, lit.x, lit.width);
    const int y = place(height, all.y, all.height, lit.y, lit.height);
    propose(search, side, (FoveaCrop){width, height, x, y}, other);
    propose(search, side, (FoveaCrop){width, height, all.x, all.y}, other);
    const int odd_x = all.x + (all.width - width) / 2, odd_y = all.y + (all.height - height) / 2;
    propose(search, side, (FoveaCrop){width, height, odd_x, odd_y}, other);
}

static int nearest_even(double size, int most)
{
    return (int)fmin(fmax(2 * round(size / 2), 2), most);
}

/* The shape of `other`, in the pixels of the input on `side`. */
static double shape_in_pixels(const Search *search, int side, FoveaCrop other)
{
    return shape_of(search->sides[!side].traits, other) / pixel_aspect(search->sides[side].traits);
}

static bool is_within(FoveaCrop a, FoveaCrop b, int pixels)
{
    return abs(a.width - b.width) <= pixels && abs(a.height - b.height) <= pixels;
}

/* The parts of one input that `other` may show pixel for pixel. */
static void propose_unscaled(Search *search, int side, FoveaCrop other)
{
    const FoveaCrop all = search->sides[side].bounds;
    if ((other.width == all.width || other.height == all.height ||
         is_within(other, all, padding_of(all.width)) ||
         is_within(other, search->lit[side], 2 * RINGING)) &&
        same_aspect((double)other.width / other.height, shape_in_pixels(search, side, other)))
        propose_places(search, side, other.width, other.height, other);
}

/* The parts that `other` may show at another size: the lit part, and the largest of its shape. */
static void propose_scaled(Search *search, int side, FoveaCrop other)
{
    const FoveaCrop all = search->sides[side].bounds;
    const double shape = shape_in_pixels(search, side, other);
    propose(search, side, search->lit[side], other);
    propose_places(search, side, nearest_even(all.height * shape, all.width),
                   nearest_even(all.width / shape, all.height), other);
}

static void propose_all(Search *search)
{
    const FramedInput *sides = search->sides;
    const FoveaCrop all[2] = {sides[0].bounds, sides[1].bounds};
    const bool agree = fv_shapes_agree(sides[0].traits, all[0], sides[1].traits, all[1]);
    if (agree && !is_near_size(all[0], all[1]))
        propose(search, 0, all[0], all[1]);
    for (int s = 0; s < 2; s++)
        propose_unscaled(search, s, all[!s]);
    for (int s = 0; s < 2; s++)
        propose_scaled(search, s, all[!s]);

    /* Bars that both have in the same places are cut off after scaling; see find_common_bars(). */
    const FoveaCrop expected = map_part(search->lit[0], all[0], all[1]);
    const bool same_bars =
        contains(expected, search->lit[1], RINGING) && contains(search->lit[1], expected, RINGING);
    if (!same_bars || !(agree || search->stretch) || is_near_size(all[0], all[1])) {
        for (int s = 0; s < 2; s++)
            propose_unscaled(search, s, search->lit[!s]);
        for (int s = 0; s < 2; s++)
            propose_scaled(search, s, search->lit[!s]);
    }
    propose(search, 0, all[0], all[1]);
}

static bool keeps_what_is_lit(const Search *search, const Candidate *candidate)
{
    return contains(candidate->parts[0], search->lit[0], 0) &&
           contains(candidate->parts[1], search->lit[1], 0);
}

static const Candidate *likeliest(const Search *search)
{
    for (int i = 0; i < search->count; i++)
        if (keeps_what_is_lit(search, &search->candidates[i]))
            return &search->candidates[i];
    return &search->candidates[0];
}

/* A crop that was worked out from a shape may be a row out through rounding. It gets a small
 * penalty, so that one which follows the reference's own edges is preferred. */
static double mismatch_of(const Search *search, const Candidate *candidate)
{
    const FoveaCrop *parts = candidate->parts;
    const double value =
        fv_survey_mismatch(search->sides[0].survey, search->sides[1].survey, parts);
    const bool is_exact = same_size(parts[0], parts[1]) || same_crop(parts[0], search->lit[0]) ||
                          same_crop(parts[0], search->sides[0].bounds);
    return is_exact ? value : 1.05 * value;
}

/* `mismatch` is that of the result. */
static const Candidate *choose(const Search *search, double *mismatch)
{
    const Candidate *best = likeliest(search);
    *mismatch = mismatch_of(search, best);
    for (int i = 0; i < search->count; i++) {
        const double value = mismatch_of(search, &search->candidates[i]);
        const bool is_whole = same_size(best->parts[0], search->sides[0].bounds) &&
                              same_size(best->parts[1], search->sides[1].bounds);
        if (value < GOOD_MATCH && value + 1e-6 < (is_whole ? CLEARLY_BETTER : BETTER) * *mismatch) {
            best = &search->candidates[i];
            *mismatch = value;
        }
    }
    return best;
}

/* Whether the lit parts that a candidate leaves out can pass for padding. */
static bool leaves_out_only_padding(const Search *search, const Candidate *candidate)
{
    for (int s = 0; s < 2; s++) {
        FoveaCrop padded = candidate->parts[s];
        padded.width += padding_of(padded.width);
        padded.height += padding_of(padded.height);
        if (!contains(padded, search->lit[s], RINGING))
            return false;
    }
    return true;
}

/* `start` and `size` give the lit part of an axis of `length`. They are rounded inwards to even
 * places if the rest looks like bars, and else widened to the whole axis. Darkness on one side
 * only, as of a night sky, is not bars, and nor is the black round a small title. */
static void trim_bars(int length, int *start, int *size)
{
    const int before = *start, after = length - *start - *size;
    if (*size < imax(length / 4, 4) || abs(before - after) > length / 50 + 2) {
        *start = 0;
        *size = length;
        return;
    }
    *start = (before + 1) & ~1;
    *size = length - after - *start;
    if (after)
        *size &= ~1;
}

/* See Framing.between_bars. Bars in which the encode shows something are kept. */
static FoveaCrop find_common_bars(const Search *search, const FoveaCrop parts[2])
{
    const FoveaCrop none = {0};
    FoveaCrop kept = intersect(search->lit[0], parts[0]);
    if (!kept.width || search->sides[0].is_fixed || search->sides[1].is_fixed)
        return none;
    kept.x -= parts[0].x;
    kept.y -= parts[0].y;
    trim_bars(parts[0].width, &kept.x, &kept.width);
    trim_bars(parts[0].height, &kept.y, &kept.height);

    const FoveaCrop from_corner = {parts[0].width, parts[0].height};
    const FoveaCrop in_encode = map_part(kept, from_corner, parts[1]);
    const FoveaCrop lit = intersect(search->sides[1].survey->lit, parts[1]);
    /* Coding noise reaches as far as the block that holds the bar's edge. */
    if (same_size(kept, parts[0]) || (lit.width && !contains(in_encode, lit, 4 * RINGING)))
        return none;
    return kept;
}

FoveaStatus fv_auto_crop(const FramedInput sides[2], Framing *framing, FoveaError *error)
{
    Search search = {sides, .stretch = framing->may_stretch};
    for (int s = 0; s < 2; s++) {
        if (!sides[s].is_fixed) {
            TRY(fv_survey_bars(sides[s].survey, error));
            search.lit[s] = intersect(sides[s].survey->lit, sides[s].bounds);
        }
        if (!search.lit[s].width)
            search.lit[s] = sides[s].bounds;
    }
    propose_all(&search);
    if (!search.count)
        return FOVEA_OK;
    TRY(fv_survey_sample(sides[0].survey, sides[1].survey, error));
    double mismatch;
    const Candidate *best = choose(&search, &mismatch);
    framing->crops[0] = best->parts[0];
    framing->crops[1] = best->parts[1];
    framing->between_bars = find_common_bars(&search, best->parts);
    if (mismatch < GOOD_MATCH)
        framing->is_a_guess = !leaves_out_only_padding(&search, best);
    else
        framing->is_a_guess = !keeps_what_is_lit(&search, best);
    return FOVEA_OK;
}
