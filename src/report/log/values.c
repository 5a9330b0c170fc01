/* Undoes a log's rounding, so that its verdicts are those of the run that wrote it.
 *
 * A better value is taken only if it rounds to the one that people can read. Whoever edits a log
 * therefore gets what they wrote. */
#include <math.h>
#include <string.h>

#include "report/log/entry.h"
#include "scores/table.h"

/* Base64 of little-endian doubles, as json_exact.c writes it. */
typedef struct Packed {
    const char *text;
    uint32_t bits; /* the lowest `bit_count` are still to be used */
    int bit_count;
} Packed;

/* The result's text is NULL unless the string has just the length for `count` values. */
static Packed start_unpacking(const json_t *string, int64_t count)
{
    const bool fits = json_string_length(string) == (8 * (size_t)count + 2) / 3 * 4;
    return (Packed){fits ? json_string_value(string) : NULL};
}

static uint32_t base64_digit(char c)
{
    if (c >= 'A' && c <= 'Z')
        return (uint32_t)c - 'A';
    if (c >= 'a' && c <= 'z')
        return (uint32_t)c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return (uint32_t)c - '0' + 52;
    return c == '+' ? 62 : 63;
}

static double unpack(Packed *packed)
{
    uint64_t word = 0;
    for (int byte = 0; byte < 8; byte++) {
        for (; packed->bit_count < 8; packed->bit_count += 6)
            packed->bits = (packed->bits & 0xFF) << 6 | base64_digit(*packed->text++);
        packed->bit_count -= 8;
        word |= (uint64_t)(packed->bits >> packed->bit_count & 0xFF) << 8 * byte;
    }
    double value;
    memcpy(&value, &word, sizeof(value));
    return value;
}

/* How far a written number may lie from the true one. */
typedef struct Rounding {
    double absolute, relative;
} Rounding;

static const Rounding SIX_DECIMALS = {1e-6, 1e-15};

static bool agrees(double better, double written, Rounding rounding)
{
    if (isnan(written))
        return !isfinite(better);
    return fabs(better - written) <= rounding.absolute + rounding.relative * fabs(written);
}

static double restore(Packed *packed, double written, Rounding rounding)
{
    const double exact = packed->text ? unpack(packed) : written;
    return agrees(exact, written, rounding) ? exact : written;
}

static double restore_one(const json_t *string, double written, Rounding rounding)
{
    Packed packed = start_unpacking(string, 1);
    return restore(&packed, written, rounding);
}

static void restore_column(Entry *entry, int column, const json_t *string, Rounding rounding)
{
    Packed packed = start_unpacking(string, entry->rows);
    for (int64_t row = 0; packed.text && row < entry->rows; row++) {
        double written = NAN;
        const FoveaStatus status =
            fovea_scores_get(entry->scores, column, row * entry->step, &written);
        const double value = restore(&packed, written, rounding);
        if (status == FOVEA_OK)
            fovea_scores_set(entry->scores, column, row * entry->step, value);
    }
}

/* JSON has null for both infinity and NAN. If the harmonic mean is a number, none was NAN. */
static void restore_infinities(Entry *entry, int column, const json_t *pooled)
{
    if (!json_is_null(json_object_get(pooled, "max")) || !optional(pooled, "harmonic_mean"))
        return;
    double value;
    for (int64_t frame = 0; frame < entry->rows * entry->step; frame += entry->step)
        if (fovea_scores_get(entry->scores, column, frame, &value) == FOVEA_OK && isnan(value))
            fovea_scores_set(entry->scores, column, frame, INFINITY);
}

/* For a log without exact values: keeps its pooled values, if they agree with its rows. */
static void keep_logged_pools(Entry *entry, int column, const json_t *pooled)
{
    const int64_t last = fovea_scores_frames(entry->scores) - 1;
    for (FoveaPooling method = 0; fovea_pooling_name(method); method++) {
        const json_t *stated = json_object_get(pooled, fovea_pooling_name(method));
        if (!json_is_real(stated))
            continue;
        double value;
        const FoveaStatus status =
            fovea_scores_pool(entry->scores, column, method, 0, last, &value);
        if (status == FOVEA_ERR_MEMORY)
            entry_fail(entry, status, "out of memory");
        if (status == FOVEA_OK && agrees(value, json_real_value(stated), SIX_DECIMALS))
            fv_scores_set_logged_pool(entry->scores, column, method, json_real_value(stated));
    }
}

static void read_aggregates(Entry *entry, const json_t *exact, Rounding rounding)
{
    json_t *aggregates = fv_entry_member(entry, entry->members, "aggregate_metrics", JSON_OBJECT);
    if (json_object_size(aggregates) > MAX_LOGGED_COLUMNS) {
        entry_fail(entry, FOVEA_ERR_UNSUPPORTED, "over the limit of %d aggregates",
                   MAX_LOGGED_COLUMNS);
        return;
    }
    for (void *at = json_object_iter(aggregates); at; at = json_object_iter_next(aggregates, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *number = fv_entry_member(entry, aggregates, name, JSON_REAL);
        const double value = restore_one(json_object_get(exact, name),
                                         number ? json_real_value(number) : NAN, rounding);
        if (fovea_scores_set_aggregate(entry->scores, name, value) < 0)
            entry_fail(entry, FOVEA_ERR_MEMORY, "out of memory");
    }
}

void fv_entry_restore_values(Entry *entry)
{
    const json_t *exact = json_object_get(entry->members, "exact");
    const json_t *pooled = fv_entry_member(entry, entry->members, "pooled_metrics", JSON_OBJECT);
    const double digits = fv_entry_number(entry, exact, "precision", 17);
    const Rounding rounding = digits > 0 ? (Rounding){0, pow(10, 1 - digits)} : SIX_DECIMALS;
    for (int c = 0; c < fovea_scores_columns(entry->scores); c++) {
        const char *name = fovea_scores_name(entry->scores, c);
        if (exact) {
            restore_column(entry, c, json_object_get(json_object_get(exact, "scores"), name),
                           rounding);
        } else {
            restore_infinities(entry, c, json_object_get(pooled, name));
            keep_logged_pools(entry, c, json_object_get(pooled, name));
        }
    }
    read_aggregates(entry, json_object_get(exact, "aggregates"), rounding);

    double *bitrate = &entry->distorted.bitrate;
    *bitrate = restore_one(json_object_get(exact, "bitrate"), *bitrate, (Rounding){0.5});
    Packed times = start_unpacking(json_object_get(exact, "times"), entry->run.pair_count);
    for (int64_t row = 0; row < entry->run.pair_count; row++)
        entry->pairs[row].time = restore(&times, entry->pairs[row].time, (Rounding){1e-3});
    json_object_del(entry->members, "exact"); /* it is large, and nothing points into it */
}
