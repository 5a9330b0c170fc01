/* Allocating frames from a pool, and lending their pictures to contexts. */
#include "job/frame.h"

#include <string.h>

#include "util/common.h"

FoveaStatus fv_frame_create(BufferPool *pool, int form_count, Frame **created, FoveaError *error)
{
    PoolBuffer *buffer;
    *created = NULL;
    TRY(fv_pool_take(pool, sizeof(Frame) + (size_t)form_count * sizeof(Form), &buffer, error));
    Frame *frame = *created = buffer->data;
    *frame = (Frame){buffer, .holders = 1, .form_count = form_count};
    for (int f = 0; f < form_count; f++)
        memset(&frame->forms[f], 0, offsetof(Form, thumb));
    return FOVEA_OK;
}

void fv_frame_release(Frame *frame)
{
    if (!frame || atomic_fetch_sub(&frame->holders, 1) > 1)
        return;
    fovea_picture_release(&frame->source);
    for (int f = 0; f < frame->form_count; f++) {
        for (int p = 0; p < 3; p++) {
            fv_buffer_release(&frame->forms[f].buffers[p]);
            fv_buffer_release(&frame->forms[f].rgb_buffers[p]);
        }
    }
    PoolBuffer *self = frame->self;
    fv_buffer_release(&self);
}

static void release_loan(void *frame)
{
    fv_frame_release(frame);
}

/* `number` tells apart the pictures of one frame. */
static FoveaPicture lend(Frame *frame, FoveaPicture picture, int number)
{
    atomic_fetch_add(&frame->holders, 1);
    picture.release = release_loan;
    picture.opaque = frame;
    picture.id = (uint64_t)(frame->stamp.index * 2 * frame->form_count + number) + 1;
    picture.time = frame->stamp.time;
    return picture;
}

FoveaPicture fv_frame_lend(Frame *frame, int form)
{
    return lend(frame, frame->forms[form].picture, 2 * form);
}

FoveaPicture fv_frame_lend_rgb(Frame *frame, int form)
{
    return lend(frame, frame->forms[form].rgb, 2 * form + 1);
}
