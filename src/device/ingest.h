/* The geometry of the kernel that unpacks and clamps one plane of one or two pictures. */
#ifndef FV_DEVICE_INGEST_H
#define FV_DEVICE_INGEST_H

#include "kernel/dialect.h"

enum { INGEST_GROUP = 256, INGEST_CHUNK = 16 /* bytes that one item writes */ };

/* Where a picture's rows are. No buffer may be passed twice, so the last two pass none. */
enum { INGEST_OWN_BUFFER, INGEST_FIRST_BUFFER, INGEST_IN_PLACE };

typedef struct IngestSource {
    uint32_t stride;
    int flipped;   /* the rows are stored bottom-up */
    int aligned;   /* every row starts on a multiple of INGEST_CHUNK */
    int step;      /* 2 for CbCr pairs, else 1 */
    int component; /* which of a pair */
    int shift;     /* unused bits below a value */
    int where;     /* one of the above */
} IngestSource;

typedef struct IngestArgs {
    int row_size, height; /* of the output; bytes and rows */
    int chunks;           /* in a row of the output, its padding included */
    int depth;
    IngestSource first, second; /* for group_y 0 and 1 */
} IngestArgs;

INLINE int ingest_groups(IngestArgs args)
{
    return ceil_div(args.chunks * args.height, INGEST_GROUP);
}

#endif
