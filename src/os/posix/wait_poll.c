#include "os/posix/wait.h"

#include <assert.h>
#include <poll.h>

bool fv_wait_for_descriptors(const int *descriptors, int count, Direction direction,
                             int milliseconds)
{
    assert(count <= MAX_WAITING_FILES);
    const short event = direction == FOR_READING ? POLLIN : POLLOUT;
    struct pollfd list[MAX_WAITING_FILES];
    for (int i = 0; i < count; i++)
        list[i] = (struct pollfd){.fd = descriptors[i], .events = event};
    return poll(list, (nfds_t)count, milliseconds) > 0;
}
