/* A job's insides, shared by the files that open, plan and run it. */
#ifndef FV_JOB_JOB_H
#define FV_JOB_JOB_H

#include "engine/batch.h"
#include "job/coverage.h"
#include "job/framing.h"
#include "job/lookahead.h"
#include "job/pair_notices.h"
#include "job/window.h"

enum { MAX_STEPS = 9 };

/* What an input's FoveaInputInfo.steps points to. */
typedef struct Steps {
    FoveaStep list[MAX_STEPS];
    char details[MAX_STEPS][80];
    int count;
} Steps;

/* The reading of one file, be it the reference or an encode. */
typedef struct Input {
    Reader reader;
    StepRunner steps; /* a template, which each of the input's conformers copies */
    Window window;
} Input;

typedef struct Reference {
    Input input;
    Recipe forms[MAX_FORMS]; /* one for each way in which the encodes need it */
    int form_count;
    Lookahead *lookaheads[MAX_FORMS]; /* of the forms that are not paired by index */
} Reference;

/* How one encode is paired. */
typedef struct Method {
    Timing timing;
    bool by_content;
    bool checked; /* by index, with a warning if the content disagrees */
} Method;

static inline bool is_by_index(const Method *method)
{
    return !method->timing.timed && !method->by_content;
}

/* One encode, from its reader to its context. Each frame of the reference is offered to it. */
typedef struct Encode {
    Input input;
    Recipe recipe; /* its format is that in which the encode is scored */
    Framing framing;
    int form;       /* of the reference's frames: the one that it is scored against */
    Steps steps[2]; /* by FoveaSide */
    FoveaInputInfo reference_info; /* the reference's, with the steps taken for this encode */
    Traits last_traits[2];         /* by FoveaSide: of the frames in the last pair */
    bool differs;                  /* in some sample so far, so it is not "identical" */
    FoveaContext *ctx;
    int device; /* its index in the back end */

    Method method;
    Lookahead *lookahead; /* NULL under pairing by index */
    Pairer pairer;        /* with `lookahead` */
    PairNotices notices;
    History history;        /* of the pairs that were scored */
    int64_t pairs;          /* made so far, whether scored or not */
    int64_t unscored_pairs; /* the first so many lie before the job's range */
    int64_t opening[2];    /* by FoveaSide: the frames of the first pair, disregarding first_pair */
    int64_t resumes_at[2]; /* by FoveaSide: a run-up has dealt with the frames before this index */
    FoveaCoverage coverage;
    bool before_start; /* the reference's frame on offer lies before the job's start */
    bool ended;
    bool rejected;           /* it failed before its first frame was due, and takes no part */
    bool ends_early;         /* it has ended before the reference */
    int64_t first_unreached; /* if so, the first frame of the reference that it did not reach */
    FoveaStatus status;      /* of the failure that ended it */
    FoveaError error;
} Encode;

struct FoveaJob {
    FoveaEngine *engine;
    Batcher *batcher; /* while several encodes run */
    Reference reference;
    Encode *encodes;
    Input **inputs; /* the reference's, then each encode's */
    int encode_count, input_count;
    PipeGroup pipes;

    int64_t frame_limit; /* INT64_MAX for none */
    double start, end;   /* of the part of the reference that is scored, in seconds */
    int64_t first_pair;
    bool range_is_checked;
    int threads; /* as in FoveaParams, but never 0 */
    FoveaMissing missing;
    FoveaDecoder decoder;
    int lanes;
    int64_t decode_memory;
    bool as_is;
    bool by_index; /* all encodes are paired by index, so a range starts by skipping frames */
    FoveaProgressCallback on_progress;
    void *opaque;

    FoveaProgress progress;
    bool has_run;
    atomic_bool stop;
};

/* The number that a pair would have if the job had started from the first frames. */
static inline int64_t whole_run_pair(const FoveaJob *job, int64_t pair)
{
    const Reader *reference = &job->reference.input.reader;
    return job->by_index ? reference->first - reference->info.skip + pair : pair;
}

static inline bool has_run_up(const Encode *encode)
{
    return encode->resumes_at[FOVEA_SIDE_REFERENCE] > 0;
}

/* Whether a frame of the reference that has no partner is scored against the last picture. */
static inline bool is_held(const FoveaJob *job, Cause cause)
{
    return job->missing == FOVEA_MISSING_HOLD ||
           (job->missing == FOVEA_MISSING_AUTO && cause == CAUSE_GAP);
}

static inline const char *name_of(const Input *input)
{
    return input->reader.stream.name;
}

static inline const char *reference_name(const FoveaJob *job)
{
    return name_of(&job->reference.input);
}

static inline const char *encode_name(const Encode *encode)
{
    return name_of(&encode->input);
}

static inline Input *input_of(FoveaJob *job, Encode *encode, FoveaSide side)
{
    return side == FOVEA_SIDE_REFERENCE ? &job->reference.input : &encode->input;
}

static inline const Recipe *recipe_of(const FoveaJob *job, const Encode *encode, FoveaSide side)
{
    return side == FOVEA_SIDE_REFERENCE ? &job->reference.forms[encode->form] : &encode->recipe;
}

