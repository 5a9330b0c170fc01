/* Creates option sets, and opens, describes and closes passes. */
#include "metrics/pass.h"

#include <assert.h>
#include <string.h>

#include "util/format.h"
#include "util/text.h"

static void *alloc_zeroed(size_t size)
{
    void *block = alloc_aligned(size);
    return block ? memset(block, 0, size) : NULL;
}

void *fv_options_create(const Metric *metric)
{
    void *options = alloc_zeroed(metric->options_size);
    if (options)
        fv_options_init(metric->options, options);
    return options;
}

void fv_options_destroy(const Metric *metric, void *options)
{
    if (options)
        fv_options_free(metric->options, options);
    fv_aligned_free(options);
}

static FoveaStatus parse_pairs(const Metric *metric, const char *pairs, void *options,
                               FoveaError *error)
{
    char text[1024];
    fv_format(text, sizeof(text), "%s", pairs);
    for (char *rest = text; *rest;) {
        char *key = rest;
        rest += strcspn(rest, ":");
        if (*rest)
            *rest++ = '\0';
        char *value = strchr(key, '=');
        if (value)
            *value++ = '\0';
        const Option *option = fv_option_find(metric->options, key);
        if (!option || !value)
            return fv_fail(error, FOVEA_ERR_ARGUMENT, "%s: bad options \"%s\"", metric->name,
                           pairs);
        TRY(fv_option_parse(option, options, value, error));
    }
    return metric->check ? metric->check(options, error) : FOVEA_OK;
}

FoveaStatus fv_options_from_text(const Metric *metric, const char *pairs, void **options,
                                 FoveaError *error)
{
    *options = fv_options_create(metric);
    if (!*options)
        return fv_no_memory(error);
    const FoveaStatus status = parse_pairs(metric, pairs, *options, error);
    if (status < 0) {
        fv_options_destroy(metric, *options);
        *options = NULL;
    }
    return status;
}

Pass fv_pass_request(const Pass *pass)
{
    Pass request = {pass->format, pass->variants, .frame_rate = pass->frame_rate};
    memcpy((void *)request.options, (const void *)pass->options, sizeof(request.options));
    request.wants_maps = pass->wants_maps;
    memcpy(request.colour, pass->colour, sizeof(request.colour));
    return request;
}

static FoveaStatus init(const Metric *metric, Pass *pass, unsigned cpu_flags, FoveaError *error)
{
    if (metric->init)
        TRY(metric->init(pass, error));
    assert(pass->history <= (pass->input.operation ? MAX_PREPARED_HISTORY : MAX_HISTORY));
    assert(!pass->history || metric->reach);

    const Side last_side = metric->reference_only ? SIDE_REF : SIDE_DIS;
    for (Side side = SIDE_REF; pass->input.operation && side <= last_side; side++) {
        StepRequest request = pass->input;
        request.format = pass->format;
        request.colour = pass->colour[side];
        TRY(fv_step_open(&pass->steps[side], &request, cpu_flags, error));
    }
    return FOVEA_OK;
}

FoveaStatus fv_pass_open(const Metric *metric, Pass *pass, unsigned cpu_flags, FoveaError *error)
{
    const FoveaFormat *format = &pass->format;
    if (format->width < metric->min_side || format->height < metric->min_side)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "%s needs at least %dx%d pixels, not %dx%d",
                       metric->name, metric->min_side, metric->min_side, format->width,
                       format->height);

    pass->dsp = alloc_zeroed(metric->dsp_size);
    pass->state = pass->dsp ? alloc_zeroed(metric->state_size) : NULL;
    if (!pass->state)
        return fv_no_memory(error);
    if (metric->init_dsp)
        metric->init_dsp(pass->dsp, format, cpu_flags);

    FoveaError cause = {""};
    const FoveaStatus status = init(metric, pass, cpu_flags, &cause);
    return status < 0 ? fv_fail(error, status, "%s: %s", metric->name, cause.message) : FOVEA_OK;
}

void fv_pass_close(const Metric *metric, Pass *pass)
{
    if (pass->state && metric->close)
        metric->close(pass);
    fv_step_close(&pass->steps[SIDE_REF]);
    fv_step_close(&pass->steps[SIDE_DIS]);
    fv_aligned_free(pass->state);
    fv_aligned_free(pass->dsp);
    pass->state = pass->dsp = NULL;
}

PassText fv_describe_pass(const Metric *metric, const Pass *pass)
{
    PassText description;
    char *text = description.text;
    const size_t size = sizeof(description.text);
    fv_format(text, size, "%s of %s at %d/%d, %zu bytes", metric->name,
              fv_describe_format(&pass->format).text, pass->frame_rate.num, pass->frame_rate.den,
              pass->totals_size);
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
        fv_append(text, size, ", %s", fv_describe_colour(&pass->colour[side]).text);

    for (int variant = 0; variant < pass->variants; variant++) {
        for (const Option *option = metric->options; option && option->name; option++) {
            char value[32];
            fv_option_print(option, pass->options[variant], value, sizeof(value));
            fv_append(text, size, " %s", value);
        }
    }
    return description;
}

bool fv_pass_accepts(const Metric *metric, const Pass *pass, const void *options)
{
    if (pass->variants == MAX_VARIANTS)
        return false;
    for (int i = 0; i < pass->variants; i++)
        if (!metric->can_share || !metric->can_share(pass->options[i], options))
            return false;
    return true;
}

int fv_device_min_side(const Metric *metric)
{
    if (!metric->plan)
        return 0;
    return metric->device_min_side ? metric->device_min_side : metric->min_side;
}
