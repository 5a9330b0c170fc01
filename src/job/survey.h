/* A look at a few frames from all over a file before it is scored: where its black bars are, and
 * whether a part of it shows the same as a part of another. A pipe is not read. */
#ifndef FV_JOB_SURVEY_H
#define FV_JOB_SURVEY_H

#include "job/frame.h"

enum { COMPARED_FRAMES = 3 };

/* Start with only `input` set. Frames are read when they are first needed. */
typedef struct Survey {
    struct Input *input;
    bool measured, sampled;
    FoveaCrop lit; /* all that is not black in some frame; a width of 0 if that is unknown */
    Frame *samples[COMPARED_FRAMES]; /* upright luma; NULL where it could not be read */
} Survey;

/* Sets `lit`. */
FoveaStatus fv_survey_bars(Survey *survey, FoveaError *error);
/* Reads frames of both inputs at times that only the reference decides. */
FoveaStatus fv_survey_sample(Survey *reference, Survey *encode, FoveaError *error);
/* How badly two parts of the sampled frames match where the reference is lit: 1 less their
 * correlation, so 0 is perfect. It is 1 if there is nothing to go by. */
double fv_survey_mismatch(const Survey *reference, const Survey *encode, const FoveaCrop parts[2]);
void fv_survey_close(Survey *survey);

#endif
