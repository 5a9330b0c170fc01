/* What the two files of `fovea search` share. */
#ifndef CLI_SEARCH_H
#define CLI_SEARCH_H

#include <fovea/search.h>

#include "parser.h"

/* The Syntax that lists this group must have a FoveaSearchParams as its opaque pointer. */
extern const FlagGroup search_flags;

#endif
