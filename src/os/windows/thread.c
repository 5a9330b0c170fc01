/* Threads and their locks, straight from Windows. */
#include "os/thread.h"

#include <process.h>
#include <stdlib.h>

#include "os/windows/win32.h"

enum { STACK_BYTES = 8 << 20 }; /* as on Linux; a host program's default may be an eighth of it */

typedef struct Start {
    void *(*run)(void *argument);
    void *argument;
} Start;

void mutex_lock(Mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void mutex_unlock(Mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void mutex_destroy(Mutex *mutex)
{
    (void)mutex;
}

void condition_wait(Condition *condition, Mutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void condition_signal(Condition *condition)
{
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void condition_broadcast(Condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void condition_destroy(Condition *condition)
{
    (void)condition;
}

static unsigned WINAPI enter(void *block)
{
    const Start start = *(Start *)block;
    free(block);
    start.run(start.argument);
    return 0;
}

bool fv_thread_start(Thread *thread, void *(*run)(void *argument), void *argument)
{
    Start *start = malloc(sizeof(*start));
    if (!start)
        return false;
    *start = (Start){run, argument};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    thread->native = (HANDLE)_beginthreadex(NULL, STACK_BYTES, enter, start,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread->native)
        free(start);
    return thread->native != NULL;
}

void fv_thread_join(Thread *thread)
{
    WaitForSingleObject(thread->native, INFINITE);
    CloseHandle(thread->native);
}
