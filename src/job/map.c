/* The map of a scored frame, from its pictures and their neighbours, which are read again. */
#include "fovea/map.h"

#include "engine/colour.h"
#include "fovea/log.h"
#include "job/job.h"

/* One side of consecutive pairs. */
typedef struct Excerpt {
    Stamp *stamps;
    Frame **frames;
    FoveaPicture *pictures;
    const FoveaPicture **list;
} Excerpt;

typedef struct MapJob {
    FoveaJob *job;
    Encode *encode;
    const char *name;
    FoveaMapClip clip;
    Excerpt sides[2];
} MapJob;

static FoveaStatus open_map_job(MapJob *map, FoveaJob *job, int encode, const char *name,
                                FoveaError *error)
{
    TRY(fovea_map_find(name, &(FoveaMapInfo)FOVEA_MAP_INFO_INIT, error));
    if (!fovea_job_encode(job, encode))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "the job has no encode %d", encode);
    if (job->encodes[encode].rejected) {
        const FoveaStatus status = job->encodes[encode].status;
        assert(status < 0);
        return fv_fail(error, status, "%s", job->encodes[encode].error.message);
    }
    *map = (MapJob){job, &job->encodes[encode], name, FOVEA_MAP_CLIP_INIT};
    return FOVEA_OK;
}

static FoveaReach reach_of(const MapJob *map)
{
    const FoveaContext *ctx = map->encode->ctx;
    return fovea_map_reach(ctx, map->name,
                           fv_configured_picture(ctx, FOVEA_SIDE_REFERENCE).frame_rate);
}

static FoveaStatus allocate_excerpts(MapJob *map, FoveaError *error)
{
    const size_t count = map->clip.count;
    for (Excerpt *side = map->sides; side < map->sides + 2; side++) {
        side->stamps = calloc(count, sizeof(Stamp));
        side->frames = (Frame **)calloc(count, sizeof(Frame *));
        side->pictures = calloc(count, sizeof(FoveaPicture));
        side->list = (const FoveaPicture **)calloc(count, sizeof(FoveaPicture *));
        if (!side->stamps || !side->frames || !side->pictures || !side->list)
            return fv_no_memory(error);
    }
    return FOVEA_OK;
}

static void free_excerpts(MapJob *map)
{
    for (Excerpt *side = map->sides; side < map->sides + 2; side++) {
        for (int i = 0; side->frames && i < map->clip.count; i++)
            fv_frame_release(side->frames[i]);
        free(side->stamps);
        free((void *)side->frames);
        free(side->pictures);
        free((void *)side->list);
    }
}

/* The pictures are those that the map's metric would get, whether or not it has been run. */
static FoveaStatus read_excerpt(MapJob *map, FoveaSide side, FoveaError *error)
{
    Excerpt *excerpt = &map->sides[side];
    Input *input = input_of(map->job, map->encode, side);
    Recipe recipe = *recipe_of(map->job, map->encode, side);
    recipe.keeps_rgb = map->job->reference.input.reader.traits.rgb &&
                       map->encode->input.reader.traits.rgb && fv_map_reads_colour(map->name);
    TRY(fv_reread_frames(input, &recipe, excerpt->stamps, map->clip.count, excerpt->frames, error));

    FoveaPicture like = fv_configured_picture(map->encode->ctx, side);
    if (recipe.keeps_rgb) {
        like.colour.matrix = FOVEA_MATRIX_RGB;
        like.colour.range = input->reader.traits.colour.range;
    } else if (is_rgb(&like)) {
        like.colour = (FoveaColour){0}; /* the conversion, for a metric that reads no tags */
    }
    for (int i = 0; i < map->clip.count; i++) {
        const Form *form = excerpt->frames[i]->forms;
        FoveaPicture *picture = &excerpt->pictures[i];
        *picture = recipe.keeps_rgb ? form->rgb : form->picture;
        picture->struct_size = sizeof(*picture);
        picture->colour = like.colour;
        picture->frame_rate = like.frame_rate;
        excerpt->list[i] = picture;
    }
    return FOVEA_OK;
}

static FoveaStatus read_and_map(MapJob *map, float *values, FoveaError *error)
{
    TRY(read_excerpt(map, FOVEA_SIDE_REFERENCE, error));
    TRY(read_excerpt(map, FOVEA_SIDE_DISTORTED, error));
    map->clip.references = map->sides[FOVEA_SIDE_REFERENCE].list;
    map->clip.distorted = map->sides[FOVEA_SIDE_DISTORTED].list;
    return fovea_map_pictures(map->encode->ctx, map->name, &map->clip, values, error);
}

FoveaStatus fovea_job_map(FoveaJob *job, int encode, int64_t frame, const char *name, float *values,
                          FoveaError *error)
{
    MapJob map;
    TRY(open_map_job(&map, job, encode, name, error));
    const History *history = &map.encode->history;
    if (frame < 0 || frame >= history->pairs)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "%s: there is no frame %lld to map; %lld were scored, numbered from 0",
                       encode_name(map.encode), (long long)frame, (long long)history->pairs);

    const FoveaReach reach = reach_of(&map);
    const int64_t first = frame > reach.before ? frame - reach.before : 0;
    const int64_t last =
        frame + reach.after < history->pairs ? frame + reach.after : history->pairs - 1;
    map.clip.count = (int)(last - first + 1);
    map.clip.index = (int)(frame - first);
    FoveaStatus status = allocate_excerpts(&map, error);
    for (int i = 0; status >= 0 && i < map.clip.count; i++) {
        Stamp stamps[2];
        fv_history_find(history, first + i, stamps);
        for (FoveaSide side = 0; side < 2; side++)
            map.sides[side].stamps[i] = stamps[side];
    }
    if (status >= 0)
        status = read_and_map(&map, values, error);
    free_excerpts(&map);
    return status;
}

FoveaStatus fovea_job_input_map(FoveaJob *job, int encode, const int64_t frames[2],
                                const double times[2], const char *name, float *values,
                                FoveaError *error)
{
    MapJob map;
    TRY(open_map_job(&map, job, encode, name, error));
    if (frames[0] < 0 || frames[1] < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a map needs a frame of each input");
    if (!fv_configured_picture(map.encode->ctx, FOVEA_SIDE_REFERENCE).format.width)
        TRY(fv_configure_encode(job, map.encode, error));
    const FoveaReach reach = reach_of(&map);
    if (reach.before || reach.after)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "the map %s needs neighbouring frames, so only a live run can make it",
                       name);

    FoveaStatus status = allocate_excerpts(&map, error);
    for (FoveaSide side = 0; status >= 0 && side < 2; side++)
        map.sides[side].stamps[0] = (Stamp){frames[side], times[side]};
    if (status >= 0)
        status = read_and_map(&map, values, error);
    free_excerpts(&map);
    return status;
}
