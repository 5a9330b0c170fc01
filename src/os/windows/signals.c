/* Turns the console's events into the signals that a POSIX system would send. */
#include "os/signals.h"

#include <signal.h>

#include "os/windows/win32.h"

static void (*stop_handler)(int number);

/* Windows calls this on a new thread. */
static BOOL WINAPI on_event(DWORD event)
{
    if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) {
        stop_handler(SIGINT);
        return TRUE;
    }
    /* The window is closing. The process ends when this returns, or else after five seconds. */
    stop_handler(SIGTERM);
    Sleep(INFINITE);
    return TRUE;
}

void fv_catch_stop_signals(void (*handler)(int number))
{
    const bool is_first = !stop_handler;
    stop_handler = handler;
    if (is_first)
        SetConsoleCtrlHandler(on_event, TRUE);
}

/* This exit status makes cmd.exe offer to end a batch file. */
void fv_die_by_signal(int number)
{
    (void)number;
    fv_restore_console();
    TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}
