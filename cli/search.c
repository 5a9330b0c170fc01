/* `fovea search`: runs the commands and the jobs that the library's search asks for. */
#include "search.h"

#include <string.h>

#include "command.h"
#include "os/process.h"
#include "os/terminal.h"

typedef struct Session {
    Flags flags;
    FoveaSearch *search;
    Console console;
    int trials_shown, warnings_shown;
    FoveaError error;
} Session;

static FoveaStatus run_command(Session *session, const FoveaSearchTask *task)
{
    int exit_status;
    const int failure = fv_run_program(task->command, task->command_log, stop_signal, &exit_status);
    if (!failure)
        return fovea_search_ran(session->search, exit_status, &session->error);
    fail(&session->error, "while %s: cannot start %s: %s", task->activity, task->command[0],
         strerror(failure));
    return FOVEA_ERR_IO;
}

static FoveaStatus run_job(Session *session, const FoveaJobParams *job)
{
    static Flags flags;
    static Outcome outcome;
    flags = session->flags;
    flags.job = *job;
    flags.reference = *job->reference;
    flags.distorted = *job->encodes[0];
    Scoring scoring = {.flags = &flags};
    FoveaStatus status = FOVEA_ERR_DATA;
    if (scoring_open(&scoring, NULL, NULL, &session->error)) {
        stop_on_signal(scoring.job);
        status = fovea_job_run(scoring.job, &session->error);
        stop_on_signal(NULL);
    }
    if (status == FOVEA_OK) {
        outcome_gather(&outcome, &scoring, NULL);
        status = fovea_search_scored(session->search, outcome.runs, &session->error);
    }
    scoring_close(&scoring);
    return status;
}

static void print_line(FILE *out, const char *text)
{
    print_text(out, text);
    fputc('\n', out);
}

static void show_task(Session *session, const FoveaSearchTask *task)
{
    if (session->flags.verbose && task->command) {
        fputs("fovea: running:", stderr);
        for (const char *const *word = task->command; *word; word++) {
            fputc(' ', stderr);
            print_text(stderr, *word);
        }
        fputc('\n', stderr);
    } else if (session->console.show_progress) {
        fprintf(stderr, "%s...", task->activity);
        fflush(stderr);
        session->console.bar_visible = true;
    }
}

static void show_new_results(Session *session)
{
    const FoveaSearchResult *result = fovea_search_result(session->search);
    console_clear_progress(&session->console);
    while (session->warnings_shown < result->warning_count)
        console_warning(&session->console, &result->warnings[session->warnings_shown++]);
    while (!session->flags.quiet && session->trials_shown < result->trial_count)
        print_line(stderr, result->trials[session->trials_shown++].summary);
}

static FoveaStatus run_tasks(Session *session)
{
    const FoveaSearchTask *task;
    FoveaStatus status;
    while ((status = fovea_search_next(session->search, &task, &session->error)) == FOVEA_OK) {
        show_task(session, task);
        if (task->command)
            status = run_command(session, task);
        if (task->job && status == FOVEA_OK)
            status = run_job(session, task->job);
        show_new_results(session);
        if (stop_signal()) {
            fail(&session->error, "interrupted while %s", task->activity);
            return FOVEA_ERR_CANCELLED;
        }
        if (status < 0)
            break;
    }
    return status;
}

/* The first line is ours, and any others are a failed command's. */
static void print_failure(FoveaError error)
{
    print_error(strtok(error.message, "\n"));
    for (const char *line; (line = strtok(NULL, "\n"));)
        print_line(stderr, line);
}

/* A search that fails still logs the trials that it has made. */
static Exit search(Session *session)
{
    const Flags *flags = &session->flags;
    const FoveaStatus status = run_tasks(session);
    const FoveaSearchResult *result = fovea_search_result(session->search);
    FoveaReportParams log = {sizeof(log), .precision = flags->precision};
    if (status < 0) {
        print_failure(session->error);
        log.incomplete = session->error.message;
    }
    if (status < 0 && !result->trial_count) {
        const bool misused = status == FOVEA_ERR_ARGUMENT || status == FOVEA_ERR_NOT_FOUND;
        return misused ? EXIT_USAGE : EXIT_FAILED;
    }
    bool saved = true;
    for (int i = 0; i < flags->output_count; i++) {
        FoveaError error;
        if (fovea_search_save(session->search, &log, flags->outputs[i], &error) < 0) {
            print_error(error.message);
            saved = false;
        }
    }
    if (result->best && !flags->quiet)
        print_line(logs_to_stdout(flags) ? stderr : stdout, result->summary);
    else if (!result->best && result->summary)
        print_error(result->summary);
    if (status < 0 || !saved)
        return EXIT_FAILED;
    return result->best ? EXIT_OK : EXIT_GATE;
}

static Exit parse_and_run(Session *session, int argc, char **argv)
{
    Flags *flags = &session->flags;
    FoveaError *error = &session->error;
    FoveaSearchParams params = FOVEA_SEARCH_PARAMS_INIT;
    const Syntax syntax = {
        {&search_flags, &input_flags, &score_flags, &output_flags, &hardware_flags},
        .opaque = &params};
    if (!flags_parse(flags, &syntax, argc, argv, error) || !outputs_are_distinct(flags, error))
        return usage_error("fovea search", error);
    if (flags->action != ACTION_SCORE)
        return answer_subcommand("fovea search", flags, print_search_help);
    session->console.show_progress = !flags->quiet && fv_is_terminal(stderr);

    FoveaJobParams job = flags->job;
    const FoveaInput *encode = &flags->distorted;
    job.reference = &flags->reference;
    job.encodes = &encode;
    job.encode_count = 1;
    params.job = &job;
    params.criteria = flags->criteria;
    params.command = (const char *const *)flags->rest;
    const FoveaEngineParams engine = {sizeof(engine), flags->context.threads};
    stop_on_signal(NULL);
    FoveaStatus status = fovea_search_open(&session->search, &params, error);
    if (status == FOVEA_OK)
        status = fovea_engine_open(&flags->context.engine, &engine, error);
    Exit outcome = EXIT_FAILED;
    if (status == FOVEA_OK)
        outcome = search(session);
    else if (status == FOVEA_ERR_ARGUMENT)
        outcome = usage_error("fovea search", error);
    else
        print_error(error->message);
    fovea_search_close(&session->search);
    fovea_engine_close(&flags->context.engine);
    return outcome;
}

Exit search_command(int argc, char **argv)
{
    static Session session;
    const Exit status = parse_and_run(&session, argc, argv);
    flags_free(&session.flags);
    return status;
}
