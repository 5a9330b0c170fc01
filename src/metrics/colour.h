/* What the metrics that measure light share: the options that override the pictures' tags. */
#ifndef FV_METRICS_COLOUR_H
#define FV_METRICS_COLOUR_H

#include "metrics/metric.h"
#include "ops/colour/colour.h"

/* Table entries, for an options struct with a member `ColourSpace colour`. They are separate
 * because a table is sorted by name. */
#define MATRIX_OPTION(Options)                                                                     \
    {CHOICE(Options, "matrix", colour.matrix, fv_matrix_names),                                    \
     .help = "Overrides the tag for the Y'CbCr matrix; rgb is for planes of R, G and B"}
#define PRIMARIES_OPTION(Options)                                                                  \
    {CHOICE(Options, "primaries", colour.primaries, fv_primaries_names),                           \
     .help = "Overrides the tag for the primaries"}
#define RANGE_OPTION(Options)                                                                      \
    {CHOICE(Options, "range", colour.range, fv_range_names),                                       \
     .help = "Overrides the tag for the range"}
#define SITING_OPTION(Options)                                                                     \
    {CHOICE(Options, "siting", colour.siting, fv_siting_names),                                    \
     .help = "Overrides the tag for the position of chroma samples"}
#define TRANSFER_OPTION(Options)                                                                   \
    {CHOICE(Options, "transfer", colour.transfer, fv_transfer_names),                              \
     .help = "Overrides the tag for the transfer curve"}

/* For `init`: makes the pass's colour recipe, and stores its description for the log. */
static inline FoveaStatus pass_colour_recipe(Pass *pass, const ColourSpace *options,
                                             const ColourRules *rules, ColourRecipe *recipe,
                                             FoveaError *error)
{
    return fv_colour_recipe(recipe, &pass->colour_used, options, pass->colour, rules, error);
}

#endif
