/* Lets SIGINT, SIGTERM and SIGHUP stop a command so that it still saves its logs. */
#include <stdatomic.h>

#include "command.h"
#include "os/clock.h"
#include "os/signals.h"

enum { REPEAT_MILLISECONDS = 1000 };

static _Atomic(FoveaJob *) running_job;
static atomic_int caught_signal;
static atomic_int handlers_at_work; /* on Windows they run on threads of their own */
static atomic_llong caught_at;

/* The first signal cancels the job, and a later one ends the process. One that follows within a
 * second does not count, because timeout(1) signals both the process and its group. */
static void on_signal(int number)
{
    const long long now = (long long)(1000 * fv_clock_seconds());
    long long first = 0;
    if (!atomic_compare_exchange_strong(&caught_at, &first, now) &&
        now > first + REPEAT_MILLISECONDS)
        fv_die_by_signal(number);
    caught_signal = number;
    handlers_at_work++;
    FoveaJob *job = running_job;
    if (job)
        fovea_job_cancel(job);
    handlers_at_work--;
}

void stop_on_signal(FoveaJob *job)
{
    running_job = job;
    while (handlers_at_work) /* the job before this one must outlive them */
        continue;
    fv_catch_stop_signals(on_signal);
    if (job && caught_signal)
        fovea_job_cancel(job);
}

int stop_signal(void)
{
    return caught_signal;
}
