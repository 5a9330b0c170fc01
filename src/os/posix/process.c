#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ; // NOLINT(readability-redundant-declaration): only GNU declares it

enum { POLL_NANOSECONDS = 10 * 1000 * 1000, POLLS_TO_END = 50 };

/* The program leads a process group, so that a wrapper script's children can be ended with it. */
static int start(const char *const *words, const char *log, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

    const int failure =
        posix_spawnp(child, words[0], &files, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

int fv_run_program(const char *const *words, const char *log, int (*stop)(void), int *exit_status)
{
    pid_t child, ended;
    const int failure = start(words, log, &child);
    if (failure)
        return failure;
    int status, polls_since_stop = 0;
    while (!(ended = waitpid(child, &status, WNOHANG))) {
        if (stop() && polls_since_stop++ == 0)
            kill(-child, SIGTERM);
        if (polls_since_stop == POLLS_TO_END)
            kill(-child, SIGKILL);
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    if (ended < 0)
        return errno;
    if (polls_since_stop)
        kill(-child, SIGKILL);
    *exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    return 0;
}
