/* The ring of frames that the run holds of one input. */
#include "job/window.h"

static Frame **place(Window *window, int64_t number)
{
    return &window->ring[number % COUNT(window->ring)];
}

Frame *fv_window_at(Window *window, int offset)
{
    const int64_t number = window->head + offset;
    if (number < window->first || offset >= WINDOW_AHEAD)
        return NULL;
    while (window->end <= number && window->status == FOVEA_OK) {
        window->status = fv_feed_take(window->feed, place(window, window->end), &window->error);
        window->end += window->status == FOVEA_OK;
    }
    return number < window->end ? *place(window, number) : NULL;
}

void fv_window_advance(Window *window)
{
    if (++window->head - window->first > window->past)
        fv_frame_release(*place(window, window->first++));
}

FoveaStatus fv_window_ending(const Window *window, FoveaError *error)
{
    if (window->status < 0 && error)
        *error = window->error;
    return window->status;
}

void fv_window_close(Window *window)
{
    while (window->first < window->end)
        fv_frame_release(*place(window, window->first++));
    fv_feed_close(&window->feed);
}
