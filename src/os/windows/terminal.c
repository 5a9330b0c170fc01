/* The console behind a standard stream. */
#include "os/terminal.h"

#include "os/windows/win32.h"

/* Only a console that understands escape sequences counts. isatty() would count NUL too. */
bool fv_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode(fv_stdio_handle(stream), &mode) &&
           SetConsoleMode(fv_stdio_handle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

int fv_terminal_width(FILE *stream)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(fv_stdio_handle(stream), &screen))
        return 0;
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

/* Windows has no line buffering, and would hold the lines until the buffer is full. */
void fv_buffer_lines(FILE *stream)
{
    setvbuf(stream, NULL, _IONBF, 0);
}

void fv_terminal_lock(FILE *stream)
{
    _lock_file(stream);
}

void fv_terminal_unlock(FILE *stream)
{
    _unlock_file(stream);
}
