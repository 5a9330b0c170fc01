/* Reads numbers, times, sizes and words from the values of flags. */
#include "value.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool fail(FoveaError *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(error->message, sizeof(error->message), format, args);
    va_end(args);
    return false;
}

bool accepted(const Value *value, FoveaStatus status)
{
    if (status >= 0)
        return true;
    const FoveaError reason = *value->error;
    return fail(value->error, "--%s: %s", value->flag, reason.message);
}

bool bad_value(const Value *value, const char *expected)
{
    return fail(value->error, "--%s takes %s, not '%s'", value->flag, expected, value->text);
}

/* As in libvmaf: 32 bits in C notation, where -1 is all ones. */
static bool read_unsigned(const char *text, uint32_t *number)
{
    char *end;
    errno = 0;
    const long long wide = strtoll(text, &end, 0);
    *number = (uint32_t)wide;
    return end > text && !*end && !errno && wide >= INT32_MIN && wide <= UINT32_MAX;
}

bool get_unsigned(const Value *value, uint32_t *number)
{
    return read_unsigned(value->text, number) || bad_value(value, "a 32-bit whole number");
}

bool get_count(const Value *value, int64_t *count)
{
    uint32_t number;
    const bool valid = get_unsigned(value, &number);
    *count = number;
    return valid;
}

bool get_int(const Value *value, int least, int most, int *result)
{
    uint32_t number;
    if (read_unsigned(value->text, &number) && number >= (uint32_t)least &&
        number <= (uint32_t)most) {
        *result = (int)number;
        return true;
    }
    char range[64];
    snprintf(range, sizeof(range), "a whole number from %d to %d", least, most);
    return bad_value(value, range);
}

bool get_percent(const Value *value, double *percent)
{
    char *end;
    *percent = strtod(value->text, &end);
    return (end > value->text && (!*end || strcmp(end, "%") == 0)) ||
           bad_value(value, "a percentage");
}

bool get_time(const Value *value, double *seconds)
{
    const char *text = value->text;
    *seconds = 0;
    for (int field = 0; field < 3; field++) {
        char *end;
        const double number = strtod(text, &end);
        const char *plain_end = text + strspn(text, *end == ':' ? "0123456789" : "0123456789.");
        if (end == text || end != plain_end || (field && number >= 60))
            break;
        *seconds = 60 * *seconds + number;
        if (!*end && *seconds < 1e9)
            return true;
        if (*end != ':')
            break;
        text = end + 1;
    }
    return bad_value(value, "seconds or H:MM:SS, such as 90.5 or 0:01:30.5");
}

bool get_duration(const Value *value, double *seconds)
{
    if (!get_time(value, seconds))
        return false;
    return *seconds > 0 || bad_value(value, "a time above 0");
}

bool get_bitrate(const Value *value, double *bitrate)
{
    static const char *const units[] = {"", "k", "K", "M"};
    static const double factors[] = {1, 1e3, 1e3, 1e6};
    char *end;
    const double number = strtod(value->text, &end);
    const int unit = find_word(units, COUNT(units), end);
    *bitrate = unit < 0 ? 0 : number * factors[unit];
    return (*bitrate >= 1 && *bitrate <= 1e15) ||
           bad_value(value, "bits per second, such as 2500000, 2500k or 2.5M");
}

int find_word(const char *const *words, int count, const char *word)
{
    for (int i = 0; i < count; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}

bool get_pixel_format(const Value *value, PixelFormat *format)
{
    static const PixelFormat formats[] = {
        {"420", FOVEA_LAYOUT_420},      {"422", FOVEA_LAYOUT_422},
        {"444", FOVEA_LAYOUT_444},      {"400", FOVEA_LAYOUT_400},
        {"nv12", FOVEA_LAYOUT_420, 8},  {"nv16", FOVEA_LAYOUT_422, 8},
        {"nv24", FOVEA_LAYOUT_444, 8},  {"p010", FOVEA_LAYOUT_420, 10},
        {"p012", FOVEA_LAYOUT_420, 12}, {"p016", FOVEA_LAYOUT_420, 16},
        {"p210", FOVEA_LAYOUT_422, 10}, {"p410", FOVEA_LAYOUT_444, 10},
    };
    for (int i = 0; i < COUNT(formats); i++) {
        if (strcmp(formats[i].name, value->text) == 0) {
            *format = formats[i];
            return true;
        }
    }
    return bad_value(value, "420, 422, 444, 400, nv12, nv16, nv24, p010, p012, p016, p210 or p410");
}

bool get_precision(const Value *value, int *precision)
{
    static const char *const words[] = {"legacy", "max", "full"};
    const int word = find_word(words, COUNT(words), value->text);
    *precision = word > 0 ? 17 : 0;
    return word >= 0 || get_int(value, 1, 17, precision) ||
           bad_value(value, "1 to 17, max, full or legacy");
}

bool get_align(const Value *value, FoveaJobParams *job)
{
    static const char *const aligns[] = {"auto", "index", "time", "content"};
    const int found = find_word(aligns, COUNT(aligns), value->text);
    if (found < 0)
        return bad_value(value, "auto, index, time or content");
    job->align = (FoveaAlign)found;
    return true;
}

bool get_missing(const Value *value, FoveaJobParams *job)
{
    static const char *const modes[] = {"auto", "skip", "hold"};
    const int found = find_word(modes, COUNT(modes), value->text);
    if (found < 0)
        return bad_value(value, "auto, skip or hold");
    job->missing = (FoveaMissing)found;
    return true;
}

bool get_scaler(const Value *value, FoveaJobParams *job)
{
    for (int i = 0; (job->scaler = fovea_scaler_name(i)); i++)
        if (strcmp(job->scaler, value->text) == 0)
            return true;
    return bad_value(value, "bicubic, bilinear, lanczos, spline, area, gauss or neighbor");
}

/* Reads exactly `count` decimal numbers, up to the longest side, with `separator` between them. */
static bool read_sides(const char *text, char separator, int *const *sides, int count)
{
    for (int i = 0; i < count; i++) {
        char *end;
        const long side = strtol(text, &end, 10);
        if (*text < '0' || *text > '9' || side > FOVEA_MAX_SIDE ||
            *end != (i + 1 < count ? separator : '\0'))
            return false;
        *sides[i] = (int)side;
        text = end + 1;
    }
    return *sides[0] && *sides[1];
}

bool get_size(const Value *value, FoveaJobParams *job)
{
    return read_sides(value->text, 'x', (int *[]){&job->width, &job->height}, 2) ||
           bad_value(value, "WIDTHxHEIGHT");
}

bool get_crop(const Value *value, FoveaCrop *crop, bool *automatic)
{
    int *const sides[] = {&crop->width, &crop->height, &crop->x, &crop->y};
    *crop = (FoveaCrop){0};
    if (strcmp(value->text, "auto") == 0) {
        *automatic = true;
        return true;
    }
    return read_sides(value->text, ':', sides, COUNT(sides)) ||
           bad_value(value, "auto or WIDTH:HEIGHT:X:Y");
}
