/* Streaming JSON, for the log and for the page's data. */
#ifndef FV_REPORT_JSON_H
#define FV_REPORT_JSON_H

#include <assert.h>
#include <math.h>

#include "report/report.h"

enum { MAX_JSON_DEPTH = 8 };

typedef struct Json {
    Writer *out;
    Escape escape;
    int depth;
    bool empty; /* the innermost list or object has no item yet */
} Json;

static inline void new_line(Json *json, bool comma)
{
    static const char indent[] = "\n                ";
    if (comma)
        put(json->out, ",");
    fv_put_bytes(json->out, indent, 1 + 2 * (size_t)json->depth);
}

static inline void put_string(Writer *out, const char *text, Escape escape)
{
    put(out, "\"");
    fv_put_text(out, text, escape);
    put(out, "\"");
}

static inline void put_key(Writer *out, const char *name, Escape escape)
{
    put_string(out, name, escape);
    put(out, ": ");
}

static inline void put_score(Writer *out, double score)
{
    if (isfinite(score))
        fv_put_score(out, score);
    else
        put(out, "null");
}

/* Starts a member, or with a NULL key an element. */
static inline void item(Json *json, const char *key)
{
    new_line(json, !json->empty);
    json->empty = false;
    if (key)
        put_key(json->out, key, json->escape);
}

static inline void begin(Json *json, const char *key, const char *bracket)
{
    item(json, key);
    put(json->out, bracket);
    json->depth++;
    assert(json->depth <= MAX_JSON_DEPTH);
    json->empty = true;
}

static inline void end(Json *json, const char *bracket)
{
    json->depth--;
    json->empty = false;
    new_line(json, false);
    put(json->out, bracket);
}

/* Nothing is written for a NULL text. */
static inline void text_member(Json *json, const char *key, const char *text)
{
    if (!text)
        return;
    item(json, key);
    put_string(json->out, text, json->escape);
}

static inline void count_member(Json *json, const char *key, int64_t count)
{
    item(json, key);
    fv_put_index(json->out, count);
}

static inline void bool_member(Json *json, const char *key, bool value)
{
    item(json, key);
    put(json->out, value ? "true" : "false");
}

static inline void score_member(Json *json, const char *key, double score)
{
    item(json, key);
    put_score(json->out, score);
}

/* fv_end_base64() ends it. */
static inline Base64 begin_base64_member(Json *json, const char *key)
{
    item(json, key);
    return fv_begin_base64(json->out);
}

/* A warning or a note, as an element of a list. */
static inline void message_element(Json *json, const FoveaWarning *message)
{
    begin(json, NULL, "{");
    text_member(json, "code", message->code);
    text_member(json, "message", message->message);
    end(json, "}");
}

/* json_run.c: the members that say how an encode's scores came about. */
void fv_put_json_run(Json *json, const FoveaRun *run);
/* json_exact.c: the member "exact". */
void fv_put_json_exact(Json *json, const FoveaRun *run);
/* json_compare.c: the members that judge the current encode, and those that judge them all. */
void fv_put_json_encode_verdicts(Json *json, Report *report);
void fv_put_json_set_verdicts(Json *json, Report *report, bool listed);

/* Writes the members that stand for an encode's frames. */
typedef void (*JsonFrames)(Json *json, Report *report);

/* Writes a whole log. `listed` chooses the layout for several encodes. */
void fv_put_json(Report *report, Escape escape, bool listed, JsonFrames put_frames);

#endif
