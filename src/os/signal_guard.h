/* Gives the program back the signals that a GPU's driver takes when it starts.
 *
 * A driver built on LLVM, as PoCL is, may install LLVM's handlers as soon as its devices are
 * listed. They swallow SIGQUIT and SIGUSR1, and they serve only once, so a signal that comes twice
 * can kill a program that catches or ignores it. */
#ifndef FV_OS_SIGNAL_GUARD_H
#define FV_OS_SIGNAL_GUARD_H

#ifdef _WIN32
typedef struct SignalGuard {
    char unused;
} SignalGuard;

static inline void fv_signal_guard_begin(SignalGuard *guard)
{
    (void)guard;
}

static inline void fv_signal_guard_end(const SignalGuard *guard)
{
    (void)guard;
}
#else
#include <signal.h>

enum { GUARDED_SIGNALS = 9 };

typedef struct SignalGuard {
    struct sigaction actions[GUARDED_SIGNALS];
} SignalGuard;

/* Call these before and after the code that may start a driver. */
void fv_signal_guard_begin(SignalGuard *guard);
void fv_signal_guard_end(const SignalGuard *guard);
#endif

#endif
