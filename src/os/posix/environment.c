/* Environment variables, as the bytes that they are. */
#include "os/environment.h"

#include <stdlib.h>

const char *fv_getenv(const char *name)
{
    return getenv(name);
}
