/* The vmaf command: fovea's flags and jobs, with the habits of libvmaf's command. */
#include <stdio.h>

#include "cli/setup.h"
#include "os/command.h"
#include "os/terminal.h"

/* libvmaf's: the last two are -EINVAL and -1. */
typedef enum Exit { EXIT_OK, EXIT_USAGE, EXIT_SCORING = 234, EXIT_SETUP = 255 } Exit;

static const char usage[] =
    "Usage: vmaf -r REFERENCE -d DISTORTED [flags]\n"
    "\n"
    "  -r, --reference PATH     Y4M or raw YUV; - is standard input\n"
    "  -d, --distorted PATH\n"
    "  -w, --width N            raw input needs these four\n"
    "  -h, --height N\n"
    "  -p, --pixel_format 420|422|444\n"
    "  -b, --bitdepth 8|10|12|16\n"
    "  -m, --model version=V|path=P[:name=S][:disable_clip][:enable_transform][:METRIC.KEY=VALUE]\n"
    "      --feature METRIC[=KEY=VALUE[:KEY=VALUE]...]\n"
    "      --aom_ctc VERSION, --nflx_ctc VERSION\n"
    "  -n, --no_prediction      features only\n"
    "  -o, --output PATH        the log\n"
    "      --xml, --json, --csv, --sub\n"
    "                           its format; XML by default\n"
    "      --threads N          by default, all work is done on one\n"
    "      --subsample N        score every Nth frame\n"
    "      --frame_cnt N, --frame_skip_ref N, --frame_skip_dist N\n"
    "      --cpumask BITS       forbid instruction sets\n"
    "      --gpumask BITS       unless 0, stay on the CPU\n"
    "      --strict             fail on a warning, such as for unequal lengths\n"
    "  -q, --quiet              no progress\n"
    "  -v, --version\n"
    "\n"
    "This is Fovea; 'fovea --list' names the models and metrics.\n";

static Exit failed(Exit status, const FoveaError *error)
{
    fprintf(stderr, "libvmaf ERROR %s\n", error->message);
    if (status == EXIT_USAGE)
        fputs(usage, stderr);
    return status;
}

static void show_warning(void *opaque, const FoveaWarning *warning)
{
    (void)opaque;
    fprintf(stderr, "libvmaf WARNING %s\n", warning->message);
}

static bool show_progress(void *opaque, const FoveaProgress *progress)
{
    double *drawn_at = opaque;
    if (progress->seconds - *drawn_at >= 0.1) {
        *drawn_at = progress->seconds;
        fprintf(stderr, "%lld frames, %.2f FPS\033[K\r", (long long)progress->frames,
                (double)progress->frames / progress->seconds);
    }
    return true;
}

/* A negative `output` counts from the end. */
static double mean(const FoveaScores *scores, const FoveaModel *model, int output)
{
    const char *name =
        fovea_model_output_name(model, output < 0 ? fovea_model_outputs(model) + output : output);
    double value = 0;
    fovea_scores_pool(scores, fovea_scores_find(scores, name), FOVEA_POOL_MEAN, 0,
                      fovea_scores_frames(scores) - 1, &value);
    return value;
}

static void show_means(const Scoring *scoring, const FoveaScores *scores)
{
    for (int i = 0; i < scoring->model_count; i++)
        fprintf(stderr, "%s: %f\n", fovea_model_info(scoring->models[i])->label,
                mean(scores, scoring->models[i], 0));
    for (int i = 0; i < scoring->model_count; i++) {
        const FoveaModel *model = scoring->models[i];
        if (fovea_model_outputs(model) > 1)
            fprintf(stderr, "%s: %f, ci.p95: [%f, %f], stddev: %f\n",
                    fovea_model_info(model)->label, mean(scores, model, -4),
                    mean(scores, model, -2), mean(scores, model, -1), mean(scores, model, -3));
    }
}

static Exit run(Scoring *scoring)
{
    const Flags *flags = scoring->flags;
    const bool terminal = fv_is_terminal(stderr), chatty = terminal && !flags->quiet;
    if (chatty)
        fputs("VMAF version " LAYER_VERSION "\n", stderr);

    FoveaError error;
    double drawn_at = 0;
    if (!scoring_open(scoring, chatty ? show_progress : NULL, &drawn_at, &error))
        return failed(EXIT_SETUP, &error);
    const FoveaStatus status = fovea_job_run(scoring->job, &error);
    if (chatty)
        fputs("\033[K", stderr);
    if (status < 0)
        return failed(EXIT_SCORING, &error);

    FoveaContext *ctx = fovea_job_context(scoring->job, 0);
    const FoveaScores *scores = fovea_scores(ctx);
    if (terminal && !flags->no_prediction && (chatty || !flags->output_count))
        show_means(scoring, scores);
    FoveaReportParams params = scoring_report_params(scoring);
    params.version = LAYER_VERSION;
    if (flags->output_count && fovea_report_save(scores, &params, flags->outputs[0], &error) < 0)
        return failed(EXIT_SETUP, &error);

    FoveaWarning warning;
    if (flags->strict && fovea_warning(ctx, 0, &warning) == FOVEA_OK)
        return failed(EXIT_SCORING, &(FoveaError){"--strict allows no warnings"});
    return EXIT_OK;
}

/* Where fovea's command differs from libvmaf's, this takes libvmaf's side. */
static bool keep_habits(Flags *flags, FoveaError *error)
{
    if (flags->fovea_flag)
        return fail(error, "--%s is one of the flags of fovea only", flags->fovea_flag);
    flags->job.as_is = true;
    if (!flags->context.threads)
        flags->context.threads = 1;
    flags->context.on_warning = show_warning;
    if (flags->output_count) {
        flags->outputs[0] = flags->outputs[flags->output_count - 1];
        flags->output_count = 1;
    }
    return outputs_are_distinct(flags, error);
}

static Exit act(Flags *flags, int argc, char **argv)
{
    FoveaError error;
    if (!flags_parse(flags, &vmaf_syntax, argc, argv, &error))
        return failed(EXIT_USAGE, &error);
    if (flags->action == ACTION_VERSION || flags->action == ACTION_HELP) {
        fputs(flags->action == ACTION_HELP ? usage : LAYER_VERSION "\n", stderr);
        return EXIT_OK;
    }
    if (!keep_habits(flags, &error))
        return failed(EXIT_USAGE, &error);

    Scoring scoring = {.flags = flags};
    const Exit status = run(&scoring);
    scoring_close(&scoring);
    return status;
}

int main(int argc, char **argv)
{
    fv_start_command(&argc, &argv);

    static Flags flags;
    const Exit status = act(&flags, argc, argv);
    flags_free(&flags);
    return (int)status;
}
