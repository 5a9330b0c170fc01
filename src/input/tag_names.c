/* The tables from H.273's code points to the names in logs. */
#include "input/tag_names.h"

#include "util/common.h"

static const char *look_up(const char *const *names, int count, int code)
{
    if (!code)
        return "untagged";
    return code > 0 && code < count && names[code] ? names[code] : "reserved";
}

/* These three take a code point of ITU-T H.273. */
static const char *primaries_tag(int code)
{
    static const char *const names[] = {
        [1] = "bt709",     [4] = "bt470m",    [5] = "bt470bg",  [6] = "smpte170m",
        [7] = "smpte240m", [8] = "film",      [9] = "bt2020",   [10] = "smpte428",
        [11] = "smpte431", [12] = "smpte432", [22] = "ebu3213",
    };
    return look_up(names, COUNT(names), code);
}

static const char *transfer_tag(int code)
{
    static const char *const names[] = {
        [1] = "bt709",         [4] = "gamma22",    [5] = "gamma28",       [6] = "smpte170m",
        [7] = "smpte240m",     [8] = "linear",     [9] = "log100",        [10] = "log316",
        [11] = "iec61966-2-4", [12] = "bt1361e",   [13] = "iec61966-2-1", [14] = "bt2020-10",
        [15] = "bt2020-12",    [16] = "smpte2084", [17] = "smpte428",     [18] = "arib-std-b67",
    };
    return look_up(names, COUNT(names), code);
}

static const char *matrix_tag(int code)
{
    static const char *const names[] = {
        [1] = "bt709",
        [4] = "fcc",
        [5] = "bt470bg",
        [6] = "smpte170m",
        [7] = "smpte240m",
        [8] = "ycgco",
        [9] = "bt2020nc",
        [10] = "bt2020c",
        [11] = "smpte2085",
        [12] = "chroma-derived-nc",
        [13] = "chroma-derived-c",
        [14] = "ictcp",
        [15] = "ipt-c2",
        [16] = "ycgco-re",
        [17] = "ycgco-ro",
    };
    return look_up(names, COUNT(names), code);
}

const char *fv_film_grain_tag(FilmGrain grain)
{
    static const char *const names[] = {
        [FILM_GRAIN_NONE] = "none",
        [FILM_GRAIN_APPLIED] = "applied",
        [FILM_GRAIN_LEFT_OUT] = "left out",
    };
    return names[grain];
}

void fv_name_tags(const Traits *traits, FoveaInputInfo *info)
{
    static const char *const ranges[] = {
        [FOVEA_RANGE_LIMITED] = "limited", [FOVEA_RANGE_FULL] = "full"};
    static const char *const orders[] = {
        [FIELDS_PROGRESSIVE] = "progressive",
        [FIELDS_TOP_FIRST] = "tff",
        [FIELDS_BOTTOM_FIRST] = "bff",
    };
    info->range = look_up(ranges, COUNT(ranges), (int)traits->colour.range);
    info->matrix = traits->rgb ? "rgb" : matrix_tag(traits->colour.matrix);
    info->primaries = primaries_tag(traits->colour.primaries);
    info->transfer = transfer_tag(traits->colour.transfer);
    info->field_order = look_up(orders, COUNT(orders), (int)traits->field_order);
    info->film_grain = fv_film_grain_tag(traits->film_grain);
    info->track = traits->track;
}
