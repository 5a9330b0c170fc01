/* Writing a file so that a failure loses nothing: a regular file is replaced in one step, and
 * anything else, such as a pipe, is written in place. Functions give 0 or an errno value. */
#ifndef FV_OS_OUTPUT_H
#define FV_OS_OUTPUT_H

#include "os/file.h"

typedef struct OutputFile {
    int fd;                    /* POSIX */
    void *handle;              /* Windows */
    char target[PATH_SIZE];    /* the path, with links followed */
    char temporary[PATH_SIZE]; /* beside the target; "" when writing in place */
} OutputFile;

/* "-" is standard output. The file must be closed even if this fails. A trial leaves pipes and
 * devices unopened, because closing a pipe would tell its reader that it is over. */
int fv_output_open(OutputFile *file, const char *path, bool trial);
int fv_output_write(OutputFile *file, const char *data, size_t size);
/* Without `keep`, a regular file stays as it was. */
int fv_output_close(OutputFile *file, bool keep);

#endif
