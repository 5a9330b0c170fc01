/* The terminal behind a standard stream. */
#ifndef FV_OS_TERMINAL_H
#define FV_OS_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

bool fv_is_terminal(FILE *stream);
/* In characters; 0 if it is unknown. */
int fv_terminal_width(FILE *stream);

/* Makes each line go out by its end at the latest, and if possible in one piece. */
void fv_buffer_lines(FILE *stream);

/* Keeps other threads from writing to the stream in between. Locks nest. */
void fv_terminal_lock(FILE *stream);
void fv_terminal_unlock(FILE *stream);

#endif
