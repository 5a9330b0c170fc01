/* Compiled programs, kept in the user's cache folder between runs. The cache only saves time, so
 * none of its failures is reported. */
#ifndef FV_DEVICE_OPENCL_CACHE_H
#define FV_DEVICE_OPENCL_CACHE_H

#include <stddef.h>
#include <stdint.h>

/* Adds a text to a key. A new key starts as 0. */
uint64_t fv_cache_key(uint64_t key, const char *text);

/* The bytes that were stored under `key`, for free(); NULL if there are none or they are damaged.
 */
unsigned char *fv_cache_read(uint64_t key, size_t *size);
/* Any number of processes may write and read the same key at once. */
void fv_cache_write(uint64_t key, const unsigned char *data, size_t size);

#endif