/* job.c: takes the result of a step that prepares one encode, whose message is in `encode->error`.
 * A failure rejects only that encode. It is returned if no encode is left, or if memory ran out. */
FoveaStatus fv_reject_on_failure(FoveaJob *job, Encode *encode, FoveaStatus status,
                                 FoveaError *error);

/* plan.c: chooses each encode's format, recipes and steps. */
FoveaStatus fv_plan_conforming(FoveaJob *job, const FoveaJobParams *params, FoveaError *error);
/* Brings an encode's `reference_info` up to date with the reference's reader. */
void fv_describe_reference(const FoveaJob *job, Encode *encode);

/* threads.c */
/* How many threads the decoder of `job->inputs[input]` may start. */
int fv_decoder_threads(const FoveaJob *job, int input);
/* Sets a feed's `threads` and `scheduler`. `ctx` scores the input's frames. */
void fv_assign_threads(const FoveaJob *job, const Input *input, const FoveaContext *ctx,
                       bool conformed, FeedParams *params);

/* colour.c: configures an encode's context with the format, and with the tags' colour and rate. */
FoveaStatus fv_configure_encode(FoveaJob *job, Encode *encode, FoveaError *error);
/* Sends a pair in the forms that the context reads: YUV, RGB or both. */
FoveaStatus fv_send_frames(const FoveaJob *job, Encode *encode, Frame *reference, Frame *frame,
                           FoveaError *error);

/* decoders.c: sets a feed's `lanes`, once the contexts are configured. */
FoveaStatus fv_choose_decoders(const FoveaJob *job, const Input *input, FeedParams *params,
                               FoveaError *error);

/* Says in the trace how an encode's two inputs were decoded. */
void fv_trace_decoders(const FoveaJob *job, const Encode *encode);

/* devices.c: sets each encode's `device`. */
void fv_deal_devices(FoveaJob *job, const FoveaJobParams *params, const FoveaParams *context);

/* steps.c: says in words what a recipe does to an input. */
void fv_list_steps(const Reader *reader, const Recipe *recipe, Steps *steps);

/* coded.c: sets the bitrates, and tells of concealed damage, once the readers are measured. */
void fv_account_for_decoding(const FoveaJob *job, Encode *encode);

/* method.c: chooses how each encode is paired. */
FoveaStatus fv_plan_pairing(FoveaJob *job, const FoveaJobParams *params, FoveaError *error);
/* Sets the encode's FoveaInputInfo.pairing. */
void fv_name_pairing(Encode *encode, bool by_time);
void fv_init_pairer(const FoveaJob *job, Encode *encode, FrameSource reference, FrameSource own);
FoveaStatus fv_start_pairing(FoveaJob *job, Encode *encode, FoveaError *error);

/* run_up.c: where it can, brings the pairers up to the job's range and sets the readers to start
 * there. It comes before the feeds are opened. */
void fv_run_up(FoveaJob *job);

/* pairs.c: offers an encode the reference's next frame, which is NULL past the last. FOVEA_OK if a
 * pair is sent, FOVEA_AGAIN if not, and FOVEA_END if the encode is finished. */
FoveaStatus fv_offer_frame(FoveaJob *job, Encode *encode, Frame *reference, FoveaError *error);
/* When all encodes have ended, adds what they did not reach to their coverage. */
FoveaStatus fv_record_early_ends(FoveaJob *job, FoveaError *error);
FoveaStatus fv_context_failed(const Encode *encode, FoveaStatus status, FoveaError *error);

/* reread.c: opens the file of `first` anew. `reader` is zeroed or open, and must be closed. */
FoveaStatus fv_reopen(const Reader *first, Reader *reader, int decoder_threads,
                      const atomic_bool *stop, FoveaError *error);
/* Seeks to the frame at `time` in a reader whose times are stored, or unless `exact`, to one near
 * it. After a failure the reader is anywhere. The frames' indices are wrong either way. */
bool fv_seek_frame(Reader *reader, double time, bool exact, FrameLocation *location);
/* Loads the frame at `stamp`, by seeking where that is safe. Unless `exact`, any frame
 * near its time will do. */
FoveaStatus fv_reread(Input *input, const Recipe *recipe, Stamp stamp, bool exact, Frame **frame,
                      FoveaError *error);
/* The same, exactly, for stamps that never go back. The caller releases `frames`, which start as
 * NULL, even after a failure. */
FoveaStatus fv_reread_frames(Input *input, const Recipe *recipe, const Stamp *stamps, int count,
                             Frame **frames, FoveaError *error);

/* input_notices.c: the warnings about the inputs' formats and tags. */
void fv_encode_warn(const Encode *encode, const char *code, const char *format, ...) PRINTF(3, 4);
/* What the headers show, once the encode's context has its models. */
void fv_notice_inputs(const FoveaJob *job, Encode *encode);
/* What the whole run has shown. */
void fv_notice_inputs_at_end(const FoveaJob *job, const Encode *encode);
/* What changes from one pair's frames to the next's. */
void fv_notice_formats(FoveaJob *job, Encode *encode, const Frame *reference, const Frame *frame);

#endif
