/* Prints errors, warnings and the progress bar on standard error, from any thread. */
#include "console.h"

#include "os/terminal.h"

enum { BAR_WIDTH = 24 };
static const double redraw_seconds = 0.1;

void print_text(FILE *out, const char *text)
{
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == 0x7F ? '?' : *text, out);
}

void print_error(const char *message)
{
    fputs("fovea: ", stderr);
    print_text(stderr, message);
    fputc('\n', stderr);
}

void console_clear_progress(Console *console)
{
    fv_terminal_lock(stderr);
    if (console->bar_visible)
        fputs("\r\033[K", stderr);
    console->bar_visible = false;
    fflush(stderr);
    fv_terminal_unlock(stderr);
}

/* Whether a warning has not been shown yet. From now on it counts as shown. */
static bool is_new(Console *console, const char *message)
{
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
    for (; *message; message++)
        hash = (hash ^ (unsigned char)*message) * 0x100000001B3;
    for (int i = 0; i < console->shown_count; i++)
        if (console->shown[i] == hash)
            return false;
    if (console->shown_count < COUNT(console->shown))
        console->shown[console->shown_count++] = hash;
    return true;
}

void console_warning(void *opaque, const FoveaWarning *warning)
{
    Console *console = opaque;
    fv_terminal_lock(stderr);
    if (is_new(console, warning->message)) {
        console_clear_progress(console);
        fputs("fovea: warning: ", stderr);
        print_text(stderr, warning->message);
        fputs(" [", stderr);
        print_text(stderr, warning->code);
        fputs("]\n", stderr);
    }
    fv_terminal_unlock(stderr);
}

void console_trace(void *opaque, const FoveaWarning *trace)
{
    const Tracer *tracer = opaque;
    FoveaError line;
    fail(&line, "%s: %s: %s", trace->code, tracer->encode, trace->message);
    fv_terminal_lock(stderr);
    console_clear_progress(tracer->console);
    print_error(line.message);
    fv_terminal_unlock(stderr);
}

static void describe_progress(char *line, size_t size, const FoveaProgress *progress)
{
    const long long done = progress->frames, total = progress->expected_frames;
    const double fps = progress->seconds > 0 ? (double)done / progress->seconds : 0;
    if (done > total || fps == 0) {
        snprintf(line, size, "%lld frames  %.1f fps", done, fps);
        return;
    }
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH / total ? '#' : '-';
    const long long left = (long long)((double)(total - done) / fps);
    snprintf(line, size, "[%s] %lld/%lld  %.1f fps  %lld:%02lld:%02lld left", bar, done, total, fps,
             left / 3600, left / 60 % 60, left % 60);
}

bool console_progress(void *opaque, const FoveaProgress *progress)
{
    Console *console = opaque;
    if (!console->show_progress ||
        (progress->frames > 1 && progress->seconds < console->drawn_at + redraw_seconds))
        return true;
    console->drawn_at = progress->seconds;
    char line[160];
    describe_progress(line, sizeof(line), progress);
    /* A line that wraps cannot be redrawn in place. */
    const int width = fv_terminal_width(stderr);

    fv_terminal_lock(stderr);
    fprintf(stderr, "\r%.*s\033[K", width ? width - 1 : 79, line);
    console->bar_visible = true;
    fflush(stderr);
    fv_terminal_unlock(stderr);
    return true;
}
