/* Folders, and where paths lead. A function that returns an int gives 0 or an errno value. */
#ifndef FV_OS_FOLDER_H
#define FV_OS_FOLDER_H

#include "os/file.h"

/* Whether it starts at a root or a drive, so that it cannot be joined to a folder. */
bool fv_path_is_absolute(const char *path);
/* What follows the path's last separator. */
const char *fv_path_name(const char *path);
/* What precedes it, with the separator; "./" if there is none. */
void fv_path_folder(const char *path, char folder[PATH_SIZE]);

/* Gives `visit` each name in the folder, in no order. */
int fv_list_folder(const char *path, void (*visit)(void *opaque, const char *name), void *opaque);
/* Finds what `name` leads to from `folder`, through any links: EXDEV if it is not under that. */
int fv_resolve_within(const char *folder, const char *name, char path[PATH_SIZE]);

/* Names Fovea's folder among the user's caches, without creating it. ENOENT if there is no place
 * for one. */
int fv_cache_folder(char path[PATH_SIZE]);

#endif
