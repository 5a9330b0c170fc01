/* The fovea command: chooses the subcommand, and ends the process. */
#include <errno.h>
#include <string.h>

#include "command.h"
#include "os/command.h"
#include "os/signals.h"
#include "os/terminal.h"

static const struct {
    const char *name;
    Exit (*run)(int argc, char **argv);
} commands[] = {
    {"score", score_command},
    {"report", report_command},
    {"search", search_command},
};

Exit usage_error(const char *command, const FoveaError *error)
{
    print_error(error->message);
    fprintf(stderr, "Run '%s --help' for the flags.\n", command);
    return EXIT_USAGE;
}

static Exit dispatch(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == '-')
        return score_command(argc, argv);
    FoveaNearest nearest = {argv[1]};
    for (int i = 0; i < COUNT(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
        fovea_consider_name(&nearest, commands[i].name);
    }
    if (!nearest.name)
        return score_command(argc, argv);
    FoveaError error;
    fail(&error, "there is no subcommand '%s'; did you mean %s?", argv[1], nearest.name);
    return usage_error("fovea", &error);
}

int main(int argc, char **argv)
{
    fv_start_command(&argc, &argv);
    fv_buffer_lines(stderr);

    Exit status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "fovea: standard output: cannot write: %s\n", strerror(errno));
        status = EXIT_FAILED;
    }
    /* A shell stops its script or loop only if it sees that the signal was fatal. */
    if (stop_signal())
        fv_die_by_signal(stop_signal());
    return (int)status;
}
