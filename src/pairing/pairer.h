/* Choosing the frame of an encode that goes with each frame of the reference.
 *
 * The plain path pairs each next frame by time or by index. The pairer follows it, and looks only a
 * frame or two ahead, while the thumbnails agree. When evidence against it builds up, the pairer
 * searches for the cheapest path. docs/contributing/pairing.md has the whole design. */
#ifndef FV_PAIRING_PAIRER_H
#define FV_PAIRING_PAIRER_H

#include "pairing/view.h"

typedef enum StepKind {
    STEP_PAIR,    /* the next frames of the two inputs go together */
    STEP_MISSING, /* the reference's has no partner */
    STEP_EXTRA,   /* the encode's has none */
} StepKind;

/* Why a frame has no partner. */
typedef enum Cause {
    CAUSE_RATE,  /* the encode's frames are steadily further apart, or closer */
    CAUSE_GAP,   /* its times leave a gap, in which a player would hold its last picture */
    CAUSE_SHIFT, /* the content has moved against the times */
} Cause;

typedef struct PathStep {
    StepKind kind;
    Cause cause;
    /* Of a pair: */
    bool sharp;     /* the pictures confirm it */
    bool contested; /* the rates differ, and a neighbouring frame would do about as well */
    bool freezes;   /* the encode starts to hold a picture while the reference moves on */
    bool unsure;    /* from here on, another pairing may be the right one */
    bool lost;      /* for a while now, the frames have had nothing in common */
} PathStep;

/* What is to become of a frame of the encode. */
typedef struct Decision {
    int64_t column; /* the reference's frames before this one are missing */
    PathStep step;  /* then comes this, a pair or an extra frame */
} Decision;

typedef struct Pairer {
    Cursor cursor;
    Timing timing;
    bool by_content;
    int longest_gap; /* in reference frames; a longer gap in the encode's times is not searched */

    Decision decisions[MAX_ROWS];
    int decided, taken;
    int64_t rows_to_skip, columns_to_skip; /* after a far search */
    bool in_gap;                           /* in one that is longer than `longest_gap` */
    double shortest_interval;              /* between the encode's frames so far */

    float doubt, doubt_limit; /* a search starts when the first exceeds the second */
    float usual_misfit, usual_distance, usual_change; /* the greatest of recent pairs */
    bool times_proven;    /* content has shown whether the times can be trusted */
    int64_t next_far_row; /* before this, far searches are not worth repeating */
    int64_t far_interval;
    int unrelated;             /* how many pairs in a row have had unrelated pictures */
    float unrelated_agreement; /* the sum of those pairs' agreements */
    bool frozen;
    float confirmed; /* the share of recent pairs that the content showed to be right */
} Pairer;

/* Without `by_content`, the frames need no thumbnails. It may be changed between steps. */
void fv_pairer_init(Pairer *pairer, FrameSource reference, FrameSource encode, Timing timing,
                    bool by_content, int longest_gap);
/* Deals with the next frame of one input or both. Both must have one. */
FoveaStatus fv_pairer_next(Pairer *pairer, PathStep *step);
/* Whether the content has failed to show that the last pairs were right. */
bool fv_pairer_is_unconfirmed(const Pairer *pairer);

#endif
