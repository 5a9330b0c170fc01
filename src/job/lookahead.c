/* A ring of times and thumbnails, filled from an input's window or by a second reader. */
#include "job/lookahead.h"

#include <assert.h>
#include <string.h>

#include "job/job.h"

enum {
    CAPACITY = PAST_COLUMNS + 1 + MAX_AHEAD,
    SEEK_FRAMES = 250, /* decoding fewer frames than this is as quick as seeking */
};

typedef struct Entry {
    Stamp stamp;
    Thumb thumb;
} Entry;

struct Lookahead {
    LookaheadParams params;
    int64_t first, end;       /* the positions of the entries */
    Entry *entries[CAPACITY]; /* a ring */

    Reader reader; /* the second one; zeroed while it is closed */
    Conformer conformer;
    int64_t passed; /* frames that it has passed by seeking, and so has not counted */
    bool cannot_seek;
    int64_t last_readable; /* the position after which the second reader got no frame */
};

Lookahead *fv_lookahead_create(const LookaheadParams *params)
{
    Lookahead *lookahead = calloc(1, sizeof(*lookahead));
    if (lookahead) {
        lookahead->params = *params;
        lookahead->last_readable = INT64_MAX;
    }
    return lookahead;
}

static void close_reader(Lookahead *lookahead)
{
    fv_conformer_close(&lookahead->conformer);
    lookahead->conformer = (Conformer){0};
    fv_reader_close(&lookahead->reader);
    lookahead->passed = 0;
}

static void forget_before(Lookahead *lookahead, int64_t position)
{
    for (; lookahead->first < position; lookahead->first++)
        free(lookahead->entries[lookahead->first % CAPACITY]);
}

void fv_lookahead_free(Lookahead **lookahead)
{
    if (!*lookahead)
        return;
    forget_before(*lookahead, (*lookahead)->end);
    close_reader(*lookahead);
    free(*lookahead);
    *lookahead = NULL;
}

void fv_lookahead_widen(Lookahead *lookahead, int window)
{
    if (window > lookahead->params.window)
        lookahead->params.window = window;
}

static FoveaStatus open_reader(Lookahead *lookahead)
{
    const LookaheadParams *params = &lookahead->params;
    close_reader(lookahead);
    lookahead->conformer = (Conformer){&lookahead->reader, params->recipe, 1, params->input->steps};
    return fv_reopen(&params->input->reader, &lookahead->reader, 1, params->stop, NULL);
}

static FoveaStatus load_entry(Lookahead *lookahead, FrameLocation *location, Entry *entry)
{
    Frame *frame;
    TRY(fv_load_frame(&lookahead->conformer, location, &frame, NULL));
    entry->stamp = frame->stamp;
    entry->stamp.index += lookahead->passed;
    const FoveaStatus status = fv_make_thumbnails(&lookahead->conformer, frame, false, NULL);
    entry->thumb = frame->forms->thumb;
    fv_frame_release(frame);
    return status;
}

/* Puts the second reader just after the frame of `last`. A seek is believed only if it finds that
 * very picture; otherwise the frames are counted from the start. */
static FoveaStatus catch_up(Lookahead *lookahead, const Entry *last)
{
    Reader *reader = &lookahead->reader;
    if (!reader->kind)
        TRY(open_reader(lookahead));
    if (reader->times_are_stored && !lookahead->cannot_seek &&
        last->stamp.index - lookahead->passed - reader->located > SEEK_FRAMES) {
        FrameLocation location;
        Entry found;
        reader->first = 0;
        if (fv_seek_frame(reader, last->stamp.time, true, &location) &&
            load_entry(lookahead, &location, &found) == FOVEA_OK &&
            found.stamp.time == last->stamp.time &&
            memcmp(found.thumb.cells, last->thumb.cells, sizeof(found.thumb.cells)) == 0) {
            lookahead->passed = last->stamp.index + 1 - reader->located;
        } else {
            lookahead->cannot_seek = true;
            TRY(open_reader(lookahead));
        }
    }
    reader->first = last->stamp.index + 1 - lookahead->passed;
    return FOVEA_OK;
}

static FoveaStatus read_again(Lookahead *lookahead, Entry *entry)
{
    if (lookahead->end > lookahead->last_readable)
        return FOVEA_END;
    FrameLocation location;
    FoveaStatus status = catch_up(lookahead, lookahead->entries[(lookahead->end - 1) % CAPACITY]);
    if (status == FOVEA_OK)
        status = fv_reader_locate(&lookahead->reader, &location, NULL);
    if (status == FOVEA_OK)
        status = load_entry(lookahead, &location, entry);
    if (status == FOVEA_OK || status == FOVEA_ERR_MEMORY)
        return status;
    lookahead->last_readable = lookahead->end - 1;
    close_reader(lookahead);
    return FOVEA_END;
}

static FoveaStatus read_entry(Lookahead *lookahead, Entry *entry)
{
    const LookaheadParams *params = &lookahead->params;
    Window *window = &params->input->window;
    const int64_t offset = lookahead->end - window->head;
    assert(offset >= 0);
    if (offset >= params->window)
        return params->thumbs && can_reread(&params->input->reader) ? read_again(lookahead, entry)
                                                                    : FOVEA_AGAIN;
    const Frame *frame = fv_window_at(window, (int)offset);
    if (!frame)
        return FOVEA_END;
    entry->stamp = frame->stamp;
    if (params->thumbs)
        entry->thumb = frame->forms[params->form].thumb;
    return FOVEA_OK;
}

static FoveaStatus get_info(void *opaque, int64_t position, FrameInfo *info)
{
    Lookahead *lookahead = opaque;
    assert(position >= lookahead->first && position < lookahead->first + CAPACITY);
    while (lookahead->end <= position) {
        Entry *entry = malloc(sizeof(Entry));
        const FoveaStatus status = entry ? read_entry(lookahead, entry) : FOVEA_ERR_MEMORY;
        if (status != FOVEA_OK) {
            free(entry);
            return status;
        }
        lookahead->entries[lookahead->end++ % CAPACITY] = entry;
    }
    const Entry *entry = lookahead->entries[position % CAPACITY];
    *info = (FrameInfo){entry->stamp.time, lookahead->params.thumbs ? &entry->thumb : NULL};
    return FOVEA_OK;
}

/* The pairer also counts the frames of a run-up, which the window never had. */
static FoveaStatus get_info_for_pairer(void *opaque, int64_t position, FrameInfo *info)
{
    const Reader *reader = &((Lookahead *)opaque)->params.input->reader;
    return get_info(opaque, position - (reader->first - reader->info.skip), info);
}

FrameSource fv_lookahead_source(Lookahead *lookahead)
{
    return (FrameSource){get_info_for_pairer, lookahead};
}

bool fv_lookahead_advance(Lookahead *lookahead)
{
    const int64_t head = lookahead->params.input->window.head;
    FrameInfo info;
    if (get_info(lookahead, head, &info) < 0)
        return false;
    forget_before(lookahead, head + 1 - PAST_COLUMNS);
    /* A decoder takes much memory. Near the start of a file, opening it again later is cheap. */
    if (lookahead->reader.kind && lookahead->reader.located < 2 * SEEK_FRAMES)
        close_reader(lookahead);
    return true;
}
