/* Which maps there are, and which go with a score. */
#include <string.h>

#include "engine/colour.h"
#include "engine/map.h"
#include "fovea/report.h"
#include "scores/spacing.h"
#include "util/text.h"

static FoveaStatus describe(const MapSource *map, FoveaMapInfo *info)
{
    const FoveaMapInfo found = {sizeof(found),  map->info.name, map->metric->name, map->output,
                                map->info.help, map->info.unit, map->info.peak,    map->for_models};
    return info && fv_copy_struct(info, &found, 0) ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
}

FoveaStatus fovea_map_info(int index, FoveaMapInfo *info)
{
    MapSource map;
    return fv_map_source(index, &map) ? describe(&map, info) : FOVEA_END;
}

FoveaStatus fv_find_map(const char *name, MapSource *source, FoveaError *error)
{
    char names[512] = "";
    for (int i = 0; fv_map_source(i, source); i++) {
        if (name &&
            (strcmp(name, source->info.name) == 0 || fv_metric_find(name) == source->metric))
            return FOVEA_OK;
        fv_append(names, sizeof(names), "%s%s", i ? ", " : "", source->info.name);
    }
    return fv_fail(error, FOVEA_ERR_NOT_FOUND, "there is no map \"%.80s\"; the maps are %s",
                   name ? name : "", names);
}

FoveaStatus fovea_map_find(const char *name, FoveaMapInfo *info, FoveaError *error)
{
    MapSource map;
    TRY(fv_find_map(name, &map, error));
    if (describe(&map, info) < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "the info must start from FOVEA_MAP_INFO_INIT");
    return FOVEA_OK;
}

bool fv_map_reads_colour(const char *name)
{
    MapSource map;
    return fv_find_map(name, &map, NULL) == FOVEA_OK && map.metric->reads_colour;
}

static bool end_alike(const char *a, const char *b)
{
    const char *a_end = strrchr(a, '_'), *b_end = strrchr(b, '_');
    return a_end && b_end && strcmp(a_end, b_end) == 0;
}

/* How well a map explains a score: best if it is of the same metric, then of the same plane, which
 * is the last word of an output's name. */
static int fitness(const MapSource *map, const FoveaColumnInfo *score)
{
    const bool same_metric = fv_metric_find(score->metric) == map->metric;
    const bool same_plane =
        map->reads_chroma && score->output && end_alike(score->output, map->output);
    return 2 * same_metric + same_plane;
}

FoveaStatus fovea_map_for_score(const FoveaColumnInfo *score, int index, FoveaMapInfo *info)
{
    MapSource map, best;
    fv_map_source(0, &best);
    for (int i = 0; fv_map_source(i, &map); i++) {
        if (!score->metric && map.for_models && index-- == 0)
            return describe(&map, info);
        if (score->metric && fitness(&map, score) > fitness(&best, score))
            best = map;
    }
    return score->metric && index == 0 ? describe(&best, info) : FOVEA_END;
}

/* The map's own score if that was asked for, and otherwise the first main score. */
static const char *ranking_score(const FoveaScores *scores, const MapSource *map)
{
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    for (int c = 0; fovea_scores_column_info(scores, c, &info) == FOVEA_OK; c++)
        if (info.requested && info.output && strcmp(info.output, map->output) == 0)
            return fovea_scores_name(scores, c);
    return fovea_scores_main(scores, 0);
}

int fovea_map_worst_frames(const FoveaScores *scores, const char *name, int64_t *frames, int count)
{
    MapSource map;
    TRY(fv_find_map(name, &map, NULL));
    const char *score = ranking_score(scores, &map);
    return score
               ? fovea_worst_frames(scores, score, fv_frames_between_faults(scores), frames, count)
               : 0;
}
