/* Builds and runs a filter graph. libavfilter is loaded only now, since it would add half to the
 * time that the other libraries take to load. */
#include "input/ffmpeg/filter.h"

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/avstring.h>
#include <string.h>

#include "os/library.h"
#include "util/advice.h"

/* What FFmpeg was given as --build-suffix. */
#ifndef FFMPEG_BUILD_SUFFIX
#define FFMPEG_BUILD_SUFFIX ""
#endif

#define LIBRARY_VERSION AV_STRINGIFY(LIBAVFILTER_VERSION_MAJOR)
#if defined(_WIN32)
#define LIBRARY_NAME "avfilter-" LIBRARY_VERSION ".dll"
#elif defined(__APPLE__)
#define LIBRARY_NAME AVFILTER_FOLDER "/libavfilter." LIBRARY_VERSION ".dylib"
#else
#define LIBRARY_NAME "libavfilter" FFMPEG_BUILD_SUFFIX ".so." LIBRARY_VERSION
#endif

#define FUNCTIONS(X)                                                                               \
    X(av_buffersink_get_frame)                                                                     \
    X(av_buffersink_get_frame_rate)                                                                \
    X(av_buffersink_get_time_base)                                                                 \
    X(av_buffersrc_add_frame)                                                                      \
    X(av_buffersrc_close)                                                                          \
    X(avfilter_graph_alloc)                                                                        \
    X(avfilter_graph_config)                                                                       \
    X(avfilter_graph_free)                                                                         \
    X(avfilter_graph_get_filter)                                                                   \
    X(avfilter_graph_parse_ptr)

struct Filter {
#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    FUNCTIONS(DECLARE)
    FilterParams params;
    AVFilterGraph *graph; /* NULL until there is a frame */
    AVFilterContext *source, *sink;
    int width, height, pixel_format; /* that the graph was built for */
    int64_t end;                     /* the stamp at which the last frame ends */
    AVFrame *waiting; /* of another format, for a new graph when this one has been drained */
    bool ended;
    char first_error[200]; /* that FFmpeg has logged */
};

static void on_log(void *opaque, void *object, int level, const char *format, va_list args)
{
    (void)object;
    Filter *filter = opaque;
    if (level > AV_LOG_ERROR || *filter->first_error)
        return;
    fv_vformat(filter->first_error, sizeof(filter->first_error), format, args);
    filter->first_error[strcspn(filter->first_error, "\n")] = '\0';
}

static FoveaStatus failure(const Filter *filter, FoveaStatus status, int code, FoveaError *error)
{
    if (code == AVERROR(ENOMEM))
        return fv_no_memory(error);
    const char *advice = "";
    if (code == AVERROR_FILTER_NOT_FOUND)
        advice = ADVICE_ON_FORMATS;
    return fv_fail(error, status, "the filter \"%.120s\" fails: %s%s", filter->params.chain,
                   *filter->first_error ? filter->first_error : av_err2str(code), advice);
}

FoveaStatus fv_filter_open(Filter **result, const FilterParams *params, FoveaError *error)
{
    Filter *filter = *result = calloc(1, sizeof(*filter));
    if (!filter || !(filter->waiting = av_frame_alloc()))
        return fv_no_memory(error);
    filter->params = *params;
    void *library = fv_library_open(LIBRARY_NAME);
    bool found = library;
#define FIND(name) found = found && (*(void **)&filter->name = fv_library_symbol(library, #name));
    FUNCTIONS(FIND)
    if (!found)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "filters need FFmpeg's libavfilter: %s",
                       fv_library_error());
    return FOVEA_OK;
}

/* For av_free(); NULL if memory runs out. */
static char *describe_graph(const FilterParams *params, const AVFrame *frame)
{
    char colour[64] = "";
#if LIBAVFILTER_VERSION_MAJOR >= 10
    fv_format(colour, sizeof(colour), ":colorspace=%d:range=%d", frame->colorspace,
              frame->color_range);
#endif
    const Orientation turn = params->orientation;
    return av_asprintf(
        "sws_flags=bicubic+accurate_rnd+bitexact;"
        "buffer@source=video_size=%dx%d:pix_fmt=%d:time_base=%d/%d:frame_rate=%d/%d:sar=%d/%d%s,"
        "%s%s%snull[in];%s%s,buffersink@sink",
        frame->width, frame->height, frame->format, params->time_base.num, params->time_base.den,
        params->frame_rate.num, FFMAX(params->frame_rate.den, 1), frame->sample_aspect_ratio.num,
        FFMAX(frame->sample_aspect_ratio.den, 1), colour,
        turn.transpose ? "transpose=cclock_flip," : "", turn.flip_x ? "hflip," : "",
        turn.flip_y ? "vflip," : "", av_strstart(params->chain, "[in]", NULL) ? "" : "[in]",
        params->chain);
}

