/* Stands between the library and the C library's allocators and threads, by the linker's --wrap. */
#ifndef FV_TESTS_FAULTS_INJECT_H
#define FV_TESTS_FAULTS_INJECT_H

#include <stdbool.h>
#include <stddef.h>

/* Makes the nth request from now fail, counting from 1; with `lasting`, all later ones too. */
void fail_request(long n, bool lasting);
/* Ends that, and tells whether a request failed. */
bool stop_failing(void);

/* The bytes asked for so far, whether or not they have been freed. */
size_t requested_bytes(void);

#endif
