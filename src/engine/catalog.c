/* Lists the metrics, their options and outputs, and the devices, for the public API. */
#include "fovea/catalog.h"

#include "device/device.h"
#include "metrics/pass.h"

static FoveaStatus hand_over(void *to, const void *from)
{
    return to && fv_copy_struct(to, from, 0) ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
}

static FoveaReach default_reach(const Metric *metric)
{
    FoveaReach reach = {0};
    void *defaults = metric->reach ? fv_options_create(metric) : NULL;
    if (defaults)
        reach = metric->reach(defaults, (FoveaRatio){0});
    fv_options_destroy(metric, defaults);
    return reach;
}

FoveaStatus fovea_metric_info(int index, FoveaMetricInfo *info)
{
    for (int i = 0; fv_metrics[i]; i++) {
        const Metric *m = fv_metrics[i];
        if (i == index)
            return hand_over(info, &(FoveaMetricInfo){sizeof(*info), m->name, m->short_name,
                                                      m->help, m->min_side, fv_device_min_side(m),
                                                      default_reach(m)});
    }
    return FOVEA_END;
}

static FoveaStatus describe_option(const Metric *metric, const Option *option,
                                   FoveaOptionInfo *info)
{
    static const char *const types[] = {"bool", "int", "double", "choice", "text"};
    FoveaOptionInfo found = {sizeof(found), option->name, option->suffix, types[option->type],
                             option->help};
    void *defaults = fv_options_create(metric);
    if (!defaults)
        return FOVEA_ERR_MEMORY;
    fv_option_print(option, defaults, found.default_value, sizeof(found.default_value));
    fv_option_print_range(option, found.range, sizeof(found.range));
    fv_option_print_range(option, found.values, sizeof(found.values));
    fv_options_destroy(metric, defaults);
    return hand_over(info, &found);
}

FoveaStatus fovea_option_info(const char *name, int index, FoveaOptionInfo *info)
{
    const Metric *metric = name ? fv_metric_find(name) : NULL;
    if (!metric)
        return FOVEA_ERR_NOT_FOUND;
    for (int i = 0; metric->options && metric->options[i].name; i++)
        if (i == index)
            return describe_option(metric, &metric->options[i], info);
    return FOVEA_END;
}

FoveaStatus fovea_output_info(const char *name, int index, FoveaOutputInfo *info)
{
    static const int directions[] = {
        [HIGHER_IS_BETTER] = 1, [LOWER_IS_BETTER] = -1, [UNRANKED] = 0};
    const Metric *metric = name ? fv_metric_find(name) : NULL;
    if (!metric)
        return FOVEA_ERR_NOT_FOUND;
    for (int i = 0; metric->outputs[i].name; i++) {
        const Output *o = &metric->outputs[i];
        if (i == index)
            return hand_over(info,
                             &(FoveaOutputInfo){sizeof(*info), o->name, o->long_name, o->needs,
                                                o->help, o->aggregate, directions[o->rank]});
    }
    return FOVEA_END;
}

FoveaStatus fovea_backend_info(int index, FoveaBackendInfo *info)
{
    const FoveaBackendInfo *found = fv_known_backend(index);
    return found ? hand_over(info, found) : FOVEA_END;
}

FoveaStatus fovea_device_info(int index, FoveaDeviceInfo *info)
{
    const char *backend;
    for (int i = 0; (backend = fv_backend_name(i)); i++) {
        FoveaDeviceInfo found = {sizeof(found)};
        for (int device = 0; fv_backend_device(backend, device, &found) == FOVEA_OK; device++)
            if (index-- == 0)
                return hand_over(info, &found);
    }
    return FOVEA_END;
}
