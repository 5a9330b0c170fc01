/* The types of os/thread.h on Windows. Each holds one word, so <windows.h> can stay out. */
#ifndef FV_OS_WINDOWS_THREAD_H
#define FV_OS_WINDOWS_THREAD_H

typedef struct Mutex {
    void *native; /* an SRWLOCK */
} Mutex;

typedef struct Condition {
    void *native; /* a CONDITION_VARIABLE */
} Condition;

typedef struct Thread {
    void *native; /* a HANDLE */
} Thread;

#define MUTEX_INIT {0}
#define CONDITION_INIT {0}

void mutex_lock(Mutex *mutex);
void mutex_unlock(Mutex *mutex);
void mutex_destroy(Mutex *mutex);

void condition_wait(Condition *condition, Mutex *mutex);
void condition_signal(Condition *condition);
void condition_broadcast(Condition *condition);
void condition_destroy(Condition *condition);

#endif
