/* A job scores files: it reads a reference and its encodes, converts ("conforms") each encode and
 * the reference to a common format, pairs their frames, and sends the pairs to a context.
 *
 *   1. fovea_job_open()
 *   2. fovea_add_model() and fovea_add_metric(), on each fovea_job_context()
 *   3. fovea_job_run()
 *   4. fovea_scores(), of each context
 *   5. fovea_job_close()
 *
 * One thread at a time may use a job, apart from fovea_job_cancel(). */
#ifndef FOVEA_MEDIA_H
#define FOVEA_MEDIA_H

#include "fovea.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FoveaJob FoveaJob;

/* A rectangle of an upright picture. */
typedef struct FoveaCrop {
    int width, height, x, y;
} FoveaCrop;

/* Start from FOVEA_INPUT_INIT. */
typedef struct FoveaInput {
    size_t struct_size;
    const char *path;         /* a file, a named pipe, "-" or a pattern such as "%04d.png" */
    FoveaFormat raw_format;   /* needed for raw YUV; a file with a header describes itself */
    int64_t skip;             /* frames to drop from the start */
    FoveaPacking raw_packing; /* of raw YUV: semi-planar for NV12, P010 and their kin */
    FoveaCrop crop;           /* the part to score; a width of 0 means all */
    /* A libavfilter chain, such as "bwdif"; may be NULL. Filters can read and write files, so it
     * must come from the user. `skip` and `crop` apply to what it gives. */
    const char *filter;
    bool conceal;       /* score damaged frames as a player would show them, and do not fail */
    bool no_film_grain; /* leave out the grain that the decoder would synthesise */
} FoveaInput;

#define FOVEA_INPUT_INIT {.struct_size = sizeof(FoveaInput)}

/* One thing that is done to an input's frames before they are scored. */
typedef struct FoveaStep {
    /* "filter", "rgb", "rotate", "crop", "size", "bars", "chroma", "depth" or "range" */
    const char *name;
    const char *detail; /* such as "1280x720 to 1920x1080, bicubic" */
} FoveaStep;

/* What an input holds. The library owns this struct, so it may grow. */
typedef struct FoveaInputInfo {
    const char *path;
    const char *container; /* "y4m", "raw", or FFmpeg's short name, such as "matroska" */
    FoveaFormat format;
    FoveaRatio frame_rate;
    bool interlaced;
    int64_t frames; /* estimated from the file's size; 0 if unknown */
    int64_t skip;
    const char *codec; /* such as "h264"; "rawvideo" for Y4M and raw */
    /* These three are 0 if unknown. A run that reads an input to its end makes them exact. */
    int64_t bytes;          /* of the whole file */
    double duration;        /* of the video, in seconds */
    double bitrate;         /* in bits per second; after a run, of the frames that it scored */
    const FoveaStep *steps; /* how it is conformed, in order */
    int step_count;
    const char *pairing; /* of an encode: "index", "time", "content" or "time+content" */
    /* Its tags, each of which may be "untagged". */
    const char *range;                         /* "limited" or "full" */
    const char *matrix, *primaries, *transfer; /* as FFmpeg spells them, such as "bt709" */
    const char *field_order;                   /* "progressive", "tff" or "bff" */
    const char *film_grain; /* that a decoder is to synthesise: "none", "applied" or "left out" */
    int track;              /* among all of the container's streams, from 0 */
    const char *decoder;    /* "software", "nvdec" or "nvdec+software"; NULL for Y4M and raw */
} FoveaInputInfo;

typedef enum FoveaAlign {
    FOVEA_ALIGN_AUTO,    /* by time, corrected by content; by index between Y4M and raw inputs */
    FOVEA_ALIGN_INDEX,   /* the nth frame with the nth */
    FOVEA_ALIGN_TIME,    /* each frame of the encode with the reference's at that time */
    FOVEA_ALIGN_CONTENT, /* by index, corrected by content */
} FoveaAlign;

