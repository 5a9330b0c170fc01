/* How a command meets signals. The library itself catches none. */
#ifndef FV_OS_SIGNALS_H
#define FV_OS_SIGNALS_H

/* Calls `handler` when the process is asked to end: by Ctrl-C, by kill, or because its terminal
 * closed. A request that the parent chose to ignore, as nohup does, stays ignored. The handler may
 * interrupt any code, or run beside it on another thread, so it can do little more than set flags.
 */
void fv_catch_stop_signals(void (*handler)(int number));
/* Ends the process as the signal would have, had it not been caught. */
void fv_die_by_signal(int number);

#endif
