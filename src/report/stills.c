/* Chooses an encode's worst frames, and writes the layers of each that the page's viewer shows: the
 * two pictures, their difference, and the maps of the scores by which the frame is bad. */
#include "report/stills.h"

#include "report/still_layer.h"
#include "scores/spacing.h"
#include "util/text.h"

enum {
    MOST_OF_FIRST_SCORE = 3,
    MOST_PER_ENCODE = 8,
    LEAST_PER_ENCODE = 3, /* even where that exceeds MOST_IN_ALL */
    MOST_IN_ALL = 24,
    MOST_SCORES = 8, /* by which one frame can be chosen */
    DIFFERENCE_GAIN = 4,
};

typedef struct WorstFrame {
    int64_t frame;
    int columns[MOST_SCORES]; /* of the scores by which it was chosen */
    int column_count;
} WorstFrame;

typedef struct Choice {
    const FoveaScores *scores;
    WorstFrame frames[MOST_PER_ENCODE];
    int count, most;
} Choice;

static void add_frame(Choice *choice, int64_t frame, int column)
{
    WorstFrame *worst = choice->frames;
    while (worst < choice->frames + choice->count && worst->frame != frame)
        worst++;
    if (worst == choice->frames + choice->most)
        return;
    if (worst == choice->frames + choice->count)
        choice->frames[choice->count++] = (WorstFrame){frame};
    for (int i = 0; i < worst->column_count; i++)
        if (worst->columns[i] == column)
            return;
    if (worst->column_count < MOST_SCORES)
        worst->columns[worst->column_count++] = column;
}

static void add_worst(Choice *choice, const char *score, int count)
{
    int64_t frames[MOST_OF_FIRST_SCORE];
    count = fovea_worst_frames(choice->scores, score, fv_frames_between_faults(choice->scores),
                               frames, count);
    for (int i = 0; i < count; i++)
        add_frame(choice, frames[i], fovea_scores_find(choice->scores, score));
}

static bool is_chroma_score(const FoveaScores *scores, int column)
{
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    fovea_scores_column_info(scores, column, &info);
    const char *plane = info.output ? strrchr(info.output, '_') : NULL;
    return info.requested && plane && fv_has_word("cb cr u v", plane + 1);
}

/* The worst frame by each main score and each chroma score, and then more by the first. */
static void choose_frames(Choice *choice, const FoveaReportParams *params)
{
    choice->most = least(MOST_PER_ENCODE, MOST_IN_ALL / params->run_count);
    if (choice->most < LEAST_PER_ENCODE)
        choice->most = LEAST_PER_ENCODE;
    add_worst(choice, params->main_scores[0], 1);
    for (int column = 0; column < fovea_scores_columns(choice->scores); column++)
        if (is_chroma_score(choice->scores, column))
            add_worst(choice, fovea_scores_name(choice->scores, column), 1);
    for (int i = 1; i < params->main_score_count; i++)
        add_worst(choice, params->main_scores[i], 1);
    add_worst(choice, params->main_scores[0],
              least(MOST_OF_FIRST_SCORE, MOST_IN_ALL / 2 / params->run_count));
}

typedef struct Stills {
    LayerWriter layers;
    const FoveaRun *run;
    FoveaJob *reopened; /* for a run that has no job */
    size_t pixels;
    uint8_t *sides[2];
    float *map;
    FoveaError map_error; /* a map that cannot be made does not cost the pictures */
} Stills;

static void put_scale(Json *json, const FoveaMapInfo *map)
{
    enum { STEPS = 10 };
    begin(json, "map", "{");
    text_member(json, "name", map->name);
    text_member(json, "help", map->help);
    text_member(json, "unit", map->unit);
    score_member(json, "peak", map->peak);
    char colours[128] = "";
    for (int step = 0; step <= STEPS; step++) {
        uint8_t rgb[3];
        fovea_map_paint(&(float){(float)step}, 1, STEPS, rgb);
        fv_append(colours, sizeof(colours), "%s#%02x%02x%02x", step ? ", " : "", rgb[0], rgb[1],
                  rgb[2]);
    }
    text_member(json, "colours", colours);
    end(json, "}");
}

static void put_map(Stills *stills, int64_t frame, const FoveaMapInfo *map)
{
    const FoveaRun *run = stills->run;
    FoveaStatus status;
    if (run->job)
        status =
            fovea_job_map(run->job, run->encode, frame, map->name, stills->map, &stills->map_error);
    else
        status = fv_reread_map(run, stills->reopened, frame, map, stills->map, &stills->map_error);
    if (status < 0)
        return;
    fovea_map_paint(stills->map, stills->pixels, map->peak, stills->sides[0]);
    begin(stills->layers.json, NULL, "{");
    put_scale(stills->layers.json, map);
    fv_put_layer(&stills->layers, stills->sides[0]);
    end(stills->layers.json, "}");
}

