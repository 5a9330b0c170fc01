/* The insides of FoveaCriteria. */
#ifndef FV_SCORES_CRITERIA_H
#define FV_SCORES_CRITERIA_H

#include "fovea/compare.h"

enum { MAX_GATES = 32 };

typedef struct Gate {
    FoveaCheck check;
    const char *score; /* as it was given; NULL for the first main score that ranks */
    FoveaPooling pooling;
    double limit;
    bool pooling_named; /* otherwise the gate judges fv_clip_score() */
} Gate;

typedef struct GateList {
    Gate items[MAX_GATES]; /* each owns its name */
    int count;
} GateList;

typedef enum GateKind { ENCODE_GATES, LADDER_GATES, TARGETS, GATE_KINDS } GateKind;

struct FoveaCriteria {
    GateList lists[GATE_KINDS];
    double min_coverage; /* in percent; NAN unless it was set */
    bool strict;
    char allowed[1024]; /* codes, with spaces between them */
};

/* NULL past the last one of its kind, or without criteria. */
const Gate *fv_gate(const FoveaCriteria *criteria, GateKind kind, int index);
/* The command's flag for a check, such as "--fail-under". */
const char *fv_check_flag(FoveaCheck check);

/* names.c. Turns a metric's name, such as "ssim", into that of its main column. Any other name is
 * returned as it is. */
const char *fv_resolve_score(const FoveaScores *scores, const char *name);
/* fovea_clip_score() for one table. */
const char *fv_clip_score(const FoveaScores *scores, const char *score);
/* The column or aggregate that a gate judges. */
const char *fv_gate_score(const FoveaScores *scores, const Gate *gate);
/* Fails, in the name of `flag`, unless the table will have the gate's score. */
FoveaStatus fv_check_name(const Gate *gate, const char *flag, const FoveaScores *scores,
                          FoveaError *error);

#endif
