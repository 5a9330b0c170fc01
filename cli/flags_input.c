/* The flags that name the inputs, and say how they are read, conformed and paired. */
#include <string.h>

#include "parser.h"

enum {
    FLAG_ALIGN = FIRST_CODE,
    FLAG_BITRATE,
    FLAG_CONCEAL,
    FLAG_CROP,
    FLAG_CROP_DISTORTED,
    FLAG_DURATION,
    FLAG_FILM_GRAIN,
    FLAG_FILTER_DISTORTED,
    FLAG_FILTER_REFERENCE,
    FLAG_FRAME_COUNT,
    FLAG_LADDER,
    FLAG_MISSING,
    FLAG_SCALER,
    FLAG_SIZE,
    FLAG_SKIP_DISTORTED,
    FLAG_SKIP_REFERENCE,
    FLAG_START,
    FLAG_STRETCH,
    FLAG_SUBSAMPLE,
};

static const Flag table[] = {
    {"reference", required_argument, 'r', LIBVMAF_FLAG},
    {"distorted", required_argument, 'd', LIBVMAF_FLAG, .takes_list = true},
    {"ladder", required_argument, FLAG_LADDER, FOVEA_FLAG},
    {"bitrate", required_argument, FLAG_BITRATE},
    {"width", required_argument, 'w', LIBVMAF_FLAG},
    {"height", required_argument, 'h', LIBVMAF_FLAG},
    {"pixel_format", required_argument, 'p', LIBVMAF_FLAG},
    {"bitdepth", required_argument, 'b', LIBVMAF_FLAG},
    {"frame_cnt", required_argument, FLAG_FRAME_COUNT, LIBVMAF_FLAG},
    {"frame_skip_ref", required_argument, FLAG_SKIP_REFERENCE, LIBVMAF_FLAG},
    {"frame_skip_dist", required_argument, FLAG_SKIP_DISTORTED, LIBVMAF_FLAG},
    {"subsample", required_argument, FLAG_SUBSAMPLE, LIBVMAF_FLAG},
    {"align", required_argument, FLAG_ALIGN, FOVEA_FLAG},
    {"missing", required_argument, FLAG_MISSING},
    {"scaler", required_argument, FLAG_SCALER, FOVEA_FLAG},
    {"size", required_argument, FLAG_SIZE, FOVEA_FLAG},
    {"crop", required_argument, FLAG_CROP, FOVEA_FLAG},
    {"crop-ref", required_argument, FLAG_CROP},
    {"crop-dis", required_argument, FLAG_CROP_DISTORTED},
    {"stretch", no_argument, FLAG_STRETCH},
    {"start", required_argument, FLAG_START},
    {"duration", required_argument, FLAG_DURATION},
    {"filter-ref", required_argument, FLAG_FILTER_REFERENCE},
    {"filter-dis", required_argument, FLAG_FILTER_DISTORTED},
    {"film-grain", required_argument, FLAG_FILM_GRAIN},
    {"conceal", no_argument, FLAG_CONCEAL},
    {0},
};

bool add_encode(Parser *parser, const char *path)
{
    Flags *flags = parser->flags;
    if (flags->encode_count == MAX_ENCODES)
        return fail(parser->error, "more than %d encodes", MAX_ENCODES);
    flags->encodes[flags->encode_count++] = (Encode){path, parser->ladder};
    flags->distorted.path = path;
    parser->ladder_empty = false;
    return true;
}

bool end_ladder(const Parser *parser)
{
    if (parser->ladder_empty)
        return fail(parser->error, "--ladder %s needs an encode after it", parser->ladder);
    return true;
}

bool start_ladder(Parser *parser)
{
    if (!end_ladder(parser))
        return false;
    parser->ladder = parser->value.text;
    parser->ladder_empty = true;
    return *parser->value.text || bad_value(&parser->value, "a name");
}

bool set_bitrate(Parser *parser)
{
    Flags *flags = parser->flags;
    if (!flags->encode_count || parser->ladder_empty)
        return fail(parser->error, "--bitrate belongs after the -d or the log of its encode");
    return get_bitrate(&parser->value, &flags->encodes[flags->encode_count - 1].bitrate);
}

