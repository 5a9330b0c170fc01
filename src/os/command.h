/* How a command starts. This is linked into the commands alone. */
#ifndef FV_OS_COMMAND_H
#define FV_OS_COMMAND_H

#include <getopt.h> /* in no standard, but each of our systems has getopt_long() */

/* The first call in main(). Afterwards the arguments are UTF-8 where the system cares, the standard
 * streams pass bytes unchanged, and a closed pipe or a file-size limit is a write error, which can
 * get a message. */
void fv_start_command(int *argc, char ***argv);

#endif
