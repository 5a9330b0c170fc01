/* Hands out a search's tasks, stage by stage, and takes in their results. */
#include <string.h>

#include "os/folder.h"
#include "os/temporary.h"
#include "scores/run.h"
#include "search/search.h"
#include "util/text.h"

enum { TAIL_BYTES = 700, TAIL_LINES = 8 };

#define SET_TEXT(array, ...) fv_format(array, sizeof(array), __VA_ARGS__)

/* A leading "./" keeps a program from taking a name for an option, or "a:b" for a protocol. */
static void use_source(FoveaSearch *search)
{
    const char *path = search->source.path;
    SET_TEXT(search->input, "%s%s", fv_path_is_absolute(path) ? "" : "./", path);
}

static void name_sample(const FoveaSearch *search, char path[FILE_PATH_SIZE])
{
    fv_format(path, FILE_PATH_SIZE, "%s/sample%d.%s", search->folder, search->part_count + 1,
              search->is_y4m ? "y4m" : "mkv");
}

static void set_job(FoveaSearch *search, FoveaInput reference, FoveaInput encode)
{
    search->task_inputs[0] = reference;
    search->task_inputs[1] = encode;
    search->task_encode = &search->task_inputs[1];
    search->task_job = search->job;
    search->task_job.reference = &search->task_inputs[0];
    search->task_job.encodes = &search->task_encode;
    search->task.job = &search->task_job;
}

static void plan_probe(FoveaSearch *search)
{
    FoveaInput source = search->source;
    source.filter = NULL; /* the length of a filtered input is not known */
    source.skip = 0;
    source.crop = (FoveaCrop){0};
    set_job(search, source, source);
    FoveaJobParams *job = &search->task_job;
    job->frame_limit = 1;
    job->start = job->duration = 0;
    job->first_pair = 0;
    job->crop = (FoveaCrop){0};
    job->auto_crop = false;
    job->align = FOVEA_ALIGN_INDEX;
    SET_TEXT(search->activity, "reading the source");
}

static FoveaStatus plan_cut(FoveaSearch *search, FoveaError *error)
{
    use_source(search);
    name_sample(search, search->output);
    SET_TEXT(search->activity, "cutting sample %d of %d", search->part_count + 1,
             search->sample_count);
    return fv_make_cut_command(search, fv_sample_start(search, search->part_count), error);
}

static FoveaStatus plan_encode(FoveaSearch *search, FoveaError *error)
{
    FoveaInput reference = search->source, encode = search->encode;
    const char *folder = search->folder;
    SET_TEXT(search->activity, "trying %.12g", search->value);
    if (search->stage == STAGE_SAMPLES) {
        name_sample(search, search->input);
        reference.path = search->input;
        fv_append(search->activity, sizeof(search->activity), " on sample %d of %d",
                  search->part_count + 1, search->sample_count);
    } else {
        use_source(search);
        if (search->params.keep)
            folder = search->keep_folder;
    }
    SET_TEXT(search->output, "%s/trial.%s", folder, search->params.extension);
    fv_remove_file(search->output);
    encode.path = search->output;
    set_job(search, reference, encode);
    return fv_make_encode_command(search, error);
}

static void name_candidate(const FoveaSearch *search, const FoveaTrial *trial,
                           char path[FILE_PATH_SIZE])
{
    fv_format(path, FILE_PATH_SIZE, "%s/%.12g", search->keep_folder, trial->value);
}

static FoveaStatus keep_file(const FoveaSearch *search, const char *from, const char *to,
                             FoveaError *error)
{
    const int failure = fv_move_file(from, to);
    if (failure)
        return fv_fail(error, FOVEA_ERR_IO, "%s: cannot keep the encode: %s", search->params.keep,
                       strerror(failure));
    return FOVEA_OK;
}

/* Chooses the next value and stage; false if the search is over. It is over at once if the value
 * that the samples gave also passes as a whole encode. */
static bool choose_trial(FoveaSearch *search)
{
    const int count = search->result.trial_count;
    if (search->first_trial && count == search->first_trial + 1 && search->trials[count - 1].passed)
        return false;
    if (fv_choose_value(search, &search->value))
        return true;
    const FoveaTrial *best = fv_best_trial(search);
    if (search->stage != STAGE_SAMPLES || !search->params.keep || !best)
        return false;
    search->stage = STAGE_WHOLE;
    search->first_trial = count;
    search->value = best->value;
    return true;
}

static FoveaStatus end_search(FoveaSearch *search, FoveaError *error)
{
    const FoveaTrial *best = fv_best_trial(search);
    if (search->params.keep && best) {
        char path[FILE_PATH_SIZE];
        name_candidate(search, best, path);
        TRY(keep_file(search, path, search->params.keep, error));
    }
    search->stage = STAGE_ENDED;
    fv_conclude(search);
    return FOVEA_END;
}

static FoveaStatus plan_task(FoveaSearch *search, FoveaError *error)
{
    fv_command_free(&search->command);
    SET_TEXT(search->log, "%s/messages.txt", search->folder);
    search->task = (FoveaSearchTask){.activity = search->activity, .command_log = search->log};
    switch (search->stage) {
    case STAGE_PROBE:
        plan_probe(search);
        return FOVEA_OK;
    case STAGE_CUT:
        return plan_cut(search, error);
    case STAGE_ENDED:
        return FOVEA_END;
    default:
        if (search->part_count || choose_trial(search))
            return plan_encode(search, error);
        return end_search(search, error);
    }
}

