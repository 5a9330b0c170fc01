/* The version, error messages, and helpers for arrays and public structs. */
#include "util/common.h"

#include <stdarg.h>
#include <string.h>

#include "config.h"
#include "util/text.h"

const char *fovea_version(void)
{
    return FV_VERSION;
}

bool fv_grow(void *array, size_t count, size_t element_size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (count & (count - 1))
        return true;
    void *block;
    memcpy((void *)&block, array, sizeof(block));
    void *grown = realloc(block, (count ? 2 * count : 1) * element_size);
    if (!grown)
        return false;
    memcpy(array, (void *)&grown, sizeof(grown));
    return true;
}

void fv_set_error(FoveaError *error, const char *format, ...)
{
    if (!error)
        return;
    /* The arguments may point into the old message, to add context to it. */
    FoveaError fresh;
    va_list args;
    va_start(args, format);
    fv_vformat(fresh.message, sizeof(fresh.message), format, args);
    va_end(args);
    *error = fresh;
}

bool fv_copy_struct(void *to, const void *from, size_t least)
{
    const size_t to_size = *(const size_t *)to, from_size = *(const size_t *)from;
    const size_t size = to_size < from_size ? to_size : from_size;
    if (size < least || size < sizeof(size_t))
        return false;
    memcpy((size_t *)to + 1, (const size_t *)from + 1, size - sizeof(size_t));
    return true;
}
