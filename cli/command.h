/* What the subcommands share. To add one, give it a row in main.c and a Syntax (parser.h). */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <fovea/log.h>

#include "console.h"

typedef enum Exit { EXIT_OK, EXIT_USAGE, EXIT_FAILED, EXIT_GATE } Exit;

/* Each takes the words from its own name on. The first also runs when no subcommand is named. */
Exit score_command(int argc, char **argv);
Exit report_command(int argc, char **argv);
Exit search_command(int argc, char **argv);

/* Prints the error, and where to find help. `command` is "fovea" or, say, "fovea report". */
Exit usage_error(const char *command, const FoveaError *error);
/* For a subcommand whose flags ask for something other than its work, such as its help. */
Exit answer_subcommand(const char *command, const Flags *flags, void (*print_its_help)(void));

/* stop.c. From the first call on, SIGINT, SIGTERM and SIGHUP no longer end the process, but cancel
 * `job`, which may be NULL. */
void stop_on_signal(FoveaJob *job);
/* The signal that has asked the command to stop, or 0. main() dies by it in the end. */
int stop_signal(void);

/* deliver.c. Before the work: checks the outputs' names, and reads the baseline, which the caller
 * destroys in any case. It prints what is wrong. */
Exit prepare_delivery(const char *command, const Flags *flags, FoveaLogs **baseline);
/* False, with a message, if a flag needs several encodes and there are not that many. */
bool has_enough_encodes(const Flags *flags, int encode_count, FoveaError *error);
/* Whether a log goes to standard output, so that text for people must go to standard error. */
bool logs_to_stdout(const Flags *flags);
/* Says why scoring stopped early. `printed` marks the encodes whose failures have been printed
 * already, and may be NULL. */
void print_failures(const FoveaReportParams *report, const bool *printed);
/* Saves the logs, prints the summary and names each failed check. `report` gives the runs. */
Exit deliver(const Flags *flags, const FoveaLogs *baseline, FoveaReportParams report);

#endif