static void put_maps(Stills *stills, const WorstFrame *worst)
{
    char done[512] = "";
    for (int i = 0; i < worst->column_count; i++) {
        FoveaColumnInfo score = FOVEA_COLUMN_INFO_INIT;
        FoveaMapInfo map = FOVEA_MAP_INFO_INIT;
        fovea_scores_column_info(stills->run->scores, worst->columns[i], &score);
        for (int m = 0; fovea_map_for_score(&score, m, &map) == FOVEA_OK; m++) {
            if (fv_has_word(done, map.name))
                continue;
            fv_append(done, sizeof(done), "%s ", map.name);
            put_map(stills, worst->frame, &map);
        }
    }
}

/* Writes the two pictures, and then their difference, which overwrites the first. */
static void put_pictures(Stills *stills)
{
    Json *json = stills->layers.json;
    for (int side = 0; side < 2; side++) {
        begin(json, NULL, "{");
        fv_put_layer(&stills->layers, stills->sides[side]);
        end(json, "}");
    }
    uint8_t *difference = stills->sides[0];
    for (size_t i = 0; i < 3 * stills->pixels; i++)
        difference[i] =
            (uint8_t)least(DIFFERENCE_GAIN * abs(difference[i] - stills->sides[1][i]), 255);
    begin(json, NULL, "{");
    count_member(json, "gain", DIFFERENCE_GAIN);
    fv_put_layer(&stills->layers, difference);
    end(json, "}");
}

static void put_scores(Json *json, const FoveaScores *scores, const WorstFrame *worst)
{
    begin(json, "scores", "[");
    for (int i = 0; i < worst->column_count; i++) {
        double value = NAN;
        fovea_scores_get(scores, worst->columns[i], worst->frame, &value);
        begin(json, NULL, "{");
        text_member(json, "name", fovea_scores_name(scores, worst->columns[i]));
        score_member(json, "value", value);
        end(json, "}");
    }
    end(json, "]");
}

static FoveaStatus put_still(Stills *stills, const WorstFrame *worst, FoveaError *error)
{
    const FoveaRun *run = stills->run;
    Json *json = stills->layers.json;
    const ptrdiff_t stride = 3 * (ptrdiff_t)stills->layers.width;
    for (FoveaSide side = 0; side < 2; side++) {
        uint8_t *rgb = stills->sides[side];
        if (run->job)
            TRY(fovea_job_still(run->job, run->encode, worst->frame, side, rgb, stride, error));
        else
            TRY(fv_reread_still(run, stills->reopened, worst->frame, side, rgb, stride, error));
    }
    fv_find_detail(&stills->layers, stills->sides[0], stills->sides[1]);
    begin(json, NULL, "{");
    count_member(json, "frameNum", worst->frame);
    put_scores(json, run->scores, worst);
    count_member(json, "detail_x", stills->layers.detail.x);
    count_member(json, "detail_y", stills->layers.detail.y);
    begin(json, "layers", "[");
    put_pictures(stills);
    put_maps(stills, worst);
    end(json, "]");
    end(json, "}");
    return FOVEA_OK;
}

/* A still image keeps more pixels than a video's frame. With many encodes both keep fewer, so that
 * the page stays small. */
static int longest_side(const Report *report)
{
    const int side = report->frames == 1 ? 1920 : 1280;
    return report->params.run_count > 3 ? side / 2 : side;
}

static FoveaStatus put_frames(Json *json, const Report *report, FoveaJob *reopened,
                              const Choice *choice, FoveaError *error)
{
    const FoveaRun *run = report->run;
    const FoveaFormat *format = reopened ? fovea_job_format(reopened, 0) : fv_run_format(run);
    Stills stills = {
        .run = run, .reopened = reopened, .pixels = (size_t)format->width * format->height};
    FoveaStatus status = fv_layers_open(&stills.layers, json, format, longest_side(report), error);
    stills.sides[0] = calloc(stills.pixels, 3);
    stills.sides[1] = calloc(stills.pixels, 3);
    stills.map = calloc(stills.pixels, sizeof(float));
    if (status >= 0 && (!stills.sides[0] || !stills.sides[1] || !stills.map))
        status = fv_no_memory(error);
    for (int i = 0; i < choice->count && status >= 0; i++)
        status = put_still(&stills, &choice->frames[i], error);
    fv_layers_close(&stills.layers);
    free(stills.sides[0]);
    free(stills.sides[1]);
    free(stills.map);
    if (status >= 0 && stills.map_error.message[0])
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "%s", stills.map_error.message);
    return status;
}

void fv_put_stills(Json *json, const Report *report)
{
    const FoveaRun *run = report->run;
    const bool from_files = RUN_HAS(run, stills_from_files) && run->stills_from_files;
    Choice choice = {run->scores};
    if ((run->job || from_files) && report->params.main_score_count)
        choose_frames(&choice, &report->params);
    FoveaError error;
    begin(json, "stills", "[");
    FoveaJob *reopened = NULL;
    const bool failed = choice.count && ((!run->job && fv_reopen_run(run, &reopened, &error) < 0) ||
                                         put_frames(json, report, reopened, &choice, &error) < 0);
    fovea_job_close(&reopened);
    end(json, "]");
    text_member(json, "stills_note", failed ? error.message : NULL);
}
