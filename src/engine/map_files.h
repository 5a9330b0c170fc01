/* Maps as libvmaf stores CAMBI's: a file for each, of 16-bit planes without headers. */
#ifndef FV_ENGINE_MAP_FILES_H
#define FV_ENGINE_MAP_FILES_H

#include "metrics/metric.h"

FoveaStatus fv_create_map_folder(const char *folder, FoveaError *error);
/* A context's first frame starts the map's file anew. Each frame goes to its own place in it. */
FoveaStatus fv_write_map_file(const char *folder, const Map *map, int64_t frame, bool is_first,
                              FoveaError *error);

#endif
