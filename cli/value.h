/* Reading the value of one flag. Each reader returns false, with a message that names the flag, if
 * the value is malformed. */
#ifndef CLI_VALUE_H
#define CLI_VALUE_H

#include <fovea/media.h>

#include "os/format.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Sets the message and returns false, which is how the command's functions fail. */
bool fail(FoveaError *error, const char *format, ...) PRINTF(2, 3);

typedef struct Value {
    const char *flag; /* its long name */
    const char *text;
    FoveaError *error;
} Value;

typedef struct PixelFormat {
    const char *name;
    FoveaLayout layout;
    int semi_planar_depth; /* 0 for planar samples, whose depth is given apart */
} PixelFormat;

/* Says what the flag takes, and returns false. */
bool bad_value(const Value *value, const char *expected);
/* Whether the library accepted the value. If not, the flag's name is put before its message. */
bool accepted(const Value *value, FoveaStatus status);
/* The index of `word`, or -1. */
int find_word(const char *const *words, int count, const char *word);

bool get_unsigned(const Value *value, uint32_t *number);
bool get_count(const Value *value, int64_t *count);
bool get_int(const Value *value, int least, int most, int *result);
bool get_pixel_format(const Value *value, PixelFormat *format);
/* A number, with or without "%". */
bool get_percent(const Value *value, double *percent);
/* Bits per second, as a number with or without "k" or "M". */
bool get_bitrate(const Value *value, double *bitrate);
/* Seconds, M:SS or H:MM:SS, with any decimals. */
bool get_time(const Value *value, double *seconds);
/* The same, but above 0. */
bool get_duration(const Value *value, double *seconds);
/* 0 stands for six decimals. */
bool get_precision(const Value *value, int *precision);

bool get_align(const Value *value, FoveaJobParams *job);
bool get_missing(const Value *value, FoveaJobParams *job);
bool get_scaler(const Value *value, FoveaJobParams *job);
bool get_size(const Value *value, FoveaJobParams *job);
/* The value "auto" sets `automatic`. Any other leaves it as it is. */
bool get_crop(const Value *value, FoveaCrop *crop, bool *automatic);

#endif
