/* The log's numbers once more, without rounding, so that a report from it equals the live one. Each
 * is base64 of little-endian doubles, which is short and can hold infinity. */
#include "report/json.h"
#include "scores/table.h"

static void put_double(Base64 *string, double value)
{
    uint64_t word;
    uint8_t bytes[8];
    if (isnan(value))
        value = NAN; /* one NaN for all processors */
    memcpy(&word, &value, sizeof(word));
    for (int i = 0; i < COUNT(bytes); i++)
        bytes[i] = (uint8_t)(word >> 8 * i);
    fv_put_base64(string, bytes, sizeof(bytes));
}

static void put_one(Json *json, const char *key, double value)
{
    Base64 string = begin_base64_member(json, key);
    put_double(&string, value);
    fv_end_base64(&string);
}

static void put_times(Json *json, const FoveaRun *run)
{
    FoveaPair pair;
    if (!fv_run_pair(run, 0, &pair) || isnan(pair.time))
        return;
    const int64_t frames = fovea_scores_frames(run->scores);
    Base64 string = begin_base64_member(json, "times");
    for (int64_t frame = 0; frame < frames; frame += fovea_scores_subsample(run->scores)) {
        fv_run_pair(run, frame, &pair);
        put_double(&string, pair.time);
    }
    fv_end_base64(&string);
}

static void put_column(Json *json, const FoveaScores *scores, int column)
{
    const int64_t frames = fovea_scores_frames(scores);
    double value;
    if (json->out->precision == 17 &&
        fovea_scores_pool(scores, column, FOVEA_POOL_MEAN, 0, frames - 1, &value) == FOVEA_OK &&
        isfinite(value))
        return; /* the rows are exact already */
    Base64 string = begin_base64_member(json, fovea_scores_name(scores, column));
    for (int64_t frame = 0; frame < frames; frame += fovea_scores_subsample(scores))
        put_double(&string,
                   fovea_scores_get(scores, column, frame, &value) == FOVEA_OK ? value : NAN);
    fv_end_base64(&string);
}

void fv_put_json_exact(Json *json, const FoveaRun *run)
{
    if (fv_scores_are_rounded(run->scores))
        return;
    begin(json, "exact", "{");
    count_member(json, "precision", json->out->precision);
    put_one(json, "bitrate", fv_run_bitrate(run));
    put_times(json, run);
    begin(json, "scores", "{");
    for (int c = 0; c < fovea_scores_columns(run->scores); c++)
        put_column(json, run->scores, c);
    end(json, "}");
    begin(json, "aggregates", "{");
    const char *name;
    double value;
    for (int i = 0; (name = fovea_scores_aggregate(run->scores, i, &value)); i++)
        put_one(json, name, value);
    end(json, "}");
    end(json, "}");
}
