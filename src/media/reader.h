/* Readers turn an input's bytes into pictures. Each kind of input has one ReaderClass. */
#ifndef FV_MEDIA_READER_H
#define FV_MEDIA_READER_H

#include "fovea/media.h"
#include "media/stream.h"

typedef struct Reader Reader;

/* A frame that has been found but not yet read. */
typedef struct FrameLocation {
    int64_t index; /* in the input, counting skipped frames */
    int64_t offset;
} FrameLocation;

/* Finding a frame is apart from reading it, so that several can be read at once. */
typedef struct ReaderClass {
    size_t state_size;
    /* Fills `info`, or gives FOVEA_AGAIN, with nothing consumed, if the input is of another kind.
     * It fails unless the data for a first frame is there. */
    FoveaStatus (*open)(Reader *reader, const FoveaInput *input, FoveaError *error);
    /* Finds the frame after the last one found, or gives FOVEA_END. `index` is already set. */
    FoveaStatus (*locate)(Reader *reader, FrameLocation *frame, FoveaError *error);
    /* Writes those planes of `picture` that are not NULL. It has the reader's format, and its rows
     * follow each other without padding. */
    FoveaStatus (*read)(Reader *reader, const FrameLocation *frame, const FoveaPicture *picture,
                        FoveaError *error);
    void (*close)(Reader *reader); /* may be NULL */
} ReaderClass;

struct Reader {
    const ReaderClass *kind;
    void *state; /* zeroed */
    Stream stream;
    FoveaInputInfo info;
    /* read() may run on many threads, beside locate(). Otherwise the two alternate. */
    bool parallel;
    bool raw_format_ignored; /* the input's own header says something else */
    int64_t located;
};

extern const ReaderClass fv_y4m_reader, fv_raw_reader;

/* Recognises the contents of `reader->stream`, which is open, in an otherwise zeroed reader. */
FoveaStatus fv_reader_open(Reader *reader, const FoveaInput *input, FoveaError *error);
/* Also closes the stream. A zeroed reader, or one that failed to open, is allowed. */
void fv_reader_close(Reader *reader);
/* Finds the next frame that is not to be skipped, or gives FOVEA_END. */
FoveaStatus fv_reader_locate(Reader *reader, FrameLocation *frame, FoveaError *error);
/* Reads into a picture without padding, shifting the samples up if it is deeper than the input. */
FoveaStatus fv_reader_read(Reader *reader, const FrameLocation *frame, const FoveaPicture *picture,
                           FoveaError *error);

typedef struct FormatText {
    char text[48];
} FormatText;

/* Such as "1920x1080 4:2:0 10-bit". */
FormatText fv_describe_format(const FoveaFormat *format);

#endif
