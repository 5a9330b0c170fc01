/* Small helpers for host code. */
#ifndef FV_UTIL_COMMON_H
#define FV_UTIL_COMMON_H

#include <assert.h>
#include <stdlib.h>

#include "fovea/common.h"
#include "os/format.h"
#include "os/memory.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)

/* Returns from the calling function if `call` gives a negative FoveaStatus. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const int status_ = (call);                                                                \
        if (status_ < 0)                                                                           \
            return (FoveaStatus)status_;                                                           \
    } while (0)

enum { CACHE_LINE = 64 };

static inline size_t align_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

/* Uninitialised memory that starts on a cache line, for fv_aligned_free(). */
static inline void *alloc_aligned(size_t size)
{
    return fv_aligned_alloc(CACHE_LINE, size);
}

/* Makes room for one more element in a heap array of `count` elements, which only ever grows by
 * this function. `array` is the address of the pointer; on failure nothing changes. */
bool fv_grow(void *array, size_t count, size_t element_size);

/* Writes a message to `error`, which may be NULL. */
void fv_set_error(FoveaError *error, const char *format, ...) PRINTF(2, 3);
#define fv_fail(error, status, ...) (fv_set_error(error, __VA_ARGS__), (status))
#define fv_no_memory(error) fv_fail(error, FOVEA_ERR_MEMORY, "out of memory")

/* Copies between two versions of a public struct that starts with `struct_size`, as far as both
 * reach, and leaves the size in `to` alone. False if either size is smaller than `least`. */
bool fv_copy_struct(void *to, const void *from, size_t least);

#endif