/* What becomes of a reference frame that the encode lacks, between its first frame and its end. */
typedef enum FoveaMissing {
    FOVEA_MISSING_AUTO, /* held where the encode's times leave a gap, and otherwise skipped */
    FOVEA_MISSING_SKIP, /* it is not scored */
    FOVEA_MISSING_HOLD, /* it is scored against the picture that a player would show */
} FoveaMissing;

typedef enum FoveaDecoder {
    FOVEA_DECODER_AUTO, /* in hardware where that is exact and pays */
    FOVEA_DECODER_SOFTWARE,
    FOVEA_DECODER_HARDWARE, /* a compressed input that hardware cannot take is an error */
} FoveaDecoder;

#define FOVEA_MAX_LANES 32
#define FOVEA_ALL_DEVICES (-1)

/* The library owns this struct, so it may grow. */
typedef struct FoveaProgress {
    int64_t frames;          /* of the reference, sent for scoring */
    int64_t expected_frames; /* 0 if unknown */
    double seconds;          /* of wall time, from the first frame */
} FoveaProgress;

/* Called after each frame, on the thread that runs the job. Returning false cancels it. */
typedef bool (*FoveaProgressCallback)(void *opaque, const FoveaProgress *progress);

/* Start from FOVEA_JOB_PARAMS_INIT. Nothing here has to outlive fovea_job_open(). */
typedef struct FoveaJobParams {
    size_t struct_size;
    const FoveaInput *reference;
    const FoveaInput *const *encodes; /* each gets a context; the reference is read once */
    int encode_count;
    const FoveaParams *context; /* for every context; may be NULL */
    int64_t frame_limit;        /* the most pairs to score, after skipping; 0 means all */
    bool match_depth;           /* with `as_is`: still shift samples up to the greatest depth */
    FoveaProgressCallback on_progress;
    void *opaque;
    FoveaAlign align;
    const char *scaler; /* one of fovea_scaler_name(); NULL means "bicubic" */
    int width, height;  /* the size at which to score; 0 means the reference's */
    FoveaCrop crop;     /* of the reference, if its FoveaInput gives none */
    bool auto_crop;     /* find bars or padding on each input that is given no crop */
    /* Conform nothing, ignore all tags, and pair by index without a check, as libvmaf does.
     * Formats that differ are an error. */
    bool as_is;
    /* Leave out this many pairs. With `frame_limit`, that gives a range of a whole run's pairs. */
    int64_t first_pair;
    bool stretch; /* scale even where that changes the shape */
    /* The part of the reference to score, in seconds from its first frame. A duration of 0 means
     * the rest. `first_pair` and `frame_limit` count within it. */
    double start, duration;
    FoveaMissing missing;

    /* None of the rest changes a score. */
    FoveaDecoder decoder;
    int lanes; /* the most parts of one file to decode at once, up to FOVEA_MAX_LANES; 0 chooses */
    int64_t decode_memory; /* the most bytes of decoded frames that may wait; 0 chooses */
    /* The encodes are dealt to these devices of the back end, in place of `context->device`. The
     * count may be FOVEA_ALL_DEVICES. */
    const int *devices;
    int device_count;

    /* The caller scores overlapping ranges, and checks that they pair the same frames there.
     * Pairing by content may then seek to `first_pair`. Without the check that is unsafe, since a
     * dropped and a repeated frame in the part that is not decoded would go unnoticed. */
    bool range_is_checked;
} FoveaJobParams;

#define FOVEA_JOB_PARAMS_INIT {.struct_size = sizeof(FoveaJobParams)}

/* Opens the inputs and checks that they match. On a pipe, it waits for the first frame. An encode
 * that cannot be opened, or does not match, fails this only if no other encode is left to score;
 * otherwise fovea_job_status() has its failure from now on. */
FOVEA_API FoveaStatus fovea_job_open(FoveaJob **job, const FoveaJobParams *params,
                                     FoveaError *error);
/* Closes the inputs and the contexts, and clears the pointer. */
FOVEA_API void fovea_job_close(FoveaJob **job);

