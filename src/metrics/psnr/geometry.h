/* The tiles and arguments of the kernels for PSNR and the moments. An item reads 16 bytes from each
 * of a few rows. */
#ifndef FV_METRICS_PSNR_GEOMETRY_H
#define FV_METRICS_PSNR_GEOMETRY_H

#include "kernel/dialect.h"

enum {
    PSNR_GROUP = 256,
    PSNR_ITEMS_ACROSS = 32,
    PSNR_ITEM_BYTES = 16,
    PSNR_ITEM_ROWS = 4,
    PSNR_TILE_BYTES = PSNR_ITEMS_ACROSS * PSNR_ITEM_BYTES,
    PSNR_TILE_HEIGHT = PSNR_GROUP / PSNR_ITEMS_ACROSS * PSNR_ITEM_ROWS,
};

typedef struct PsnrArgs {
    int row_bytes, height, pitch, wide;
    int total; /* index of the plane or the side */
} PsnrArgs;

/* Sums of samples and of their squares. */
typedef struct Moments {
    uint64_t first, second;
} Moments;

/* For values within +-65535. */
INLINE uint32_t psnr_square(int value)
{
    return (uint32_t)value * (uint32_t)value;
}

#endif
