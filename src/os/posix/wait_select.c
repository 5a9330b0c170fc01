/* On macOS, poll() never reports that a named pipe has been closed, but select() does. */

/* Lets select() take descriptors from FD_SETSIZE on. */
#define _DARWIN_UNLIMITED_SELECT // NOLINT(bugprone-reserved-identifier)

#include "os/posix/wait.h"

#include <stdlib.h>
#include <sys/select.h>

bool fv_wait_for_descriptors(const int *descriptors, int count, Direction direction,
                             int milliseconds)
{
    int highest = 0;
    for (int i = 0; i < count; i++)
        if (descriptors[i] > highest)
            highest = descriptors[i];

    /* Sets that follow each other in memory make one long set. */
    fd_set *sets = calloc(highest / FD_SETSIZE + 1, sizeof(fd_set));
    if (!sets)
        return false;
    for (int i = 0; i < count; i++)
        FD_SET(descriptors[i] % FD_SETSIZE, &sets[descriptors[i] / FD_SETSIZE]);

    struct timeval timeout = {milliseconds / 1000, milliseconds % 1000 * 1000};
    const int ready = direction == FOR_READING ? select(highest + 1, sets, NULL, NULL, &timeout)
                                               : select(highest + 1, NULL, sets, NULL, &timeout);
    free(sets);
    return ready > 0;
}
