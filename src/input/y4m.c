/* Parses the header line of a Y4M file. */
#include "input/y4m.h"

#include <limits.h>
#include <string.h>

#include "os/c_locale.h"
#include "util/common.h"

typedef struct Span {
    const char *at, *end;
} Span;

static const struct {
    const char *name;
    FoveaLayout layout;
    const char *before_depth; /* as in "420p10" and "mono10"; NULL if it is always 8-bit */
    bool alpha;
} colour_spaces[] = {
    {"420jpeg", FOVEA_LAYOUT_420},  {"420mpeg2", FOVEA_LAYOUT_420},
    {"420paldv", FOVEA_LAYOUT_420}, {"444alpha", FOVEA_LAYOUT_444, .alpha = true},
    {"420", FOVEA_LAYOUT_420, "p"}, {"422", FOVEA_LAYOUT_422, "p"},
    {"444", FOVEA_LAYOUT_444, "p"}, {"mono", FOVEA_LAYOUT_400, ""},
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static bool take(Span *span, const char *word)
{
    const size_t length = strlen(word);
    if ((size_t)(span->end - span->at) < length || !fv_equal_ignoring_case(span->at, word, length))
        return false;
    span->at += length;
    return true;
}

/* Saturates at INT_MAX. */
static bool take_number(Span *span, int *number)
{
    const char *first = span->at;
    for (*number = 0; span->at < span->end && *span->at >= '0' && *span->at <= '9'; span->at++) {
        const int64_t more = (int64_t)*number * 10 + (*span->at - '0');
        *number = more > INT_MAX ? INT_MAX : (int)more;
    }
    return span->at > first;
}

static bool take_signature(Span *span)
{
    take(span, "\xEF\xBB\xBF");
    return take(span, "YUV4MPEG2");
}

bool fv_y4m_probe(const char *text, size_t size)
{
    return size && take_signature(&(Span){text, text + size});
}

bool fv_y4m_is_blank(const char *text, size_t size)
{
    while (size && is_blank(text[size - 1]))
        size--;
    return !size;
}

bool fv_y4m_is_frame(const char *text, size_t size)
{
    return memcmp(text, "FRAME", size < 5 ? size : 5) == 0 && (size <= 5 || is_blank(text[5]));
}

static bool parse_colour_space(Y4mHeader *header, Span value)
{
    for (int i = 0; i < COUNT(colour_spaces); i++) {
        if (!take(&value, colour_spaces[i].name))
            continue;
        int depth = 8;
        const char *marker = colour_spaces[i].before_depth;
        if (value.at < value.end &&
            !(marker && take(&value, marker) && take_number(&value, &depth)))
            return false;
        header->format.layout = colour_spaces[i].layout;
        header->format.depth = depth;
        header->alpha = colour_spaces[i].alpha;
        return value.at == value.end && depth >= 8 && depth <= 16;
    }
    return false;
}

static FoveaRatio parse_ratio(Span value)
{
    FoveaRatio ratio = {.den = 1};
    const bool valid = take_number(&value, &ratio.num) &&
                       (!take(&value, ":") || take_number(&value, &ratio.den)) &&
                       value.at == value.end && ratio.num && ratio.den;
    return valid ? ratio : (FoveaRatio){0};
}

static void parse_interlacing(Y4mHeader *header, char letter)
{
    header->interlaced |= letter == 't' || letter == 'b' || letter == 'm';
    if (letter == 't')
        header->field_order = FIELDS_TOP_FIRST;
    else if (letter == 'b')
        header->field_order = FIELDS_BOTTOM_FIRST;
    else if (letter == 'p' && !header->interlaced)
        header->field_order = FIELDS_PROGRESSIVE;
}

static FoveaStatus bad_tag(Span tag, FoveaStatus status, const char *reason, FoveaError *error)
{
    char shown[33] = "";
    for (int i = 0; i < COUNT(shown) - 1 && i < tag.end - tag.at; i++)
        shown[i] = tag.at[i] >= ' ' && tag.at[i] <= '~' ? tag.at[i] : '?';
    return fv_fail(error, status, "Y4M tag '%s' %s", shown, reason);
}

/* A comment with spaces in it falls apart into words, which must not pass for tags. So once an X
 * tag has been seen, what does not parse as a tag is dropped, and no tag overrides an earlier
 * one. */
static FoveaStatus parse_tag(Y4mHeader *header, Span tag, bool in_comment, FoveaError *error)
{
    Span value = {tag.at + 1, tag.end};
    const bool numeric = value.at < value.end && *value.at >= '0' && *value.at <= '9';
    switch (*tag.at) {
    case 'W':
    case 'H': {
        int *side = *tag.at == 'W' ? &header->format.width : &header->format.height, number;
        const bool valid = take_number(&value, &number) && value.at == value.end && number > 0;
        if (in_comment && (*side || !valid))
            break;
        if (!valid)
            return bad_tag(tag, FOVEA_ERR_DATA, "is not a positive whole number", error);
        if (*side && *side != number)
            return bad_tag(tag, FOVEA_ERR_DATA, "contradicts an earlier one", error);
        *side = number;
        break;
    }
    case 'C':
        if (in_comment &&
            (header->format.depth || !(numeric || take(&(Span){value.at, value.end}, "mono"))))
            break;
        if (header->format.depth)
            return bad_tag(tag, FOVEA_ERR_DATA, "is a second colour space", error);
        if (!parse_colour_space(header, value))
            return bad_tag(tag, FOVEA_ERR_UNSUPPORTED,
                           "is not supported: use 420, 422, 444 or mono, at 8 to 16 bits", error);
        break;
    case 'F':
        if (!header->frame_rate.num)
            header->frame_rate = parse_ratio(value);
        break;
    case 'A':
        if (!header->pixel_shape.num)
            header->pixel_shape = parse_ratio(value);
        break;
    case 'X':
        if (take(&value, "COLORRANGE=FULL") && value.at == value.end)
            header->range = FOVEA_RANGE_FULL;
        else if (!header->range && take(&value, "COLORRANGE=LIMITED") && value.at == value.end)
            header->range = FOVEA_RANGE_LIMITED;
        break;
    case 'I':
        if (value.end - value.at == 1)
            parse_interlacing(header, *value.at);
        break;
    default:
        break;
    }
    return FOVEA_OK;
}

FoveaStatus fv_y4m_parse(Y4mHeader *header, const char *line, size_t length, FoveaError *error)
{
    *header = (Y4mHeader){0};
    Span rest = {line, line + length};
    if (!take_signature(&rest))
        return fv_fail(error, FOVEA_ERR_DATA, "the Y4M signature is missing");
    bool in_comment = false;
    while (rest.at < rest.end) {
        Span tag = {rest.at, rest.at};
        while (tag.end < rest.end && !is_blank(*tag.end))
            tag.end++;
        rest.at = tag.end + (tag.end < rest.end);
        if (tag.at == tag.end)
            continue;
        TRY(parse_tag(header, tag, in_comment, error));
        in_comment |= *tag.at == 'X';
    }
    if (!header->format.width || !header->format.height)
        return fv_fail(error, FOVEA_ERR_DATA, "the Y4M header gives no %s",
                       header->format.width ? "height (H)" : "width (W)");
    if (!header->format.depth)
        header->format.depth = 8;
    return FOVEA_OK;
}
