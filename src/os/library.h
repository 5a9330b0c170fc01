/* Shared libraries that are loaded at run time. */
#ifndef FV_OS_LIBRARY_H
#define FV_OS_LIBRARY_H

#include <stdbool.h>

#include "os/file.h"

#ifdef _WIN32
#define PLUGIN_SUFFIX ".dll"
#define CUDA_DRIVER_LIBRARY "nvcuda.dll"
#else
#define PLUGIN_SUFFIX ".so"
#define CUDA_DRIVER_LIBRARY "libcuda.so.1"
#endif

/* NULL if it cannot be loaded. Its code stays mapped after fv_library_close(), because drivers and
 * decoders start threads of their own. */
void *fv_library_open(const char *name);
/* The same for a library that the process has loaded already, which `name` names without a folder.
 * NULL if it has not. */
void *fv_library_open_loaded(const char *name);
void fv_library_close(void *library);
/* NULL if the library lacks it. */
void *fv_library_symbol(void *library, const char *name);
/* Why this thread's last fv_library_open() or fv_library_symbol() failed. */
const char *fv_library_error(void);

/* Finds `name` in the program or a library that it was linked with, or returns NULL. On macOS, it
 * also looks in the libraries that have been loaded since. */
void *fv_process_symbol(const char *name);
/* Finds the folder of the program or library that holds this code. */
bool fv_find_own_folder(char folder[PATH_SIZE]);

#endif
