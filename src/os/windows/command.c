/* Gives a command UTF-8 arguments, binary streams and a console that shows UTF-8. */
#include "os/command.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <wchar.h>

#include "os/windows/win32.h"

/* The C run-time's own parser of the command line, which no header declares.
 * NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***environment, int expand_wildcards,
                   int *start_info);

static UINT code_page_before;

void fv_restore_console(void)
{
    fflush(stdout);
    if (code_page_before)
        SetConsoleOutputCP(code_page_before);
}

static void *allocate(size_t size)
{
    void *block = calloc(1, size);
    if (!block) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return block;
}

/* No shell of Windows expands wildcards, so the program does. */
static void read_arguments(int *argc, char ***argv)
{
    wchar_t **words, **environment;
    int start_info = 0;
    if (__wgetmainargs(argc, &words, &environment, true, &start_info) != 0)
        return;
    *argv = (char **)allocate((*argc + 1) * sizeof(char *));
    for (int i = 0; i < *argc; i++) {
        const int size = MOST_BYTES_PER_UNIT * (int)wcslen(words[i]) + 1;
        (*argv)[i] = allocate(size);
        fv_to_utf8(words[i], (*argv)[i], size);
    }
}

void fv_start_command(int *argc, char ***argv)
{
    read_arguments(argc, argv);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);

    /* The code page belongs to the console, which outlives this process. */
    code_page_before = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(fv_restore_console);
}
