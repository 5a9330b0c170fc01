/* Takes FFmpeg's log, which is one for the whole process, and gives each message to whoever
 * caused it. Nothing is printed. */
#include <stdatomic.h>

#include "input/ffmpeg/codec.h"

static atomic_bool taken;
static _Thread_local LogListener this_threads_listener;

static void dispatch(void *object, int level, const char *format, va_list args)
{
    level &= 0xFF; /* the rest is a colour */
    if (object && *(const AVClass **)object == avcodec_get_class())
        fv_codec_on_log(object, level, format, args); /* perhaps on a thread of FFmpeg's */
    else if (this_threads_listener.on_log)
        this_threads_listener.on_log(this_threads_listener.opaque, object, level, format, args);
}

void fv_take_log(void)
{
    if (!atomic_load(&taken))
        av_log_set_callback(dispatch);
    atomic_store(&taken, true);
}

bool fv_log_is_taken(void)
{
    return atomic_load(&taken);
}

void fv_listen_to_log(LogListener listener)
{
    this_threads_listener = listener;
}
