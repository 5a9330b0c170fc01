/* Reads what a frame and its container say about the samples: colour, orientation and the like. */
#include <libavutil/dovi_meta.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <string.h>

#include "input/ffmpeg/internal.h"

/* NULL unless the stream has at least `least_size` bytes of that type. */
static const uint8_t *stream_side_data(const AVStream *stream, enum AVPacketSideDataType type,
                                       size_t least_size)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVPacketSideData *side = av_packet_side_data_get(
        stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, type);
    return side && side->size >= least_size ? side->data : NULL;
#else
    size_t size = 0;
    const uint8_t *data = av_stream_get_side_data(stream, type, &size);
    return size >= least_size ? data : NULL;
#endif
}

/* The matrix takes (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y). */
Orientation fv_frame_orientation(const AVFrame *frame, const AVStream *stream)
{
    int32_t m[9];
    const AVFrameSideData *own = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    const uint8_t *data = stream_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, sizeof(m));
    if (own && own->size >= sizeof(m))
        data = own->data;
    if (!data)
        return (Orientation){0};
    memcpy(m, data, sizeof(m));
    if (llabs(m[1]) > llabs(m[0]))
        return (Orientation){true, m[3] < 0, m[1] < 0};
    return (Orientation){false, m[0] < 0, m[4] < 0};
}

/* FFmpeg's numbers are those of H.273, in which 2 is unspecified and 3 is reserved. */
static int code_point(int value)
{
    return value == 2 || value == 3 ? 0 : value;
}

static FoveaColour frame_colour(const AVFrame *frame, bool rgb)
{
    static_assert((int)AVCHROMA_LOC_BOTTOM == (int)FOVEA_SITING_BOTTOM, "the orders agree");
    FoveaColour colour = {
        .primaries = code_point(frame->color_primaries),
        .transfer = code_point(frame->color_trc),
    };
    /* A yuvj format implies full range, but the setparams filter may have corrected the tag. */
    if (!rgb && frame->color_range == AVCOL_RANGE_MPEG)
        colour.range = FOVEA_RANGE_LIMITED;
    else if (rgb || frame->color_range == AVCOL_RANGE_JPEG ||
             strncmp(av_get_pix_fmt_name(frame->format), "yuvj", 4) == 0)
        colour.range = FOVEA_RANGE_FULL;
    if (!rgb) {
        colour.matrix = code_point(frame->colorspace);
        colour.siting = (FoveaSiting)frame->chroma_location;
    }
    return colour;
}

static FieldOrder frame_field_order(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    const bool interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED;
    const bool top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    const bool interlaced = frame->interlaced_frame, top_first = frame->top_field_first;
#endif
    if (!interlaced)
        return FIELDS_UNTAGGED;
    return top_first ? FIELDS_TOP_FIRST : FIELDS_BOTTOM_FIRST;
}

/* Many codecs have no flag of their own, and leave it to the container. */
static FieldOrder stream_field_order(const AVStream *stream)
{
    switch (stream->codecpar->field_order) {
    case AV_FIELD_TT:
    case AV_FIELD_TB:
        return FIELDS_TOP_FIRST;
    case AV_FIELD_BB:
    case AV_FIELD_BT:
        return FIELDS_BOTTOM_FIRST;
    case AV_FIELD_PROGRESSIVE:
        return FIELDS_PROGRESSIVE;
    default:
        return FIELDS_UNTAGGED;
    }
}

static int dolby_vision_profile(const AVStream *stream)
{
    const AVDOVIDecoderConfigurationRecord *record =
        (const void *)stream_side_data(stream, AV_PKT_DATA_DOVI_CONF, sizeof(*record));
    return record ? record->dv_profile : 0;
}

/* FFmpeg exports it from 7.1 on, as the margins at the top, bottom, left and right. */
static FoveaCrop container_crop(const FoveaFormat *format, const AVStream *stream)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 10, 100)
    const uint8_t *data = stream_side_data(stream, AV_PKT_DATA_FRAME_CROPPING, 16);
    if (data) {
        const int64_t top = AV_RL32(data), bottom = AV_RL32(data + 4);
        const int64_t left = AV_RL32(data + 8), right = AV_RL32(data + 12);
        const int64_t width = format->width - left - right, height = format->height - top - bottom;
        if (width > 0 && height > 0 && (width < format->width || height < format->height))
            return (FoveaCrop){(int)width, (int)height, (int)left, (int)top};
    }
#endif
    (void)format, (void)stream;
    return (FoveaCrop){0};
}

void fv_frame_tags(const AVFrame *frame, Traits *traits)
{
    const AVRational shape = frame->sample_aspect_ratio;
    if (shape.num > 0)
        traits->pixel_shape = (FoveaRatio){shape.num, shape.den};
    traits->colour = frame_colour(frame, traits->rgb);
    traits->field_order = frame_field_order(frame);
}

void fv_stream_tags(const AVStream *stream, bool filtered, Traits *traits)
{
    traits->track = stream->index;
    traits->dolby_vision_profile = dolby_vision_profile(stream);
    if (filtered)
        return;
    traits->container_crop = container_crop(&traits->format, stream);
    if (!traits->field_order)
        traits->field_order = stream_field_order(stream);
}

static uint32_t opaque_alpha(const AVPixFmtDescriptor *pixels, int depth)
{
    if (pixels->flags & AV_PIX_FMT_FLAG_FLOAT)
        return depth == 16 ? 0x3C00 : 0x3F800000; /* 1.0 */
    return UINT32_MAX >> (32 - depth);
}

bool fv_frame_is_transparent(const AVFrame *frame, int row_step)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(frame->format);
    if (!(pixels->flags & AV_PIX_FMT_FLAG_ALPHA))
        return false;
    const uint32_t *palette = pixels->flags & AV_PIX_FMT_FLAG_PAL ? (void *)frame->data[1] : NULL;
    const int alpha = pixels->nb_components - 1;
    const uint32_t opaque = opaque_alpha(pixels, pixels->comp[alpha].depth);
    uint32_t run[256];
    for (int y = 0; y < frame->height; y += row_step) {
        for (int left = 0; left < frame->width; left += COUNT(run)) {
            const int count = FFMIN(COUNT(run), frame->width - left);
            av_read_image_line2(run, (const uint8_t **)frame->data, frame->linesize, pixels, left,
                                y, alpha, count, 0, sizeof(*run));
            for (int x = 0; x < count; x++)
                if ((palette ? palette[run[x]] >> 24 : run[x]) < opaque)
                    return true;
        }
    }
    return false;
}
