#include "os/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

bool fv_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

int fv_terminal_width(FILE *stream)
{
    struct winsize window;
    return ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

void fv_buffer_lines(FILE *stream)
{
    setvbuf(stream, NULL, _IOLBF, BUFSIZ);
}

void fv_terminal_lock(FILE *stream)
{
    flockfile(stream);
}

void fv_terminal_unlock(FILE *stream)
{
    funlockfile(stream);
}
