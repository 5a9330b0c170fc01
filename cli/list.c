/* --list: prints the models, metrics, options, maps and devices that this build offers. */
#include <string.h>

#include "console.h"

static void list_models(void)
{
    puts("Models (-m version=NAME):");
    const char *name, *source;
    for (int i = 0; (name = fovea_model_version(i, &source)); i++)
        printf("  %-30s %s\n", name, source ? source : "not in this build; see FOVEA_MODEL_PATH");
}

static void list_metrics(void)
{
    puts("Metrics (--feature NAME):");
    FoveaMetricInfo metric = {.struct_size = sizeof(metric)};
    for (int i = 0; fovea_metric_info(i, &metric) == FOVEA_OK; i++)
        printf("  %-16s %s\n", metric.name, metric.help);
}

static void list_maps(void)
{
    puts("Maps (--map NAME):");
    FoveaMapInfo map = FOVEA_MAP_INFO_INIT;
    for (int i = 0; fovea_map_info(i, &map) == FOVEA_OK; i++)
        printf("  %-16s %s\n", map.name, map.help);
}

static void describe_metric(const FoveaMetricInfo *metric)
{
    printf("%s: %s\n  Smallest picture: %dx%d", metric->name, metric->help, metric->min_side,
           metric->min_side);
    if (metric->device_min_side)
        printf("; on a GPU, %dx%d", metric->device_min_side, metric->device_min_side);
    putchar('\n');

    FoveaOptionInfo option = {.struct_size = sizeof(option)};
    for (int i = 0; fovea_option_info(metric->name, i, &option) == FOVEA_OK; i++)
        printf("%s    %s (%s%s%s; default %s)\n        %s\n", i ? "" : "  Options:\n", option.name,
               option.type, *option.values ? ", " : "", option.values,
               *option.default_value ? option.default_value : "none", option.help);

    FoveaOutputInfo output = {.struct_size = sizeof(output)};
    for (int i = 0; fovea_output_info(metric->name, i, &output) == FOVEA_OK; i++) {
        printf("%s    %-24s %s", i ? "" : "  Outputs:\n", output.name,
               output.help ? output.help : "");
        if (output.needs)
            printf(" (needs %s)", output.needs);
        putchar('\n');
    }
}

/* Describes the metric `name`, or all if it is NULL, and returns how many that were. */
static int describe_metrics(const char *name)
{
    int count = 0;
    FoveaMetricInfo metric = {.struct_size = sizeof(metric)};
    for (int i = 0; fovea_metric_info(i, &metric) == FOVEA_OK; i++) {
        if (name && strcmp(name, metric.name) != 0 &&
            !(metric.short_name && strcmp(name, metric.short_name) == 0))
            continue;
        if (count++)
            putchar('\n');
        describe_metric(&metric);
    }
    return count;
}

static void list_options(void)
{
    describe_metrics(NULL);
}

static void list_devices(void)
{
    puts("Devices (--backend NAME --device N):\n"
         "  cpu      0  this processor, with its best instruction set\n"
         "  scalar   0  this processor, in plain C");
    FoveaDeviceInfo device = {.struct_size = sizeof(device)};
    for (int i = 0; fovea_device_info(i, &device) == FOVEA_OK; i++)
        printf("  %-8s %d  %s\n", device.backend, device.index, device.name);
}

static const struct {
    const char *name;
    void (*print)(void);
} topics[] = {
    {"models", list_models}, {"metrics", list_metrics}, {"options", list_options},
    {"maps", list_maps},     {"devices", list_devices},
};

bool print_list(const char *topic, FoveaError *error)
{
    int count = 0;
    for (int i = 0; i < COUNT(topics); i++) {
        if (topic && strcmp(topic, topics[i].name) != 0)
            continue;
        if (count++)
            putchar('\n');
        topics[i].print();
    }
    return count || describe_metrics(topic) ||
           fail(error, "--list takes models, metrics, options, maps, devices or a metric, not '%s'",
                topic);
}
