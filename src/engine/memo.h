/* Totals that depend on the reference alone, kept briefly for the contexts that score other encodes
 * of it. Thread-safe. */
#ifndef FV_ENGINE_MEMO_H
#define FV_ENGINE_MEMO_H

#include "metrics/metric.h"

typedef struct Memo Memo;
typedef struct MemoEntry MemoEntry;

typedef struct MemoKey {
    uint64_t kind;
    uint64_t pictures[1 + MAX_HISTORY]; /* FoveaPicture.id, by age */
} MemoKey;

/* NULL if memory runs out. */
Memo *fv_memo_create(void);
Memo *fv_memo_retain(Memo *memo);
void fv_memo_release(Memo *memo);

/* A number for the passes that this text describes; 0 if memory runs out. */
uint64_t fv_memo_kind(Memo *memo, const char *description);

/* Copies known totals, waiting if another thread is making them, and returns true. Otherwise the
 * caller is to make them, and to hand them to fv_memo_store() if it was given an `entry`. */
bool fv_memo_recall(Memo *memo, const MemoKey *key, void *totals, size_t size, MemoEntry **entry);
void fv_memo_store(Memo *memo, MemoEntry *entry, const void *totals);

#endif
