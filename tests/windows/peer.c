/* The other Windows programs that Fovea meets in these tests.
 *
 *   peer feed CHUNK PIPE FILE [PIPE FILE]   writes each file to a named pipe, CHUNK bytes in turn
 *   peer drain PIPE FILE                    saves what is written to a named pipe
 *   peer hold FILE                          keeps a file open, as Excel does, until its input ends
 *   peer encode INPUT OUTPUT WORDS ...      copies a file, and lists its arguments in WORDS
 *   peer hang FILE ...                      creates the file, and holds it for a minute
 *
 * The first three print a line when they are ready. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include <windows.h>

enum { MAX_PIPES = 2, MAX_CHUNK = 1 << 22 };

static char buffer[MAX_CHUNK];

static void check(bool succeeded, const char *action)
{
    if (!succeeded) {
        fprintf(stderr, "peer: cannot %s: error %lu\n", action, GetLastError());
        exit(1);
    }
}

static void say_ready(void)
{
    puts("ready");
    fflush(stdout);
}

static HANDLE open_file(const wchar_t *path, DWORD access, DWORD disposition)
{
    HANDLE file = CreateFileW(path, access, FILE_SHARE_READ, NULL, disposition, 0, NULL);
    check(file != INVALID_HANDLE_VALUE, "open a file");
    return file;
}

static HANDLE create_pipe(const wchar_t *name, DWORD direction)
{
    HANDLE pipe = CreateNamedPipeW(name, direction, PIPE_TYPE_BYTE, 1, 4096, 4096, 0, NULL);
    check(pipe != INVALID_HANDLE_VALUE, "create a pipe");
    return pipe;
}

static void await_client(HANDLE pipe)
{
    check(ConnectNamedPipe(pipe, NULL) || GetLastError() == ERROR_PIPE_CONNECTED ||
              GetLastError() == ERROR_NO_DATA,
          "connect");
}

/* False at the end. */
static bool copy_chunk(HANDLE from, HANDLE to, DWORD size)
{
    DWORD count;
    if (!ReadFile(from, buffer, size, &count, NULL) || !count)
        return false;
    check(WriteFile(to, buffer, count, &count, NULL), "write");
    return true;
}

static void feed(DWORD chunk, int count, wchar_t **names)
{
    check(count <= MAX_PIPES && chunk <= MAX_CHUNK, "feed so much");
    HANDLE pipes[MAX_PIPES], files[MAX_PIPES];
    for (int i = 0; i < count; i++, names += 2) {
        pipes[i] = create_pipe(names[0], PIPE_ACCESS_OUTBOUND);
        files[i] = open_file(names[1], GENERIC_READ, OPEN_EXISTING);
    }
    say_ready();
    for (int i = 0; i < count; i++)
        await_client(pipes[i]);
    for (bool more = true; more;) {
        more = false;
        for (int i = 0; i < count; i++)
            more |= copy_chunk(files[i], pipes[i], chunk);
    }
    for (int i = 0; i < count; i++)
        FlushFileBuffers(pipes[i]);
}

static void drain(const wchar_t *name, const wchar_t *path)
{
    HANDLE pipe = create_pipe(name, PIPE_ACCESS_INBOUND);
    HANDLE file = open_file(path, GENERIC_WRITE, CREATE_ALWAYS);
    say_ready();
    await_client(pipe);
    while (copy_chunk(pipe, file, MAX_CHUNK))
        continue;
}

/* In UTF-16, with a NUL after each. */
static void list_words(const wchar_t *path, int count, wchar_t **words)
{
    HANDLE file = open_file(path, GENERIC_WRITE, CREATE_ALWAYS);
    for (int i = 0; i < count; i++) {
        DWORD size = (DWORD)((wcslen(words[i]) + 1) * sizeof(wchar_t));
        check(WriteFile(file, words[i], size, &size, NULL), "write");
    }
}

int wmain(int argc, wchar_t **argv); // NOLINT(misc-use-internal-linkage)
int wmain(int argc, wchar_t **argv)
{
    check(argc > 2, "work without arguments");
    if (wcscmp(argv[1], L"feed") == 0) {
        feed(wcstoul(argv[2], NULL, 10), (argc - 3) / 2, argv + 3);
    } else if (wcscmp(argv[1], L"drain") == 0) {
        drain(argv[2], argv[3]);
    } else if (wcscmp(argv[1], L"hold") == 0) {
        open_file(argv[2], GENERIC_READ, OPEN_EXISTING);
        say_ready();
        getchar();
    } else if (wcscmp(argv[1], L"encode") == 0) {
        check(CopyFileW(argv[2], argv[3], FALSE), "copy");
        list_words(argv[4], argc - 2, argv + 2);
    } else {
        open_file(argv[2], GENERIC_WRITE, CREATE_ALWAYS);
        Sleep(60000);
    }
    return 0;
}
