/* What a job tells the user about its inputs' formats and tags. */
#include <math.h>
#include <string.h>

#include "engine/colour.h"
#include "engine/context.h"
#include "input/raw_check.h"
#include "input/tag_names.h"
#include "job/job.h"
#include "picture/picture.h"
#include "util/text.h"

void fv_encode_warn(const Encode *encode, const char *code, const char *format, ...)
{
    FoveaError text;
    va_list args;
    va_start(args, format);
    fv_vformat(text.message, sizeof(text.message), format, args);
    va_end(args);
    fovea_warn(encode->ctx, code, text.message);
}

/* `ratio` is the other input's frame rate over the interlaced one's. */
static const char *deinterlacer_for(double ratio)
{
    if (fabs(ratio - 2) < 0.01)
        return "bwdif=1, which makes a frame of each field";
    if (fabs(ratio - 0.8) < 0.01)
        return "fieldmatch,decimate, which undoes telecine";
    return "bwdif=0 (bwdif=1 for a frame from each field, fieldmatch,decimate for telecined film)";
}

static void notice_interlacing(const Encode *encode, const Reader *const readers[2], int side)
{
    if (!readers[side]->info.interlaced)
        return;
    const char *flags = side == FOVEA_SIDE_REFERENCE ? "--filter-ref" : "--filter-dis";
    if (readers[!side]->info.interlaced)
        flags = "both --filter-ref and --filter-dis";
    fv_encode_warn(encode, "interlaced",
                   "%s is interlaced, and is scored as whole frames, although the models are made "
                   "for progressive video. To deinterlace, give %s %s",
                   readers[side]->stream.name, flags,
                   deinterlacer_for(rate_ratio(readers[!side], readers[side])));
}

static void notice_raw_format(const FoveaJob *job, const Encode *encode, const Reader *reader)
{
    const FoveaFormat *format = &reader->info.format;
    FoveaError reason;
    if (reader->raw_format_ignored)
        fv_encode_warn(encode, "raw-format",
                       "%s has a header that says %s, so the raw format given is ignored",
                       reader->stream.name, fv_describe_format(format).text);
    if (!job->as_is && reader->kind == &fv_raw_reader &&
        fv_raw_misfits(&reader->stream, format, reader->input.raw_packing, &reason))
        fv_encode_warn(encode, "raw-misfit", "%s is read as %s, but %s; check -w, -h, -p and -b",
                       reader->stream.name, fv_describe_format(format).text, reason.message);
}

static void notice_dolby_vision(const Encode *encode, const Reader *reader)
{
    if (reader->traits.dolby_vision_profile == 5)
        fv_encode_warn(encode, "dolby-vision",
                       "%s is Dolby Vision profile 5, whose samples are HDR in a colour space of "
                       "its own (IPT); they are compared as they are, which means something only "
                       "against the same profile. Convert it to HDR10 first",
                       reader->stream.name);
}

/* One warning is enough, so the encode is named only if the reference is not tagged as HDR. */
static void notice_hdr(const Encode *encode, const Reader *const readers[2])
{
    for (int s = 0; s < 2; s++) {
        if (dynamic_range(&readers[s]->traits) > DYNAMIC_RANGE_SDR) {
            fv_warn_of_hdr(encode->ctx, readers[s]->stream.name);
            return;
        }
    }
}

/* H.273 has two code points for the same primaries. */
static int primaries_of(const Traits *traits)
{
    enum { SMPTE_170M = 6, SMPTE_240M = 7 };
    return traits->colour.primaries == SMPTE_240M ? SMPTE_170M : traits->colour.primaries;
}

/* It has six for BT.709's curve. */
static int transfer_of(const Traits *traits)
{
    enum { BT709 = 1, BT601 = 6, XVYCC = 11, BT1361 = 12, BT2020_10 = 14, BT2020_12 = 15 };
    const int code = traits->colour.transfer;
    if (code == BT601 || code == XVYCC || code == BT1361 || code == BT2020_10 || code == BT2020_12)
        return BT709;
    return code;
}

static bool tags_differ(int a, int b)
{
    return a && b && a != b;
}

static FoveaError describe_difference(const FoveaJob *job, const Encode *encode, const char *tag,
                                      const char *ours, const char *theirs)
{
    FoveaError text;
    fv_set_error(&text,
                 "the colour %s tag of %s is %s, but that of %s is %s; the samples are compared "
                 "as they are, unless --filter-ref or --filter-dis converts them",
                 tag, reference_name(job), ours, encode_name(encode), theirs);
    return text;
}

