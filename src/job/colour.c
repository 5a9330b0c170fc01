/* What an encode's context is told about colour and frame rate, and whether it is sent RGB. */
#include <string.h>

#include "engine/colour.h"
#include "job/job.h"
#include "ops/colour/recipe.h"
#include "util/plane.h"

static FoveaColour conformed_colour(const Traits *traits, const Recipe *recipe)
{
    FoveaColour colour = traits->colour;
    if (recipe->keeps_rgb) {
        colour.matrix = FOVEA_MATRIX_RGB;
    } else if (traits->rgb) {
        colour.matrix = recipe->matrix;
        colour.range = recipe->full_range ? FOVEA_RANGE_FULL : FOVEA_RANGE_LIMITED;
    }
    if (!colour.transfer && (traits->rgb || traits->picture_format))
        colour.transfer = TRANSFER_OF_UNTAGGED_STILL;
    if (!chroma_shift_x(&recipe->format))
        colour.siting = FOVEA_SITING_UNTAGGED;
    return colour;
}

/* The reference's, unless the encode has a lower one and only its frames are scored. At the
 * reference's rate they would seem to run faster, which hides errors from ColorVideoVDP. */
static FoveaRatio pair_rate(const FoveaJob *job, const Encode *encode)
{
    const Reader *reference = &job->reference.input.reader, *reader = &encode->input.reader;
    const Timing *timing = &encode->method.timing;
    const bool thinned = timing->trusted && timing->ratio > 1 && job->missing != FOVEA_MISSING_HOLD;
    if (frame_rate(reference) > 0 && !thinned)
        return reference->info.frame_rate;
    return frame_rate(reader) > 0 ? reader->info.frame_rate : (FoveaRatio){0};
}

/* Where every metric reads RGB, no score comes from the conversion to YUV. */
static void drop_rgb_steps(const FoveaJob *job, Encode *encode)
{
    for (FoveaSide side = 0; side < 2; side++) {
        Steps *steps = &encode->steps[side];
        int kept = 0;
        for (int i = 0; i < steps->count; i++)
            if (strcmp(steps->list[i].name, "rgb") != 0)
                steps->list[kept++] = steps->list[i];
        steps->count = kept;
    }
    encode->input.reader.info.step_count = encode->steps[FOVEA_SIDE_DISTORTED].count;
    fv_describe_reference(job, encode);
}

FoveaStatus fv_configure_encode(FoveaJob *job, Encode *encode, FoveaError *error)
{
    if (job->reference.input.reader.traits.rgb && encode->input.reader.traits.rgb &&
        fv_reads_colour(encode->ctx))
        encode->recipe.keeps_rgb = job->reference.forms[encode->form].keeps_rgb = true;

    FoveaPicture like[2];
    for (FoveaSide side = 0; side < 2; side++)
        like[side] = (FoveaPicture){
            .struct_size = sizeof(FoveaPicture),
            .format = encode->recipe.format,
            .colour =
                conformed_colour(&input_of(job, encode, side)->reader.traits, &encode->recipe),
            .frame_rate = pair_rate(job, encode),
        };
    const FoveaStatus status = fovea_configure_like(encode->ctx, &like[0], &like[1]);
    if (status < 0)
        return fv_context_failed(encode, status, error);
    if (encode->recipe.keeps_rgb && !fv_needs_conversion(encode->ctx))
        drop_rgb_steps(job, encode);
    return FOVEA_OK;
}

FoveaStatus fv_send_frames(const FoveaJob *job, Encode *encode, Frame *reference, Frame *frame,
                           FoveaError *error)
{
    const bool rgb = encode->recipe.keeps_rgb;
    FoveaPicture pictures[4];
    int count = 0;
    if (rgb) {
        pictures[count++] = fv_frame_lend_rgb(reference, encode->form);
        pictures[count++] = fv_frame_lend_rgb(frame, 0);
    }
    if (!rgb || fv_needs_conversion(encode->ctx)) {
        pictures[count++] = fv_frame_lend(reference, encode->form);
        pictures[count++] = fv_frame_lend(frame, 0);
    }
    if (job->batcher && !rgb)
        fv_batcher_announce(job->batcher, encode->ctx, &pictures[0], &pictures[1]);
    const FoveaStatus status = count == 4 ? fv_send_converted(encode->ctx, pictures)
                                          : fovea_send(encode->ctx, &pictures[0], &pictures[1]);
    if (status == FOVEA_OK)
        return FOVEA_OK;
    while (count)
        fovea_picture_release(&pictures[--count]);
    return fv_context_failed(encode, status, error);
}
