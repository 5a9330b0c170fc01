/* Runs another program, in a job object so that its children end with it. */
#include "os/process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "os/windows/win32.h"

enum { POLL_MILLISECONDS = 10, LONGEST_LINE = 32767 };

typedef struct CommandLine {
    char text[MOST_BYTES_PER_UNIT * LONGEST_LINE];
    size_t length;
    wchar_t wide[LONGEST_LINE];
} CommandLine;

/* What does not fit is counted but not stored. */
static void put(CommandLine *line, char c, size_t count)
{
    for (; count; count--, line->length++)
        if (line->length < sizeof(line->text))
            line->text[line->length] = c;
}

/* A program gets one line, and splits it by the rules of Microsoft's C run-time: a backslash is
 * special only in a run that ends at a quotation mark. */
static void put_word(CommandLine *line, const char *word)
{
    const bool quoted = !*word || strpbrk(word, " \t\n\v\"*?");
    put(line, '"', quoted);
    size_t backslashes = 0;
    for (; *word; word++) {
        if (*word == '"')
            put(line, '\\', backslashes + 1);
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        put(line, *word, 1);
    }
    if (quoted)
        put(line, '\\', backslashes);
    put(line, '"', quoted);
}

static int join_words(CommandLine *line, const char *const *words)
{
    for (; *words; words++) {
        put_word(line, *words);
        put(line, words[1] ? ' ' : '\0', 1);
    }
    if (line->length > sizeof(line->text) || fv_to_utf16(line->text, line->wide, LONGEST_LINE) != 0)
        return E2BIG;
    return 0;
}

/* Windows would hand a batch file to cmd.exe, which takes parts of file names for commands. */
static int find_program(const char *name, wchar_t path[PATH_SIZE])
{
    wchar_t wide[PATH_SIZE];
    const int failure = fv_to_utf16(name, wide, PATH_SIZE);
    if (failure)
        return failure;
    const DWORD length = SearchPathW(NULL, wide, L".exe", PATH_SIZE, path, NULL);
    if (!length || length >= PATH_SIZE)
        return ENOENT;
    const wchar_t *extension = wcsrchr(path, L'.');
    return extension && _wcsicmp(extension, L".exe") == 0 ? 0 : ENOEXEC;
}

static int open_inherited(const char *path, DWORD access, DWORD disposition, HANDLE *handle)
{
    const int failure = fv_open_handle(path, access, disposition, 0, handle);
    if (!failure)
        SetHandleInformation(*handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return failure;
}

/* The process is suspended, and in a group that Ctrl-C does not reach. */
static int create(const wchar_t *program, wchar_t *line, const char *log,
                  PROCESS_INFORMATION *child)
{
    STARTUPINFOW start = {sizeof(start), .dwFlags = STARTF_USESTDHANDLES};
    int failure = open_inherited("NUL", GENERIC_READ, OPEN_EXISTING, &start.hStdInput);
    if (failure)
        return failure;
    if (!(failure = open_inherited(log, GENERIC_WRITE, CREATE_ALWAYS, &start.hStdOutput))) {
        start.hStdError = start.hStdOutput;
        if (!CreateProcessW(program, line, NULL, NULL, TRUE,
                            CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP, NULL, NULL, &start, child))
            failure = fv_last_errno();
        CloseHandle(start.hStdOutput);
    }
    CloseHandle(start.hStdInput);
    return failure;
}

static int start(const char *const *words, const char *log, PROCESS_INFORMATION *child)
{
    wchar_t program[PATH_SIZE];
    CommandLine *line = calloc(1, sizeof(*line));
    int failure = line ? find_program(words[0], program) : ENOMEM;
    if (!failure && !(failure = join_words(line, words)))
        failure = create(program, line->wide, log, child);
    free(line);
    return failure;
}

/* An exit code has 32 bits. Those of crashes start with 0xC0, and FFmpeg's errors are negative. */
static int exit_status_of(DWORD code)
{
    if (code == STATUS_CONTROL_C_EXIT)
        return -SIGINT;
    if (code == STATUS_ACCESS_VIOLATION)
        return -SIGSEGV;
    if ((int)code >= 0)
        return (int)code;
    return code & 0xFF ? (int)(code & 0xFF) : 0xFF;
}

int fv_run_program(const char *const *words, const char *log, int (*stop)(void), int *exit_status)
{
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (!job)
        return fv_last_errno();
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof(limits));

    PROCESS_INFORMATION child = {0};
    const int failure = start(words, log, &child);
    if (!failure) {
        AssignProcessToJobObject(job, child.hProcess);
        ResumeThread(child.hThread);
        while (WaitForSingleObject(child.hProcess, POLL_MILLISECONDS) == WAIT_TIMEOUT)
            if (stop())
                TerminateJobObject(job, STATUS_CONTROL_C_EXIT);
        DWORD code = 1;
        GetExitCodeProcess(child.hProcess, &code);
        *exit_status = exit_status_of(code);
        CloseHandle(child.hThread);
        CloseHandle(child.hProcess);
    }
    CloseHandle(job);
    return failure;
}
