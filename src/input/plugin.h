/* The plug-in that holds all use of FFmpeg. It is loaded on demand, because linking FFmpeg's
 * libraries slows every start. Its messages do not name the file. */
#ifndef FV_INPUT_PLUGIN_H
#define FV_INPUT_PLUGIN_H

#include "input/traits.h"

enum { PLUGIN_ABI = 6 }; /* rises with any change to the types here or in traits.h */

typedef struct Decoder Decoder;
typedef struct Scaler Scaler;
typedef struct Segment Segment; /* of a file, from one key frame to the next */
typedef struct Lane Lane;       /* decodes segments */

/* The bytes of one file or pipe. */
typedef struct ByteSource {
    void *opaque;
    /* Gives the number of bytes read, 0 at the end, or less after a failure. A pipe is read in
     * order, and ignores `offset`. */
    int (*read)(void *opaque, int64_t offset, uint8_t *data, int size);
    int64_t size; /* negative for a pipe */
} ByteSource;

/* The only bytes that a decoder can reach. FFmpeg never sees a path, so no character in one can
 * mean a protocol or a pattern. The host keeps the cause of any failure. */
typedef struct InputFiles {
    void *opaque;
    ByteSource main;
    const char *extension; /* of its name, as a hint to its format; may be empty */
    int64_t pictures;      /* in an image sequence, whose first is `main`; otherwise 0 */
    /* Opens a file that a playlist names. */
    bool (*open_listed)(void *opaque, const char *name, ByteSource *file);
    /* Opens a picture of the sequence, counted from 0. */
    bool (*open_picture)(void *opaque, int64_t index, ByteSource *file);
    void (*close)(ByteSource *file);
} InputFiles;

/* What these point to must outlive the decoder. */
typedef struct DecoderParams {
    InputFiles files;
    int threads;
    bool must_be_certain;   /* of the format, since the input may be raw samples */
    FoveaFormat raw_format; /* with a width, it is raw samples */
    bool raw_semi_planar;
    const char *filter; /* a libavfilter chain, or NULL */
    bool conceal;
    bool no_film_grain;
} DecoderParams;

/* Numbers are 0 if unknown. The strings live as long as the decoder. */
typedef struct VideoSummary {
    const char *container, *codec;
    Traits traits;     /* of the first frame */
    bool bare;         /* there is no container to store times, though the codec may state a rate */
    bool timed;        /* the frames' times mean something */
    bool can_seek;     /* a seek would find each frame under its time */
    bool ends_damaged; /* damage was concealed after the last frame */
    int video_tracks;
    FoveaRatio frame_rate;
    int64_t frames;
    double duration, bitrate;
} VideoSummary;

typedef struct Decoded {
    FoveaPicture picture; /* planar YUV or RGB, which may outlive the decoder */
    Traits traits;
    double time;   /* in seconds from the first frame */
    int64_t bytes; /* that were coded for it */
    bool damaged;  /* it is concealed, may be predicted from such a frame, or follows a lost one */
    bool by_hardware;
} Decoded;

/* The frames that the caller will drop: the next `frames`, and any before a time. */
typedef struct Unwanted {
    int64_t frames;
    double before;
} Unwanted;

typedef struct SegmentInfo {
    int frames;    /* that it has to give; at least 1 */
    int64_t bytes; /* of its packets */
} SegmentInfo;

/* Where a hardware decoder works, in the vendor's own handles. */
typedef struct HardwareDevice {
    const char *backend;
    void *context; /* NULL for the emulator, where software stands in */
    void *queue;   /* a picture is written by the time that later work in this queue runs */
} HardwareDevice;

/* One plane of samples. The scaler may touch up to SCALER_MARGIN bytes after any row. */
typedef struct Samples {
    uint8_t *data;
    ptrdiff_t stride;
    int width, height, depth;
} Samples;

enum { SCALER_MARGIN = 64 };

/* One thread at a time may use a decoder or a scaler. */
typedef struct Plugin {
    int abi;
    /* avutil_configuration(). The address of its text tells one copy of FFmpeg from another. */
    const char *(*configuration)(void);
    /* Takes over FFmpeg's log, which is one for the whole process, and prints none of it. */
    void (*take_log)(void);

    /* Decodes as far as the first frame. FOVEA_AGAIN if the format is unknown. The decoder must be
     * closed even if this fails. */
    FoveaStatus (*open)(Decoder **decoder, const DecoderParams *params, FoveaError *error);
    /* Declared figures at first; measured ones once the end is reached. */
    void (*summarise)(const Decoder *decoder, VideoSummary *summary);
    /* Gives the next frame in display order, or FOVEA_END. */
    FoveaStatus (*decode)(Decoder *decoder, Decoded *frame, FoveaError *error);
    /* In place of `decode`: gives the next frame without a picture, if it is unwanted and need not
     * be decoded. The rest of its segment is then passed over too, so the caller must not change
     * its mind about `unwanted`. */
    bool (*pass_over)(Decoder *decoder, Unwanted unwanted, Decoded *frame);
    /* Moves to a key frame near `time`, usually before it. */
    bool (*seek)(Decoder *decoder, double time);
    void (*close)(Decoder **decoder);

    /* Decoding in lanes. One thread may cut, one accept, and one use each lane, all at once.
     * `decode` continues after the last frame that was accepted, once all that has stopped. */
    /* Why hardware cannot decode the input, or NULL. */
    const char *(*obstacle_to_hardware)(const Decoder *decoder);
    /* Makes segments start after the last frame that `decode` gave. False if there are none. */
    bool (*start_cutting)(Decoder *decoder, int longest);
    /* NULL at the end, at anything unusual, and at a GOP of more than `longest` frames. */
    Segment *(*cut)(Decoder *decoder, int longest, SegmentInfo *info);
    void (*free_segment)(Segment **segment);
    /* `hardware` may be NULL. Close the lane even if this fails, and before the decoder. */
    FoveaStatus (*open_lane)(const Decoder *decoder, const HardwareDevice *hardware, Lane **lane,
                             FoveaError *error);
    /* Gives a segment's next picture; a lane finishes one segment before it takes another. False
     * means that anything is amiss, and the lane can then only be closed. */
    bool (*decode_in_lane)(Lane *lane, const Segment *segment, FoveaPicture *picture);
    void (*close_lane)(Lane **lane);
    /* Gives the next frame without its picture, which a lane has decoded. */
    void (*accept)(Decoder *decoder, Segment *segment, Decoded *frame);

    /* `method` is a fovea_scaler_name(). `scaler` starts as NULL, and is kept for the next call. */
    FoveaStatus (*scale)(Scaler **scaler, const char *method, const Samples *from,
                         const Samples *to, FoveaError *error);
    /* From R, G and B to Y, Cb and Cr of the same size. `matrix` is BT.601's, 709's or 2020's. */
    FoveaStatus (*rgb_to_yuv)(Scaler **scaler, const Samples from[3], const Samples to[3],
                              int matrix, bool full_range, FoveaError *error);
    void (*close_scaler)(Scaler **scaler);
} Plugin;

/* The plug-in's one export. */
FOVEA_API extern const Plugin fovea_ffmpeg_plugin;

/* Loads the plug-in, for good. The message says why it is missing. */
FoveaStatus fv_plugin_load(const Plugin **plugin, FoveaError *error);

#endif
