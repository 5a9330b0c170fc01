#include "os/signal_guard.h"

#include <stdbool.h>
#include <stddef.h>

/* LLVM takes its signals all at once, so the first of these shows whether it has. SIGSEGV and the
 * other faults stay with the driver, which may need them to move memory. */
static const int guarded[GUARDED_SIGNALS] = {SIGTERM, SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1,
                                             SIGUSR2, SIGPIPE, SIGXCPU, SIGXFSZ};

void fv_signal_guard_begin(SignalGuard *guard)
{
    for (int i = 0; i < GUARDED_SIGNALS; i++)
        sigaction(guarded[i], NULL, &guard->actions[i]);
}

/* A new handler that serves only once is LLVM's mark. Any other change must stand, since another
 * thread of the program may have made it. */
static bool was_taken(int number, const struct sigaction *before)
{
    struct sigaction now;
    sigaction(number, NULL, &now);
    return now.sa_handler != before->sa_handler && (now.sa_flags & SA_RESETHAND);
}

void fv_signal_guard_end(const SignalGuard *guard)
{
    if (!was_taken(guarded[0], &guard->actions[0]))
        return;
    for (int i = 0; i < GUARDED_SIGNALS; i++)
        sigaction(guarded[i], &guard->actions[i], NULL);
}