/* Checks that a call comes in its turn. Unless that call then succeeds, the search has failed. */
static FoveaStatus take_turn(FoveaSearch *search, Awaited given, FoveaError *error)
{
    if (search->awaited != given)
        return fv_fail(error, FOVEA_ERR_STATE, "the search has failed, or awaits another call");
    search->awaited = HAS_FAILED;
    return FOVEA_OK;
}

FoveaStatus fovea_search_next(FoveaSearch *search, const FoveaSearchTask **task, FoveaError *error)
{
    TRY(take_turn(search, AWAITS_NOTHING, error));
    const FoveaStatus status = plan_task(search, error);
    TRY(status);
    *task = &search->task;
    if (status == FOVEA_END)
        search->awaited = AWAITS_NOTHING;
    else
        search->awaited = search->task.command ? AWAITS_COMMAND : AWAITS_SCORES;
    return status;
}

/* Adds the end of the command's log to a message, each line indented on a line of its own. */
static void add_last_lines(const char *log, FoveaError *error)
{
    char tail[TAIL_BYTES + 1] = "";
    FileInfo info;
    FILE *file = error && fv_path_info(log, &info) == 0 ? fv_fopen(log, "rb") : NULL;
    if (!file)
        return;
    if (fv_fseek(file, info.size > TAIL_BYTES ? info.size - TAIL_BYTES : 0))
        tail[fread(tail, 1, TAIL_BYTES, file)] = '\0';
    fclose(file);
    const char *lines[TAIL_BYTES], *ends = "\r\n";
    int count = 0;
    for (const char *at = tail; *(at += strspn(at, ends)); at += strcspn(at, ends))
        lines[count++] = at;
    if (count)
        fv_append(error->message, sizeof(error->message), "; its last lines:");
    for (int i = count > TAIL_LINES ? count - TAIL_LINES : 0; i < count; i++)
        fv_append(error->message, sizeof(error->message), "\n  %.*s", (int)strcspn(lines[i], ends),
                  lines[i]);
}

FoveaStatus fovea_search_ran(FoveaSearch *search, int exit_status, FoveaError *error)
{
    TRY(take_turn(search, AWAITS_COMMAND, error));
    FileInfo output;
    if (exit_status || fv_path_info(search->output, &output) != 0 || !output.size) {
        char how[64] = "wrote nothing to {output}";
        if (exit_status > 0)
            SET_TEXT(how, "failed with exit status %d", exit_status);
        else if (exit_status < 0)
            SET_TEXT(how, "was ended by signal %d", -exit_status);
        fv_set_error(error, "while %s: %.120s %s", search->activity, search->task.command[0], how);
        add_last_lines(search->log, error);
        return FOVEA_ERR_DATA;
    }
    search->awaited = search->task.job ? AWAITS_SCORES : AWAITS_NOTHING;
    if (search->stage == STAGE_CUT && ++search->part_count == search->sample_count) {
        search->part_count = 0;
        search->stage = STAGE_SAMPLES;
    }
    return FOVEA_OK;
}

static FoveaStatus take_probe(FoveaSearch *search, const FoveaRun *run, FoveaError *error)
{
    const FoveaInputInfo source = fv_run_input(run, run->reference);
    const bool raw = strcmp(source.container, "raw") == 0;
    if (raw && search->encoder)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "%s: the templates cannot read raw YUV; convert it to Y4M, or give a "
                       "command that states its format",
                       source.path);
    TRY(fv_resolve_targets(search, run->scores, error));
    search->duration = raw ? 0 : source.duration;
    search->track = source.track;
    search->is_y4m = strcmp(source.container, "y4m") == 0;
    search->full_range = source.range && strcmp(source.range, "full") == 0;
    fv_choose_samples(search);
    search->stage = search->sample_count ? STAGE_CUT : STAGE_WHOLE;
    return FOVEA_OK;
}

static FoveaStatus take_encode(FoveaSearch *search, const FoveaRun *run, FoveaError *error)
{
    TRY(fv_add_part(search, run, error));
    if (search->stage == STAGE_SAMPLES && search->part_count < search->sample_count)
        return FOVEA_OK;
    TRY(fv_add_trial(search, error));
    fv_learn_direction(search);
    const FoveaTrial *latest = &search->trials[search->result.trial_count - 1];
    if (search->stage != STAGE_WHOLE || !search->params.keep || !latest->passed)
        return FOVEA_OK;
    char path[FILE_PATH_SIZE];
    name_candidate(search, latest, path);
    return keep_file(search, search->output, path, error);
}

FoveaStatus fovea_search_scored(FoveaSearch *search, const FoveaRun *run, FoveaError *error)
{
    TRY(take_turn(search, AWAITS_SCORES, error));
    if (!fv_runs_are_valid(&run, 1) || !run->reference || !run->distorted)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a search needs a run's scores and inputs");
    if (search->stage == STAGE_PROBE)
        TRY(take_probe(search, run, error));
    else
        TRY(take_encode(search, run, error));
    search->awaited = AWAITS_NOTHING;
    return FOVEA_OK;
}
