/* Buffers a report's output, and spells its numbers and names. */
#include "report/writer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void fv_writer_flush(Writer *out)
{
    if (out->status >= 0 && out->used)
        out->status = out->write(out->opaque, out->buffer, out->used);
    out->used = 0;
}

void fv_put_bytes(Writer *out, const char *text, size_t size)
{
    for (size_t room; size > (room = sizeof(out->buffer) - out->used); text += room, size -= room) {
        memcpy(out->buffer + out->used, text, room);
        out->used += room;
        fv_writer_flush(out);
    }
    memcpy(out->buffer + out->used, text, size);
    out->used += size;
}

void fv_put_format(Writer *out, const char *format, ...)
{
    char text[401];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    put(out, text);
}

/* Writes `value` / 10^decimals. */
ALWAYS_INLINE void put_decimal(Writer *out, bool negative, uint64_t value, int decimals)
{
    char text[32], *end = text + sizeof(text), *at = end;
    for (int i = 0; i < decimals; i++, value /= 10)
        *--at = (char)('0' + value % 10);
    if (decimals)
        *--at = '.';
    do
        *--at = (char)('0' + value % 10);
    while (value /= 10);
    if (negative)
        *--at = '-';
    fv_put_bytes(out, at, (size_t)(end - at));
}

void fv_put_index(Writer *out, int64_t index)
{
    put_decimal(out, false, (uint64_t)index, 0);
}

/* libvmaf's rule: a fraction that six decimals would hide gets sixteen. */
static bool needs_more_decimals(double magnitude)
{
    double fraction = magnitude - floor(magnitude);
    if (fraction == 0 || fraction > 2e-6)
        return false;
    for (int i = 0; i < 6; i++)
        fraction *= 10;
    return fraction < 1;
}

void fv_put_score(Writer *out, double score)
{
    if (out->precision) {
        fv_put_format(out, "%.*g", out->precision, score);
        return;
    }
    const double magnitude = fabs(score);
    if (needs_more_decimals(magnitude)) {
        fv_put_format(out, "%.16f", score);
        return;
    }
    /* Below 2^40 the product is off by at most 2^-14, so away from a tie it rounds as the exact
     * value does. That spares printf's long arithmetic, which would be most of a log's cost. */
    const double millionths = magnitude * 1e6;
    if (millionths < 0x1p40) {
        const int64_t rounded = (int64_t)(millionths + 0.5); // NOLINT(bugprone-incorrect-roundings)
        if (fabs(millionths - (double)rounded) < 0.499) {
            put_decimal(out, signbit(score), (uint64_t)rounded, 6);
            return;
        }
    }
    fv_put_format(out, "%.6f", score);
}

Base64 fv_begin_base64(Writer *out)
{
    put(out, "\"");
    return (Base64){out};
}

static void put_base64_group(Base64 *string)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[] = "====";
    for (int i = 0; i <= string->count; i++)
        text[i] = digits[string->group >> (18 - 6 * i) & 63];
    fv_put_bytes(string->out, text, 4);
    string->group = 0;
    string->count = 0;
}

void fv_put_base64(Base64 *string, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        string->group |= (uint32_t)bytes[i] << (16 - 8 * string->count);
        if (++string->count == 3)
            put_base64_group(string);
    }
}

void fv_end_base64(Base64 *string)
{
    if (string->count)
        put_base64_group(string);
    put(string->out, "\"");
}

/* The length of the well-formed character of several bytes at `text`, or 0. U+FFFE and U+FFFF,
 * which XML forbids, count as malformed. */
static int utf8_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0xC0 || text[0] > 0xF7)
        return 0;
    const int length = 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0);
    uint32_t code = text[0] & (0x7F >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3F);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < least[length] || code > 0x10FFFF || surrogate || code == 0xFFFE || code == 0xFFFF)
        return 0;
    return length;
}

static const char replacement[] = "\xEF\xBF\xBD";

static void put_ascii(Writer *out, char c, Escape escape)
{
    const bool control = c < ' ';
    const bool json = escape == ESCAPE_JSON || escape == ESCAPE_SCRIPT;
    const bool markup = escape == ESCAPE_MARKDOWN && !control && strchr("\\`*_[]<>|&~$#!@", c);
    if ((json && control) || (escape == ESCAPE_SCRIPT && c == '<'))
        fv_put_format(out, "\\u%04x", c);
    else if ((json && strchr("\"\\", c)) || markup)
        fv_put_format(out, "\\%c", c);
    else if (escape == ESCAPE_XML && strchr("&<>\"\t\n\r", c))
        fv_put_format(out, "&#%d;", c);
    else if (escape == ESCAPE_CSV && c == '"')
        put(out, "\"\"");
    else if ((escape == ESCAPE_TERMINAL || escape == ESCAPE_MARKDOWN) && (control || c == 0x7F))
        put(out, "?");
    else if (control || (escape == ESCAPE_SUB && strchr("|{}", c)))
        put(out, replacement);
    else
        fv_put_bytes(out, &c, 1);
}

static bool is_plain(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z');
}

void fv_put_text(Writer *out, const char *text, Escape escape)
{
    while (*text) {
        int length = 0;
        /* Not even Markdown gives a meaning to an underscore within a word. */
        while (is_plain(text[length]) ||
               (length && text[length] == '_' && is_plain(text[length + 1])))
            length++;
        if (length || (length = utf8_length((const unsigned char *)text)))
            fv_put_bytes(out, text, (size_t)length);
        else if ((unsigned char)*text < 0x80)
            put_ascii(out, *text, escape);
        else
            put(out, replacement);
        text += length ? length : 1;
    }
}