static FoveaStatus build_graph(Filter *filter, const AVFrame *frame, FoveaError *error)
{
    filter->avfilter_graph_free(&filter->graph);
    if (!(filter->graph = filter->avfilter_graph_alloc()))
        return fv_no_memory(error);
    filter->graph->thread_type = 0;
    filter->graph->nb_threads = 1;
    filter->width = frame->width;
    filter->height = frame->height;
    filter->pixel_format = frame->format;
    char *text = describe_graph(&filter->params, frame);
    if (!text)
        return fv_no_memory(error);
    fv_listen_to_log((LogListener){on_log, filter});
    int code = filter->avfilter_graph_parse_ptr(filter->graph, text, NULL, NULL, NULL);
    if (code >= 0)
        code = filter->avfilter_graph_config(filter->graph, NULL);
    fv_listen_to_log((LogListener){0});
    av_free(text);
    if (code < 0)
        return failure(filter, FOVEA_ERR_ARGUMENT, code, error);
    filter->source = filter->avfilter_graph_get_filter(filter->graph, "buffer@source");
    filter->sink = filter->avfilter_graph_get_filter(filter->graph, "buffersink@sink");
    if (!filter->source || !filter->sink)
        return failure(filter, FOVEA_ERR_ARGUMENT, AVERROR(EINVAL), error);
    return FOVEA_OK;
}

static FoveaStatus add_frame(Filter *filter, AVFrame *frame, FoveaError *error)
{
    const FoveaRatio rate = filter->params.frame_rate;
    filter->end = frame->pts;
    if (rate.num)
        filter->end += av_rescale_q(1, (AVRational){rate.den, rate.num}, filter->params.time_base);
    const int code = filter->av_buffersrc_add_frame(filter->source, frame);
    filter->ended |= code == AVERROR_EOF; /* the chain wants no more */
    return code < 0 && code != AVERROR_EOF ? failure(filter, FOVEA_ERR_DATA, code, error)
                                           : FOVEA_OK;
}

FoveaStatus fv_filter_send(Filter *filter, AVFrame *frame, FoveaError *error)
{
    assert(frame || filter->graph);
    if (!filter->graph)
        TRY(build_graph(filter, frame, error));
    if (frame && frame->width == filter->width && frame->height == filter->height &&
        frame->format == filter->pixel_format)
        return add_frame(filter, frame, error);
    if (frame)
        av_frame_move_ref(filter->waiting, frame);
    filter->ended = !frame;
    const int code = filter->av_buffersrc_close(filter->source, filter->end, 0);
    return code < 0 ? failure(filter, FOVEA_ERR_DATA, code, error) : FOVEA_OK;
}

FoveaStatus fv_filter_receive(Filter *filter, AVFrame *frame, FoveaError *error)
{
    if (!filter->graph)
        return FOVEA_AGAIN;
    int code = filter->av_buffersink_get_frame(filter->sink, frame);
    if (code == AVERROR_EOF && filter->waiting->buf[0]) {
        TRY(build_graph(filter, filter->waiting, error));
        TRY(add_frame(filter, filter->waiting, error));
        code = filter->av_buffersink_get_frame(filter->sink, frame);
    }
    if (code == AVERROR_EOF || (code == AVERROR(EAGAIN) && filter->ended))
        return FOVEA_END;
    if (code == AVERROR(EAGAIN))
        return FOVEA_AGAIN;
    return code < 0 ? failure(filter, FOVEA_ERR_DATA, code, error) : FOVEA_OK;
}

void fv_filter_timing(const Filter *filter, AVRational *time_base, FoveaRatio *frame_rate)
{
    const AVRational rate = filter->av_buffersink_get_frame_rate(filter->sink);
    *time_base = filter->av_buffersink_get_time_base(filter->sink);
    *frame_rate = rate.num > 0 && rate.den > 0 ? (FoveaRatio){rate.num, rate.den} : (FoveaRatio){0};
}

void fv_filter_close(Filter **pointer)
{
    Filter *filter = *pointer;
    if (!filter)
        return;
    if (filter->graph)
        filter->avfilter_graph_free(&filter->graph);
    av_frame_free(&filter->waiting);
    free(filter);
    *pointer = NULL;
}
