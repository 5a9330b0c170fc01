/* Frames on their way from an input to the contexts, and the memory that they recycle. */
#ifndef FV_MEDIA_FRAME_H
#define FV_MEDIA_FRAME_H

#include <pthread.h>
#include <stdatomic.h>

#include "media/history.h"
#include "media/thumb.h"
#include "media/traits.h"

/* Blocks that are not in use. Thread-safe. */
typedef struct Shelf {
    pthread_mutex_t lock;
    struct Block *idle;
} Shelf;

void fv_shelf_init(Shelf *shelf);
/* All blocks must be back. */
void fv_shelf_free(Shelf *shelf);
/* Aligned, with SCALER_MARGIN bytes to spare; NULL if memory runs out. */
void *fv_shelf_take(Shelf *shelf, size_t size);
/* NULL is allowed. */
void fv_shelf_return(void *block);

typedef struct Frame {
    atomic_int holders;
    Stamp stamp;
    Traits traits;       /* of `source` */
    FoveaPicture source; /* as read */
    /* As conformed. Each plane lies in `source`, or else in its block. */
    FoveaPicture picture;
    void *blocks[3];
    Thumb thumb; /* if the feed was asked for one */
} Frame;

/* With one holder; NULL if memory runs out. */
Frame *fv_frame_create(Shelf *shelf);
/* Drops one hold. NULL is allowed. */
void fv_frame_release(Frame *frame);
/* The conformed picture, as one more holder. */
FoveaPicture fv_frame_lend(Frame *frame);

#endif
