/* Buffered output of text, numbers and escaped names. It must be used in the "C" locale. */
#ifndef FV_REPORT_WRITER_H
#define FV_REPORT_WRITER_H

#include <string.h>

#include "fovea/report.h"
#include "util/common.h"

/* The first failure sticks and later output is dropped, so callers check `status` only once. */
typedef struct Writer {
    FoveaWriteCallback write;
    void *opaque;
    FoveaStatus status;
    int precision; /* as in FoveaReportParams */
    bool markdown; /* the summary is written as Markdown, and not for a terminal */
    size_t used;
    char buffer[1 << 16];
} Writer;

typedef enum Escape {
    ESCAPE_JSON,   /* inside a string */
    ESCAPE_SCRIPT, /* the same, within an HTML script element */
    ESCAPE_XML,    /* inside an attribute's value */
    ESCAPE_CSV,    /* inside a quoted cell */
    ESCAPE_SUB,
    ESCAPE_TERMINAL, /* without the control characters that could steer a terminal */
    ESCAPE_MARKDOWN, /* within a line or a table's cell */
} Escape;

void fv_writer_flush(Writer *out);
void fv_put_bytes(Writer *out, const char *text, size_t size);

static inline void put(Writer *out, const char *text)
{
    fv_put_bytes(out, text, strlen(text));
}

/* Keeps `status` if it is the first failure. */
static inline void writer_fail(Writer *out, FoveaStatus status)
{
    if (status < 0 && out->status >= 0)
        out->status = status;
}

/* For numbers and fixed words: at most 400 bytes. */
void fv_put_format(Writer *out, const char *format, ...) PRINTF(2, 3);
void fv_put_index(Writer *out, int64_t index);
/* What is not finite is spelled as C does. */
void fv_put_score(Writer *out, double score);
/* Bytes that are not UTF-8, and characters that the format cannot hold, become U+FFFD. */
void fv_put_text(Writer *out, const char *text, Escape escape);

/* A quoted string of base64, whose bytes may come in pieces of any size. */
typedef struct Base64 {
    Writer *out;
    uint32_t group; /* up to three bytes that are not written yet, from bit 23 down */
    int count;
} Base64;

Base64 fv_begin_base64(Writer *out);
void fv_put_base64(Base64 *string, const uint8_t *bytes, size_t size);
void fv_end_base64(Base64 *string);

#endif