/* The context that scores an encode, which the job owns; NULL past the last encode. */
FOVEA_API FoveaContext *fovea_job_context(FoveaJob *job, int encode);
/* The two inputs, with the steps that conform them to each other. NULL past the last encode. */
FOVEA_API const FoveaInputInfo *fovea_job_reference(const FoveaJob *job, int encode);
FOVEA_API const FoveaInputInfo *fovea_job_encode(const FoveaJob *job, int encode);
/* The format in which an encode is scored. NULL past the last encode. */
FOVEA_API const FoveaFormat *fovea_job_format(const FoveaJob *job, int encode);

/* Reads and scores all frames, once. If an input fails or the job is cancelled
 * (FOVEA_ERR_CANCELLED), the frames before that point still get all their scores. An encode that
 * fails leaves the others running, and the first such failure is returned in the end. */
FOVEA_API FoveaStatus fovea_job_run(FoveaJob *job, FoveaError *error);
/* What has stopped this encode, or FOVEA_OK. After the run, FOVEA_OK means scored to its end. */
FOVEA_API FoveaStatus fovea_job_status(const FoveaJob *job, int encode, FoveaError *error);
/* Makes fovea_job_run() stop soon, even on a silent pipe. Safe on any thread and in a signal
 * handler. */
FOVEA_API void fovea_job_cancel(FoveaJob *job);
/* How far the job has come. */
FOVEA_API const FoveaProgress *fovea_job_progress(const FoveaJob *job);

/* Where a scored frame came from. Start from FOVEA_PAIR_INIT. */
typedef struct FoveaPair {
    size_t struct_size;
    double time; /* in seconds from the reference's first frame, to 1 ms; NAN without a rate */
    int64_t reference_frame, distorted_frame; /* in the inputs, from 0, counting skipped frames */
} FoveaPair;

#define FOVEA_PAIR_INIT {.struct_size = sizeof(FoveaPair)}

/* `frame` is a row of the encode's scores. FOVEA_END if it has not been sent. */
FOVEA_API FoveaStatus fovea_job_pair(const FoveaJob *job, int encode, int64_t frame,
                                     FoveaPair *pair);

/* Frames of one input, numbered as in FoveaPair. */
typedef struct FoveaFrameRange {
    int64_t first, last; /* both included */
} FoveaFrameRange;

typedef struct FoveaFrameSet {
    int64_t count;                 /* of frames */
    const FoveaFrameRange *ranges; /* in order, and never adjacent */
    int64_t range_count;
} FoveaFrameSet;

/* How much of the reference an encode's scores cover. The coverages of consecutive ranges of
 * pairs add up to that of the whole run. The library owns this struct, so it may grow. */
typedef struct FoveaCoverage {
    int64_t reference_frames; /* in the requested range: the covered and the missing ones */
    int64_t covered_frames;   /* those that are in a pair, held ones included */
    FoveaFrameSet held;       /* of the reference: scored against an earlier frame of the encode */
    FoveaFrameSet missing;    /* of the reference: not scored */
    FoveaFrameSet extra;      /* of the encode: not scored */
} FoveaCoverage;

/* Complete once the job has run. NULL past the last encode. */
FOVEA_API const FoveaCoverage *fovea_job_coverage(const FoveaJob *job, int encode);

typedef enum FoveaSide { FOVEA_SIDE_REFERENCE, FOVEA_SIDE_DISTORTED } FoveaSide;

/* Reads one side of a scored frame again, as it was conformed, into 8-bit R, G, B triples of
 * fovea_job_format()'s size. `stride` is in bytes. FOVEA_ERR_UNSUPPORTED if the input is a pipe. */
FOVEA_API FoveaStatus fovea_job_still(FoveaJob *job, int encode, int64_t frame, FoveaSide side,
                                      uint8_t *rgb, ptrdiff_t stride, FoveaError *error);

/* The scalers that a job takes; NULL past the last. */
FOVEA_API const char *fovea_scaler_name(int index);

#ifdef __cplusplus
}
#endif

#endif
