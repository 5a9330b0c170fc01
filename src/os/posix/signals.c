#include "os/signals.h"

#include <signal.h>
#include <stddef.h>

static void catch_signal(int number, void (*handler)(int number))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, old;
    sigemptyset(&action.sa_mask);
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void fv_catch_stop_signals(void (*handler)(int number))
{
    catch_signal(SIGINT, handler);
    catch_signal(SIGTERM, handler);
    catch_signal(SIGHUP, handler);
}

void fv_die_by_signal(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}
