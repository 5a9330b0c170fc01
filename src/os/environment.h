/* Environment variables. */
#ifndef FV_OS_ENVIRONMENT_H
#define FV_OS_ENVIRONMENT_H

/* getenv(), with UTF-8 where the system cares. The value lasts until this thread's next call. */
const char *fv_getenv(const char *name);

#endif
