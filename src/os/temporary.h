/* Folders for files that must not outlive their use. Functions give 0 or an errno value. */
#ifndef FV_OS_TEMPORARY_H
#define FV_OS_TEMPORARY_H

#include "os/file.h"

/* Where the user wants temporary files. */
const char *fv_temporary_root(void);
/* Makes a private folder with a new name in `parent`. `path` is absolute, or "" on failure. */
int fv_make_temporary_folder(const char *parent, char path[PATH_SIZE]);
/* Removes the file, if it can. */
void fv_remove_file(const char *path);
/* Removes the folder and all that it holds, without following links. */
void fv_remove_folder(const char *path);
/* Replaces `to` in one step. Both must be on one volume. */
int fv_move_file(const char *from, const char *to);

#endif
