/* Readers turn an input's bytes into pictures. Each kind of input has one ReaderClass. */
#ifndef FV_INPUT_READER_H
#define FV_INPUT_READER_H

#include <math.h>

#include "input/plugin.h"
#include "input/stream.h"
#include "util/format.h"

typedef struct Reader Reader;

/* A frame that has been found but not yet read. */
typedef struct FrameLocation {
    int64_t index; /* in the input, counting skipped frames */
    int64_t offset;
    Decoded decoded; /* with a picture only if finding the frame meant decoding it */
} FrameLocation;

/* What decoding showed about a frame. */
typedef struct CodedFrame {
    double time;
    int64_t bytes;
    bool damaged;
} CodedFrame;

/* Finding a frame is separate from reading it, so that several can be read at once. */
typedef struct ReaderClass {
    size_t state_size;
    /* Fills `info` and `traits`, or gives FOVEA_AGAIN, with nothing consumed, if the input is of
     * another kind. It fails unless the data for a first frame is there. */
    FoveaStatus (*open)(Reader *reader, const FoveaInput *input, FoveaError *error);
    /* Finds the frame after the last one found, or gives FOVEA_END. `index` is already set. */
    FoveaStatus (*locate)(Reader *reader, FrameLocation *frame, FoveaError *error);
    /* Writes those planes of `picture` that are not NULL. It has the reader's format, and its rows
     * follow each other without padding. NULL for a reader that decodes. */
    FoveaStatus (*read)(Reader *reader, const FrameLocation *frame, const FoveaPicture *picture,
                        FoveaError *error);
    void (*measure)(Reader *reader); /* updates `info` from what has been read */
    void (*close)(Reader *reader);   /* may be NULL */
} ReaderClass;

/* Gives a decoder's frames in its place; see job/lanes.h. */
typedef struct FrameSupply {
    /* False, for good, once the decoder is to continue. */
    bool (*next)(struct FrameSupply *supply, Decoded *decoded);
} FrameSupply;

struct Reader {
    const ReaderClass *kind;
    void *state; /* zeroed */
    Stream stream;
    FoveaInput input; /* as it was given, but with strings of the reader's own */
    FoveaInputInfo info;
    Traits traits;         /* of the first frame */
    bool timed;            /* the frames' times mean something */
    bool times_are_stored; /* and a seek would find each frame under its time */
    const Plugin *plugin;  /* of a reader that decodes */
    bool untagged;         /* the frames' own tags are ignored */
    int decoder_threads;   /* set before opening */
    /* read() may run on many threads, beside locate(). Otherwise the two alternate. */
    bool parallel;
    bool raw_format_ignored; /* the input's own header says something else */
    bool bare;               /* it is decoded, and has no container to store times */
    bool ends_damaged;       /* damage was concealed after its last frame */
    int video_tracks;
    CodedFrame *coded;             /* of each located frame, if the reader decodes */
    FrameSupply *supply;           /* or NULL */
    int64_t located;               /* frames so far */
    int64_t supplied, by_hardware; /* how many of those came from `supply`, and from hardware */
    int64_t first;                 /* the frames before this one are passed over */
    double first_time; /* ...and so are those before this time, which then moves `first` */
};

extern const ReaderClass fv_y4m_reader, fv_container_reader, fv_raw_reader;

/* Recognises the contents of `reader->stream`, which is open, in an otherwise zeroed reader. */
FoveaStatus fv_reader_open(Reader *reader, const FoveaInput *input, FoveaError *error);
/* Also closes the stream. A zeroed reader, or one that failed to open, is allowed. */
void fv_reader_close(Reader *reader);
/* Finds the next frame that is not to be skipped, or gives FOVEA_END. */
FoveaStatus fv_reader_locate(Reader *reader, FrameLocation *frame, FoveaError *error);
/* Brings `info` up to date, while no frame is being read. */
void fv_reader_measure(Reader *reader);
/* NULL unless the reader decodes. */
Decoder *fv_reader_decoder(const Reader *reader);

/* Standard input, whose name is not its path, cannot be opened again even if it is a file. */
static inline bool can_reread(const Reader *reader)
{
    return reader->stream.seekable && reader->stream.name == reader->stream.path;
}

/* When a frame starts if the stated rate holds; NAN without one. */
static inline double time_by_rate(const Reader *reader, int64_t index)
{
    const FoveaRatio rate = reader->info.frame_rate;
    return rate.num ? (double)index * rate.den / rate.num : NAN;
}

/* In frames a second; 0 if the frames' times mean nothing. */
static inline double frame_rate(const Reader *reader)
{
    const FoveaRatio rate = reader->info.frame_rate;
    return reader->timed && rate.num ? (double)rate.num / rate.den : 0;
}

/* The rate of `a` over that of `b`. It is exactly 1 if either is unknown, or if they differ only by
 * rounding; 24 and 23.976 do differ. */
static inline double rate_ratio(const Reader *a, const Reader *b)
{
    const double ratio = frame_rate(a) > 0 && frame_rate(b) > 0 ? frame_rate(a) / frame_rate(b) : 1;
    return ratio > 0.9995 && ratio < 1.0005 ? 1 : ratio;
}

#endif
