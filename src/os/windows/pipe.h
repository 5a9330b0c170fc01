/* Windows cannot wait for several pipes at once, nor read one without waiting. So each pipe gets a
 * thread, which copies what arrives into a ring. pipe.c serves os/file.h from those rings. */
#ifndef FV_OS_WINDOWS_PIPE_H
#define FV_OS_WINDOWS_PIPE_H

#include "os/windows/win32.h"

/* NULL if there is no memory or no thread. Otherwise the reader owns `handle`. */
PipeReader *fv_pipe_reader_start(HANDLE handle, const FileInfo *info);
FileInfo fv_pipe_reader_info(const PipeReader *reader);
/* Closes the handle and frees the reader, as soon as its thread wakes. */
void fv_pipe_reader_stop(PipeReader *reader);

#endif
