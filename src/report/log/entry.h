/* One encode of a log, as it is read: first its rows, and then all that the log says about them. */
#ifndef FV_REPORT_LOG_ENTRY_H
#define FV_REPORT_LOG_ENTRY_H

#include "fovea/log.h"
#include "report/log/stream.h"

enum { MAX_LOGGED_COLUMNS = 512, MAX_LOGGED_FRAMES = 1 << 24 };

/* Starts zeroed. `run` points into the rest, whose strings are those of `members`. */
typedef struct Entry {
    FoveaRun run;
    json_t *members; /* all but the rows */
    FoveaScores *scores;
    bool has_rows;      /* the key is there, even if its list is empty */
    int64_t rows, step; /* the second is 0 until there are two rows */
    FoveaPair *pairs;
    FoveaInputInfo reference, distorted;
    FoveaFormat format;
    FoveaCoverage coverage;
    FoveaWarning *warnings;
    void **blocks; /* for free() */
    size_t block_count;
    /* Only the first failure is kept, so reading can go on without a check after each member. */
    FoveaStatus status;
    FoveaError *error;
} Entry;

/* entry.c */
void fv_entry_free(Entry *entry);
#define entry_fail(entry, failure, ...)                                                            \
    ((entry)->status =                                                                             \
         (entry)->status < 0 ? (entry)->status : fv_fail((entry)->error, failure, __VA_ARGS__))
/* Zeroed memory that lasts as long as the entry; NULL after a failure. */
void *fv_entry_alloc(Entry *entry, size_t count, size_t size);
const char *fv_entry_copy(Entry *entry, const char *text);
void fv_entry_warn(Entry *entry, const char *code, const char *message);

/* A member that is absent or null gives NULL or 0, and one of the wrong kind fails the entry. */
json_t *fv_entry_member(Entry *entry, const json_t *object, const char *key, json_type type);
const char *fv_entry_text(Entry *entry, const json_t *object, const char *key);
double fv_entry_number(Entry *entry, const json_t *object, const char *key, double most);
int64_t fv_entry_count(Entry *entry, const json_t *object, const char *key, int64_t most);

/* rows.c. Reads one element of "frames" into the entry that `opaque` is. */
FoveaStatus fv_entry_read_row(JsonStream *stream, void *opaque);

/* Once all members are in, these complete the run, in this order. */
void fv_entry_read_run(Entry *entry);       /* run.c */
void fv_entry_read_columns(Entry *entry);   /* columns.c */
void fv_entry_restore_values(Entry *entry); /* values.c */
/* first_release.c. Works out what that release's logs, and libvmaf's, do not state. */
void fv_entry_upgrade(Entry *entry);

#endif
