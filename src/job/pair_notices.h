/* The warnings about how an encode's frames were paired with the reference's. */
#ifndef FV_JOB_PAIR_NOTICES_H
#define FV_JOB_PAIR_NOTICES_H

#include "job/frame.h"
#include "pairing/check.h"
#include "pairing/pairer.h"

struct Encode;

/* What has been said about an encode's pairs so far. */
typedef struct PairNotices {
    Stamp last[2];      /* the reference's and the encode's frames in the last pair */
    bool unexpected[2]; /* by FoveaSide: since then, a frame went unpaired, and not for its rate */
    bool held;          /* since then, a frame of the reference was held */
    bool converted;     /* the rate has left some frame unpaired */
    int64_t dropped, repeated;      /* events, of which only the first few are named */
    int64_t compared, stretched[2]; /* pairs by their levels; the side that has the wider ones */
    int64_t pairs, contested;       /* pairs that were not held, and the contested ones of them */
    bool misaligned, unsure;
    Check *check; /* while pairing by index is being checked */
} PairNotices;

/* Before the first pair. */
void fv_notice_start(const FoveaJob *job, struct Encode *encode);
/* In place of the steps of a run-up. The arrays are by FoveaSide: whether frames were left out
 * before the first pair, that pair, and the last one. */
void fv_notice_run_up(const FoveaJob *job, struct Encode *encode, const bool starts_earlier[2],
                      const Stamp opening[2], const Stamp last[2]);
/* A frame of that side has no partner of its own. It is named with the next pair. */
void fv_notice_unpaired(struct Encode *encode, FoveaSide side, Cause cause, bool held);
void fv_notice_pair(const FoveaJob *job, struct Encode *encode, const Frame *reference,
                    const Frame *frame, PathStep step);
/* After the last pair. */
void fv_notice_end(const FoveaJob *job, struct Encode *encode);

#endif
