/* Threads, mutexes and condition variables. */
#ifndef FV_OS_THREAD_H
#define FV_OS_THREAD_H

#include <stdbool.h>

/* Thread, Mutex and Condition, with MUTEX_INIT, mutex_lock(), condition_wait() and their kin. */
#ifdef _WIN32
#include "os/windows/thread.h"
#else
#include "os/posix/thread.h"
#endif

/* The thread blocks all signals, so that they stay with the host program's own threads. Any thread
 * that it starts in turn, such as a decoder's, inherits that. False if it cannot start. */
bool fv_thread_start(Thread *thread, void *(*run)(void *argument), void *argument);
void fv_thread_join(Thread *thread);

#endif
