/* The types of os/thread.h on a POSIX system. */
#ifndef FV_OS_POSIX_THREAD_H
#define FV_OS_POSIX_THREAD_H

#include <pthread.h>

typedef struct Mutex {
    pthread_mutex_t native;
} Mutex;

typedef struct Condition {
    pthread_cond_t native;
} Condition;

typedef struct Thread {
    pthread_t native;
} Thread;

#define MUTEX_INIT {PTHREAD_MUTEX_INITIALIZER}
#define CONDITION_INIT {PTHREAD_COND_INITIALIZER}

static inline void mutex_lock(Mutex *mutex)
{
    pthread_mutex_lock(&mutex->native);
}

static inline void mutex_unlock(Mutex *mutex)
{
    pthread_mutex_unlock(&mutex->native);
}

static inline void mutex_destroy(Mutex *mutex)
{
    pthread_mutex_destroy(&mutex->native);
}

static inline void condition_wait(Condition *condition, Mutex *mutex)
{
    pthread_cond_wait(&condition->native, &mutex->native);
}

static inline void condition_signal(Condition *condition)
{
    pthread_cond_signal(&condition->native);
}

static inline void condition_broadcast(Condition *condition)
{
    pthread_cond_broadcast(&condition->native);
}

static inline void condition_destroy(Condition *condition)
{
    pthread_cond_destroy(&condition->native);
}

#endif
