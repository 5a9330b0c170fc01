/* The simple operations on one plane: unpacking, orienting, changing levels, and thumbnails.
 * Each `format` is that of the input plane, as a picture in 4:0:0. */
#ifndef FV_OPS_PLANE_PLANE_H
#define FV_OPS_PLANE_PLANE_H

#include "ops/operation.h"
#include "ops/plane/geometry.h"

/* Copies a plane, taking every `step`th sample and dropping its `shift` lowest bits. That makes
 * planar samples of NV12 and P010; for Cr, the input starts at the second sample. */
StepRequest fv_unpack_request(FoveaFormat format, int step, int shift);

/* Rotates or mirrors a plane. It is transposed first, and then flipped. */
StepRequest fv_orient_request(FoveaFormat format, bool transpose, bool flip_x, bool flip_y);

/* How sample values are coded. */
typedef struct Coding {
    int depth;
    bool full_range;
} Coding;

/* Changes a plane's depth and range. The input was coded as `from` says, and has since been shifted
 * up to the format's depth. Between limited ranges the change is an exact shift without clamping,
 * so the engine can still warn of a sample that is too large for its depth. */
StepRequest fv_levels_request(FoveaFormat format, Coding from, Coding to, bool chroma);
/* Whether such a request would change any sample. */
bool fv_levels_differ(const StepRequest *request);

/* Makes a thumbnail of THUMBNAIL_ROWS by THUMBNAIL_COLUMNS cells. Each is an int32_t, the sum of
 * some of the cell's samples. A `sparse` thumbnail reads at most 32 bytes a cell, whatever the
 * picture's size. */
StepRequest fv_thumbnail_request(FoveaFormat format, bool sparse);
/* How many samples each of those sums holds. */
int fv_thumbnail_samples(const StepRequest *request);

#endif
