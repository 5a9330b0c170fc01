/* fovea score, which is also the command without a subcommand: scores encodes against their
 * reference. */
#include <fovea/trace.h>

#include "command.h"
#include "os/terminal.h"

typedef struct Session {
    Scoring scoring;
    Console console;
    FoveaLogs *baseline;
    bool gates_checked, gates_wrong;
    FoveaError gate_error;
} Session;

/* An encode that failed at once has no columns, so the check takes one that has some. */
static bool gates_name_scores(const Scoring *scoring, FoveaError *error)
{
    const FoveaScores *scores = fovea_scores(scoring->ctx);
    for (int e = 1; e < scoring->flags->encode_count && !fovea_scores_columns(scores); e++)
        scores = fovea_scores(fovea_job_context(scoring->job, e));
    return fovea_criteria_check_names(scoring->flags->criteria, scores, error) >= 0;
}

/* The scores get their names with the first frame, so a misspelt gate stops the job there. */
static bool on_progress(void *opaque, const FoveaProgress *progress)
{
    Session *session = opaque;
    if (!session->gates_checked)
        session->gates_wrong = !gates_name_scores(&session->scoring, &session->gate_error);
    session->gates_checked = true;
    return !session->gates_wrong && console_progress(&session->console, progress);
}

static Exit run(Session *session)
{
    const Scoring *scoring = &session->scoring;
    const Flags *flags = scoring->flags;
    FoveaError error;
    static Tracer tracers[MAX_ENCODES];
    for (int e = 0; flags->verbose && e < flags->encode_count; e++) {
        tracers[e] = (Tracer){&session->console, flags->encodes[e].path};
        fovea_set_trace(fovea_job_context(scoring->job, e), console_trace, &tracers[e]);
    }
    /* A mistyped path should not wait for the end of a long run to be mentioned. */
    bool rejected[MAX_ENCODES] = {0};
    for (int e = 0; e < flags->encode_count; e++) {
        rejected[e] = fovea_job_status(scoring->job, e, &error) < 0;
        if (rejected[e])
            print_error(error.message);
    }
    stop_on_signal(scoring->job);
    const bool complete = fovea_job_run(scoring->job, &error) == FOVEA_OK;
    stop_on_signal(NULL);
    console_clear_progress(&session->console);
    if (session->gates_wrong)
        return usage_error("fovea", &session->gate_error);
    static Outcome outcome;
    const bool scored = outcome_gather(&outcome, scoring, complete ? NULL : error.message);
    if (!complete)
        print_failures(&outcome.report, rejected);
    if (!complete && !scored)
        return EXIT_FAILED;
    const Exit verdict = deliver(flags, session->baseline, outcome.report);
    return write_maps(&flags->maps, &outcome.report, flags->quiet) ? verdict : EXIT_FAILED;
}

static bool has_files_to_map(const Flags *flags, FoveaError *error)
{
    for (int e = 0; e < flags->encode_count; e++)
        if (!maps_can_read(&flags->maps, flags->encodes[e].path, error))
            return false;
    return maps_can_read(&flags->maps, flags->reference.path, error);
}

static Exit score(Flags *flags)
{
    FoveaError error;
    if (!has_enough_encodes(flags, flags->encode_count, &error) || !has_files_to_map(flags, &error))
        return usage_error("fovea", &error);
    Session session = {.scoring = {.flags = flags, .every_encode = true}};
    session.console.show_progress = !flags->quiet && fv_is_terminal(stderr);
    flags->context.on_warning = console_warning;
    flags->context.opaque = &session.console;
    Exit status = prepare_delivery("fovea", flags, &session.baseline);
    if (status == EXIT_OK && scoring_open(&session.scoring, on_progress, &session, &error) &&
        prepare_maps(&flags->maps, &error)) {
        status = run(&session);
    } else if (status == EXIT_OK) {
        print_error(error.message);
        status = EXIT_FAILED;
    }
    scoring_close(&session.scoring);
    fovea_logs_destroy(&session.baseline);
    flags->context.opaque = NULL;
    return status;
}

static Exit parse_and_run(Flags *flags, int argc, char **argv)
{
    FoveaError error;
    const bool parsed = flags_parse(flags, &fovea_syntax, argc, argv, &error);
    if (parsed && !flags->stray_word)
        flags->stray_word = flags->rest[0];
    if (parsed && flags->stray_word)
        fail(&error, "'%s' belongs to no flag", flags->stray_word);
    if (!parsed || flags->stray_word)
        return usage_error("fovea", &error);
    switch (flags->action) {
    case ACTION_HELP:
        print_help();
        return EXIT_OK;
    case ACTION_VERSION:
        puts(fovea_version());
        return EXIT_OK;
    case ACTION_SELF_TEST:
        return run_self_test(&flags->context) ? EXIT_OK : EXIT_FAILED;
    case ACTION_LIST:
        return print_list(flags->list_topic, &error) ? EXIT_OK : usage_error("fovea", &error);
    default:
        return score(flags);
    }
}

Exit score_command(int argc, char **argv)
{
    static Flags flags;
    const Exit status = parse_and_run(&flags, argc, argv);
    flags_free(&flags);
    return status;
}
