/* Reads and conforms one frame, and makes its thumbnails. */
#include "job/load.h"

#include <inttypes.h>

#include "ops/plane/plane.h"

_Static_assert((int)THUMB_WIDTH == (int)THUMBNAIL_COLUMNS &&
                   (int)THUMB_HEIGHT == (int)THUMBNAIL_ROWS,
               "pairing reads the operation's cells");

static FoveaStatus fill(Conformer *conformer, const FrameLocation *location, Frame *frame,
                        FoveaError *error)
{
    Reader *reader = conformer->reader;
    frame->stamp = (Stamp){location->index, location->decoded.time};
    frame->traits = location->decoded.traits;
    frame->source = location->decoded.picture;
    if (reader->kind->read) {
        const FoveaFormat *format = &frame->traits.format;
        if (fv_pool_picture(conformer->steps.pools[FOVEA_MEMORY_HOST], format, FOVEA_PACKING_PLANAR,
                            planes_wanted(conformer, format), &frame->source, NULL) < 0)
            return fv_fail(error, FOVEA_ERR_MEMORY, "%s: cannot allocate a picture of %s",
                           reader->stream.name, fv_describe_format(format).text);
        TRY(reader->kind->read(reader, location, &frame->source, error));
    }
    FoveaError reason;
    const FoveaStatus status = fv_conform(conformer, frame, &reason);
    if (status < 0)
        return fv_fail(error, status, "%s: frame %" PRId64 ": %s", reader->stream.name,
                       location->index, reason.message);
    return FOVEA_OK;
}

FoveaStatus fv_load_frame(Conformer *conformer, FrameLocation *location, Frame **frame,
                          FoveaError *error)
{
    FoveaStatus status =
        fv_frame_create(conformer->steps.scratch_pool, conformer->form_count, frame, error);
    if (status < 0) {
        fovea_picture_release(&location->decoded.picture);
        return status;
    }
    status = fill(conformer, location, *frame, error);
    if (status < 0) {
        fv_frame_release(*frame);
        *frame = NULL;
    }
    return status;
}

static FoveaStatus make_thumbnail(StepRunner *steps, Form *form, bool sparse, FoveaError *error)
{
    const FoveaPicture *picture = &form->picture;
    FoveaFormat luma = picture->format;
    luma.layout = FOVEA_LAYOUT_400;
    const StepRequest request = fv_thumbnail_request(luma, sparse);
    const Rows plane = {picture->memory, picture->data[0], picture->stride[0]};

    Rows sums;
    PoolBuffer *buffer;
    int32_t copy[THUMBNAIL_ROWS][THUMBNAIL_COLUMNS];
    FoveaStatus status = fv_run_step(steps, &request, plane, &sums, &buffer, error);
    if (status >= 0 && sums.memory == FOVEA_MEMORY_DEVICE) {
        const Rows on_device = sums;
        sums = (Rows){FOVEA_MEMORY_HOST, copy, sizeof(copy[0])};
        status = fv_download_rows(steps, sums, on_device, sizeof(copy[0]), THUMBNAIL_ROWS, error);
    }
    if (status >= 0)
        fv_thumb_from_sums(&form->thumb, sums.data,
                           fv_thumbnail_samples(&request) << (luma.depth - 8));
    fv_buffer_release(&buffer);
    return status;
}

FoveaStatus fv_make_thumbnails(Conformer *conformer, Frame *frame, bool sparse, FoveaError *error)
{
    for (int f = 0; f < frame->form_count; f++)
        TRY(make_thumbnail(&conformer->steps, &frame->forms[f], sparse, error));
    return FOVEA_OK;
}
