/* The geometry of the kernel that copies rows between two strides. */
#ifndef FV_DEVICE_SYCL_COPY_H
#define FV_DEVICE_SYCL_COPY_H

#include <stdint.h>

enum { COPY_GROUP = 128, COPY_SPAN = 8 * COPY_GROUP /* bytes of one row for each group */ };

typedef struct CopyArgs {
    uint32_t size, to_stride, from_stride;
} CopyArgs;

#endif
