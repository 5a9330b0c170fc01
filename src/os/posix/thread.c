#include "os/thread.h"

#include <signal.h>

bool fv_thread_start(Thread *thread, void *(*run)(void *argument), void *argument)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const bool started = pthread_create(&thread->native, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}

void fv_thread_join(Thread *thread)
{
    pthread_join(thread->native, NULL);
}
