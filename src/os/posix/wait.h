/* Waiting for descriptors. macOS builds wait_select.c, and every other system wait_poll.c. */
#ifndef FV_OS_POSIX_WAIT_H
#define FV_OS_POSIX_WAIT_H

#include "os/file.h"

typedef enum Direction { FOR_READING, FOR_WRITING } Direction;

/* Waits until one of up to MAX_WAITING_FILES descriptors is ready or its other end is closed.
 * Returns false if `milliseconds` pass first, or a signal comes. */
bool fv_wait_for_descriptors(const int *descriptors, int count, Direction direction,
                             int milliseconds);

#endif