/* Y4M and raw files have no place for these tags. */
static bool lacks_hdr_tags(const Traits *reference, const Reader *encode)
{
    const FoveaColour *ours = &reference->colour, *theirs = &encode->traits.colour;
    return dynamic_range(reference) > DYNAMIC_RANGE_SDR && encode->kind == &fv_container_reader &&
           (!theirs->transfer || (ours->primaries && !theirs->primaries) ||
            (ours->matrix && !theirs->matrix && !encode->traits.rgb));
}

static void notice_tags(const FoveaJob *job, const Encode *encode)
{
    const Reader *reference = &job->reference.input.reader, *reader = &encode->input.reader;
    const Traits *ours = &reference->traits, *theirs = &reader->traits;
    if (!ours->rgb && !theirs->rgb && is_full_range_yuv(ours) != is_full_range_yuv(theirs))
        fv_encode_warn(encode, "range", "%s has %s range, and is converted to the %s range of %s",
                       encode_name(encode), is_full_range_yuv(theirs) ? "full" : "limited",
                       is_full_range_yuv(ours) ? "full" : "limited", reference_name(job));
    const int our_matrix = ours->rgb ? encode->recipe.matrix : matrix_of(ours);
    const int their_matrix = theirs->rgb ? encode->recipe.matrix : matrix_of(theirs);
    if (tags_differ(our_matrix, their_matrix))
        fovea_warn(
            encode->ctx, "matrix",
            describe_difference(job, encode, "matrix", reference->info.matrix, reader->info.matrix)
                .message);
    if (tags_differ(primaries_of(ours), primaries_of(theirs)))
        fovea_warn(encode->ctx, "primaries",
                   describe_difference(job, encode, "primaries", reference->info.primaries,
                                       reader->info.primaries)
                       .message);
    if (tags_differ(transfer_of(ours), transfer_of(theirs)))
        fovea_warn(encode->ctx, "transfer",
                   describe_difference(job, encode, "transfer", reference->info.transfer,
                                       reader->info.transfer)
                       .message);
    if (lacks_hdr_tags(ours, reader))
        fv_encode_warn(
            encode, "hdr-tags",
            "%s is HDR, but %s lacks its tags (transfer %s, primaries %s, matrix %s), so "
            "a player would show it wrongly; the samples are compared as they are",
            reference_name(job), encode_name(encode), reader->info.transfer, reader->info.primaries,
            reader->info.matrix);
}

static void notice_container_crop(const Encode *encode, const Input *input, FoveaSide side)
{
    const Traits *traits = &input->reader.traits;
    const FoveaCrop crop = fv_container_crop(traits), all = whole_picture(traits);
    if (!same_size(crop, all) && same_size(encode->framing.crops[side], all))
        fv_encode_warn(encode, "container-crop",
                       "the container of %s shows only %d:%d:%d:%d, but the other input does not "
                       "fit that, so all of %dx%d is scored; --crop-ref and --crop-dis choose the "
                       "parts",
                       name_of(input), crop.width, crop.height, crop.x, crop.y, all.width,
                       all.height);
}

static void notice_framing(const FoveaJob *job, const Encode *encode)
{
    const Input *reference = &job->reference.input;
    const Traits *ours = &reference->reader.traits, *theirs = &encode->input.reader.traits;
    const FoveaCrop a = encode->framing.crops[0], b = encode->framing.crops[1];
    notice_container_crop(encode, reference, FOVEA_SIDE_REFERENCE);
    notice_container_crop(encode, &encode->input, FOVEA_SIDE_DISTORTED);
    const bool examined = can_reread(&reference->reader) && can_reread(&encode->input.reader);
    if (encode->framing.is_a_guess)
        fv_encode_warn(encode, "crop",
                       "%s, so only %d:%d:%d:%d of %s is scored, "
                       "against %d:%d:%d:%d of %s; if the whole picture was resized, use --stretch",
                       examined ? "no bars or padding explain the shapes"
                                : "a pipe cannot be examined for bars",
                       a.width, a.height, a.x, a.y, name_of(reference), b.width, b.height, b.x, b.y,
                       encode_name(encode));
    if (encode->framing.may_stretch)
        return;
    if (ours->pixel_shape.num && theirs->pixel_shape.num &&
        !same_aspect(shape_of(ours, a), shape_of(theirs, b)))
        fv_encode_warn(encode, "aspect",
                       "%s is tagged as %.3f:1 and %s as %.3f:1; they have one size, and are "
                       "compared pixel for pixel",
                       name_of(reference), shape_of(ours, a), encode_name(encode),
                       shape_of(theirs, b));
    if (is_near_size(a, b))
        fv_encode_warn(
            encode, "near-size",
            "%s is %dx%d and %s is %dx%d, so the encode is scaled; if it was padded or cropped "
            "instead, the scores are far too low: use --crop auto, or else --stretch",
            name_of(reference), a.width, a.height, encode_name(encode), b.width, b.height);
}