static bool set_film_grain(Flags *flags, const Value *value)
{
    const bool off = strcmp(value->text, "off") == 0;
    if (!off && strcmp(value->text, "on") != 0)
        return bad_value(value, "on or off");
    flags->reference.no_film_grain = flags->distorted.no_film_grain = off;
    return true;
}

static bool apply(Parser *parser, int code)
{
    Flags *flags = parser->flags;
    const Value *value = &parser->value;
    switch (code) {
    case 'r':
        flags->reference.path = value->text;
        return true;
    case 'd':
        return add_encode(parser, value->text);
    case FLAG_LADDER:
        return start_ladder(parser);
    case FLAG_BITRATE:
        return set_bitrate(parser);
    case 'w':
        return get_int(value, 1, FOVEA_MAX_SIDE, &parser->raw.width);
    case 'h':
        return get_int(value, 1, FOVEA_MAX_SIDE, &parser->raw.height);
    case 'p':
        return get_pixel_format(value, &parser->pixel_format);
    case 'b':
        return get_int(value, 8, 16, &parser->raw.depth);
    case FLAG_FRAME_COUNT:
        return get_count(value, &flags->job.frame_limit);
    case FLAG_SKIP_REFERENCE:
        return get_count(value, &flags->reference.skip);
    case FLAG_SKIP_DISTORTED:
        return get_count(value, &flags->distorted.skip);
    case FLAG_SUBSAMPLE:
        return get_unsigned(value, &flags->context.subsample);
    case FLAG_ALIGN:
        return get_align(value, &flags->job);
    case FLAG_MISSING:
        return get_missing(value, &flags->job);
    case FLAG_SCALER:
        return get_scaler(value, &flags->job);
    case FLAG_SIZE:
        return get_size(value, &flags->job);
    case FLAG_CROP:
        flags->job.auto_crop = false;
        return get_crop(value, &flags->reference.crop, &flags->job.auto_crop);
    case FLAG_CROP_DISTORTED:
        return get_crop(value, &flags->distorted.crop, &flags->job.auto_crop);
    case FLAG_STRETCH:
        flags->job.stretch = true;
        return true;
    case FLAG_START:
        return get_time(value, &flags->job.start);
    case FLAG_DURATION:
        return get_duration(value, &flags->job.duration);
    case FLAG_FILTER_REFERENCE:
        flags->reference.filter = value->text;
        return true;
    case FLAG_FILTER_DISTORTED:
        flags->distorted.filter = value->text;
        return true;
    case FLAG_FILM_GRAIN:
        return set_film_grain(flags, value);
    case FLAG_CONCEAL:
        flags->reference.conceal = flags->distorted.conceal = true;
        return true;
    default:
        return true;
    }
}

static bool settle_raw_format(Parser *parser)
{
    Flags *flags = parser->flags;
    const PixelFormat *pixels = &parser->pixel_format;
    FoveaFormat raw = parser->raw;
    raw.layout = pixels->layout;
    if (pixels->semi_planar_depth) {
        if (raw.depth && raw.depth != pixels->semi_planar_depth)
            return fail(parser->error, "%s has %d bits, but --bitdepth says %d", pixels->name,
                        pixels->semi_planar_depth, raw.depth);
        raw.depth = pixels->semi_planar_depth;
        flags->reference.raw_packing = flags->distorted.raw_packing = FOVEA_PACKING_SEMI_PLANAR;
    }
    const int given = !!raw.width + !!raw.height + !!raw.depth + !!pixels->name;
    if (given && given < 4)
        return fail(parser->error,
                    "raw input needs all of --width, --height, --pixel_format and --bitdepth");
    flags->reference.raw_format = flags->distorted.raw_format = raw;
    return true;
}

static bool settle(Parser *parser)
{
    Flags *flags = parser->flags;
    if (!flags->reference.path || !flags->distorted.path)
        return fail(parser->error, "both inputs are needed: -r REFERENCE -d DISTORTED");
    int piped = strcmp(flags->reference.path, "-") == 0;
    for (int i = 0; i < flags->encode_count; i++)
        piped += strcmp(flags->encodes[i].path, "-") == 0;
    if (piped > 1)
        return fail(parser->error, "only one input can come from standard input");
    return settle_raw_format(parser) && end_ladder(parser);
}

const FlagGroup input_flags = {table, apply, settle};
