/* Prints the registry of metrics as JSON, for the tests and the generated docs. */
#include <jansson.h>

#include "fovea/catalog.h"
#include "metrics/pass.h"

static json_t *describe(const Metric *metric)
{
    json_t *samples = json_array(), *options = json_array(), *outputs = json_array();
    for (const char *const *sample = metric->test_options; *sample; sample++)
        json_array_append_new(samples, json_string(*sample));

    FoveaOptionInfo option = {sizeof(option)};
    for (int i = 0; fovea_option_info(metric->name, i, &option) == FOVEA_OK; i++)
        json_array_append_new(options, json_pack("{ss ss ss ss? ss}", "name", option.name, "range",
                                                 option.values, "default", option.default_value,
                                                 "suffix", option.suffix, "help", option.help));
    for (const Output *o = metric->outputs; o->name; o++)
        json_array_append_new(outputs, json_pack("{ss ss? ss? ss}", "name", o->name, "long_name",
                                                 o->long_name, "needs", o->needs, "help", o->help));

    return json_pack("{ss? ss ss? si si si si so so so}", "short_name", metric->short_name, "help",
                     metric->help, "module", metric->module, "min_side", metric->min_side,
                     "device_min_side", fv_device_min_side(metric), "width", metric->test_width,
                     "height", metric->test_height, "samples", samples, "options", options,
                     "outputs", outputs);
}

int main(void)
{
    json_t *registry = json_object();
    int failed = 0;
    for (const Metric *const *metric = fv_metrics; *metric; metric++)
        failed |= json_object_set_new(registry, (*metric)->name, describe(*metric));
    failed |= json_dumpf(registry, stdout, JSON_INDENT(1));
    json_decref(registry);
    return failed != 0;
}