void fv_notice_inputs(const FoveaJob *job, Encode *encode)
{
    const Reader *readers[2] = {&job->reference.input.reader, &encode->input.reader};
    for (int s = 0; s < 2; s++) {
        notice_interlacing(encode, readers, s);
        notice_raw_format(job, encode, readers[s]);
        notice_dolby_vision(encode, readers[s]);
        /* These two are noticed in the frames, since they may begin anywhere. */
        encode->last_traits[s] = readers[s]->traits;
        encode->last_traits[s].transparent = false;
        encode->last_traits[s].film_grain = FILM_GRAIN_NONE;
    }
    notice_hdr(encode, readers);
    notice_tags(job, encode);
    notice_framing(job, encode);
}

static void notice_grain(const Encode *encode, Input *input, FilmGrain grain)
{
    input->reader.info.film_grain = fv_film_grain_tag(grain);
    FoveaError text;
    if (grain == FILM_GRAIN_APPLIED)
        fv_set_error(&text,
                     "%s is scored with its synthetic film grain, which counts as error even "
                     "where it looks right; --film-grain off leaves it out",
                     name_of(input));
    else
        fv_set_error(&text, "%s is scored without its synthetic film grain", name_of(input));
    fovea_note(encode->ctx, "film-grain", text.message);
}

static void notice_change(const Encode *encode, Input *input, Traits *known, const Frame *frame)
{
    const Traits *now = &frame->traits;
    if (now->format.width != known->format.width || now->format.height != known->format.height ||
        (!now->rgb && (!same_format(&now->format, &known->format) ||
                       is_full_range_yuv(now) != is_full_range_yuv(known))))
        fv_encode_warn(encode, "format-change", "%s changes to %s%s part-way, and is conformed",
                       name_of(input), fv_describe_format(&now->format).text,
                       is_full_range_yuv(now) ? " in full range" : "");
    if (now->transparent && !known->transparent)
        fv_encode_warn(encode, "transparency",
                       "%s is partly transparent, but alpha is not scored, and colours that cannot "
                       "be seen count like any other; put both inputs on a background first",
                       name_of(input));
    if (now->film_grain && !known->film_grain)
        notice_grain(encode, input, now->film_grain);
    *known = *now;
}

/* Compares the planes that both have. */
static bool same_samples(const FoveaPicture *a, const FoveaPicture *b)
{
    for (int p = 0; p < 3 && a->data[p] && b->data[p]; p++) {
        const size_t bytes = (size_t)fovea_plane_width(&a->format, p) * sample_size(&a->format);
        for (int y = 0; y < fovea_plane_height(&a->format, p); y++)
            if (memcmp((char *)a->data[p] + y * a->stride[p], (char *)b->data[p] + y * b->stride[p],
                       bytes) != 0)
                return false;
    }
    return true;
}

/* A picture on a device is compared through a copy. If that fails, nothing is claimed. */
static bool are_identical(const FoveaContext *ctx, const FoveaPicture *a, const FoveaPicture *b)
{
    const FoveaPicture *pair[2] = {a, b};
    FoveaPicture copies[2] = {0};
    bool readable = true;
    for (int i = 0; i < 2 && readable; i++) {
        if (pair[i]->memory == FOVEA_MEMORY_HOST)
            continue;
        readable =
            fv_pool_picture(fv_host_pool(ctx), &ctx->format, FOVEA_PACKING_PLANAR, ctx->planes,
                            &copies[i], NULL) >= 0 &&
            fv_picture_transfer(ctx->device->device, &copies[i], pair[i], ctx->planes, NULL) >= 0;
        pair[i] = &copies[i];
    }
    const bool identical = readable && same_samples(pair[0], pair[1]);
    fovea_picture_release(&copies[0]);
    fovea_picture_release(&copies[1]);
    return identical;
}

void fv_notice_formats(FoveaJob *job, Encode *encode, const Frame *reference, const Frame *frame)
{
    notice_change(encode, &job->reference.input, &encode->last_traits[FOVEA_SIDE_REFERENCE],
                  reference);
    notice_change(encode, &encode->input, &encode->last_traits[FOVEA_SIDE_DISTORTED], frame);
    if (!encode->differs)
        encode->differs = !are_identical(encode->ctx, &reference->forms[encode->form].picture,
                                         &frame->forms->picture);
}

void fv_notice_inputs_at_end(const FoveaJob *job, const Encode *encode)
{
    if (encode->differs || !encode->history.pairs)
        return;
    FoveaError text;
    fv_set_error(&text, "%s is identical to %s in all the samples that were scored",
                 encode_name(encode), reference_name(job));
    fovea_note(encode->ctx, "identical", text.message);
}
