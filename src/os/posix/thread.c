#include "os/thread.h"

#include <signal.h>

/* What Linux gives a thread. macOS gives only 512 KiB, and FFmpeg's decoders run on these too. */
enum { STACK_BYTES = 8 << 20 };

bool fv_thread_start(Thread *thread, void *(*run)(void *argument), void *argument)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);

    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const bool started = pthread_create(&thread->native, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void fv_thread_join(Thread *thread)
{
    pthread_join(thread->native, NULL);
}
