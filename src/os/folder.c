/* What every system does alike with paths. */
#include "os/folder.h"

void fv_path_folder(const char *path, char folder[PATH_SIZE])
{
    const int length = (int)(fv_path_name(path) - path);
    snprintf(folder, PATH_SIZE, "%.*s%s", length, path, length ? "" : "./");
}
