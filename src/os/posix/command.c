/* A POSIX system starts a command almost as it should be. */
#include "os/command.h"

#include <signal.h>

// NOLINTNEXTLINE(readability-non-const-parameter): Windows changes them
void fv_start_command(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}
