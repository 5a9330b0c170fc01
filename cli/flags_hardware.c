/* The flags that choose threads, instruction sets and devices. None of them changes a score. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "config.h"
#include "parser.h"

#define GPU_INDEX(name, built) GPU_##name,
enum { FV_VENDORS(GPU_INDEX) GPU_COUNT };

enum {
    FLAG_BACKEND = FIRST_CODE,
    FLAG_CPUMASK,
    FLAG_DECODE_MEMORY,
    FLAG_DECODER,
    FLAG_DEVICE,
    FLAG_GPUMASK,
    FLAG_LANES,
    FLAG_NO_EFFECT,
    FLAG_THREADS,
    FLAG_FOR_GPU, /* from here on, a flag's name holds that of its back end */
};

/* Every GPU back end has two flags. Those of the first release are the vmaf command's too. */
enum { FIRST_GPUS = 1 << GPU_cuda | 1 << GPU_sycl | 1 << GPU_hip | 1 << GPU_metal };
#define GPU_ORIGIN(name) (FIRST_GPUS & 1 << GPU_##name ? LIBVMAF_FLAG : NEW_FLAG)
#define GPU_FLAGS(name, built)                                                                     \
    {"no_" #name, no_argument, FLAG_FOR_GPU + GPU_##name, GPU_ORIGIN(name)},                       \
        {#name "_device", required_argument, FLAG_FOR_GPU + GPU_COUNT + GPU_##name,                \
         GPU_ORIGIN(name)},

static const Flag table[] = {
    {"threads", required_argument, FLAG_THREADS, LIBVMAF_FLAG},
    {"backend", required_argument, FLAG_BACKEND, LIBVMAF_FLAG},
    {"device", required_argument, FLAG_DEVICE, LIBVMAF_FLAG},
    {"cpumask", required_argument, FLAG_CPUMASK, LIBVMAF_FLAG},
    {"gpumask", required_argument, FLAG_GPUMASK, LIBVMAF_FLAG},
    {"no_vulkan", no_argument, FLAG_NO_EFFECT, LIBVMAF_FLAG},
    {"decoder", required_argument, FLAG_DECODER},
    {"decode-memory", required_argument, FLAG_DECODE_MEMORY},
    {"lanes", required_argument, FLAG_LANES},
    FV_VENDORS(GPU_FLAGS) /* --no_BACKEND and --BACKEND_device */
    {0},
};

static void append_word(char *list, size_t size, const char *word)
{
    const size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s", used ? " " : "", word);
}

static bool get_backend(const Value *value, const char **name)
{
    char known[256] = "one of";
    FoveaBackendInfo backend = {sizeof(backend)};
    for (int i = 0; fovea_backend_info(i, &backend) == FOVEA_OK; i++) {
        if (strcmp(backend.name, value->text) == 0) {
            *name = backend.name;
            return true;
        }
        append_word(known, sizeof(known), backend.name);
    }
    return bad_value(value, known);
}

/* For --no_BACKEND, which takes no value, and --BACKEND_device. */
static bool apply_to_gpu(Parser *parser)
{
    const Value *value = &parser->value;
    FoveaBackendInfo backend = {sizeof(backend)};
    for (int i = 0; fovea_backend_info(i, &backend) == FOVEA_OK; i++) {
        if (!strstr(value->flag, backend.name))
            continue;
        if (value->text)
            parser->device_backend = backend.name;
        else
            parser->forbidden_gpus |= 1U << i;
    }
    return !value->text || get_int(value, 0, INT_MAX, &parser->flags->context.device);
}

/* A single device is the context's, as it is for a self-test. */
static bool get_devices(const Value *value, Flags *flags)
{
    FoveaJobParams *job = &flags->job;
    job->devices = flags->devices;
    job->device_count = 0;
    if (strcmp(value->text, "all") == 0) {
        job->device_count = FOVEA_ALL_DEVICES;
        return true;
    }
    const char *next = value->text;
    do {
        char word[16];
        const int length = (int)strcspn(next, ",");
        const Value item = {value->flag, word, value->error};
        if (snprintf(word, sizeof(word), "%.*s", length, next) >= COUNT(word) ||
            job->device_count == COUNT(flags->devices) ||
            !get_int(&item, 0, INT_MAX, &flags->devices[job->device_count]))
            return bad_value(value, "a device's number, several with commas between them, or all");
        job->device_count++;
        next += length;
    } while (*next++);
    flags->context.device = flags->devices[0];
    if (job->device_count == 1)
        job->device_count = 0;
    return true;
}

static bool get_decoder(const Value *value, FoveaDecoder *decoder)
{
    static const char *const names[] = {"auto", "software", "hardware"};
    const int found = find_word(names, COUNT(names), value->text);
    if (found < 0)
        return bad_value(value, "auto, software or hardware");
    *decoder = (FoveaDecoder)found;
    return true;
}

static bool get_mebibytes(const Value *value, int64_t *bytes)
{
    int mebibytes;
    if (!get_int(value, 1, 1 << 24, &mebibytes))
        return false;
    *bytes = (int64_t)mebibytes << 20;
    return true;
}

static bool apply(Parser *parser, int code)
{
    Flags *flags = parser->flags;
    const Value *value = &parser->value;
    uint32_t mask;
    switch (code) {
    case FLAG_THREADS:
        if (!get_int(value, 0, MAX_THREADS, &flags->context.threads))
            return false;
        if (!flags->context.threads) /* libvmaf's word for the calling thread alone */
            flags->context.threads = 1;
        return true;
    case FLAG_BACKEND:
        return get_backend(value, &flags->context.backend);
    case FLAG_DEVICE:
        return get_devices(value, flags);
    case FLAG_DECODER:
        return get_decoder(value, &flags->job.decoder);
    case FLAG_DECODE_MEMORY:
        return get_mebibytes(value, &flags->job.decode_memory);
    case FLAG_LANES:
        return get_int(value, 1, FOVEA_MAX_LANES, &flags->job.lanes);
    case FLAG_CPUMASK:
        return get_unsigned(value, &flags->context.cpu_mask);
    case FLAG_GPUMASK:
        if (!get_unsigned(value, &mask))
            return false;
        parser->gpus_masked = mask != 0;
        return true;
    case FLAG_NO_EFFECT:
        return true;
    default:
        return apply_to_gpu(parser);
    }
}

static bool settle(Parser *parser)
{
    Flags *flags = parser->flags;
    const char **backend = &flags->context.backend;
    if (parser->device_backend) {
        const char *gpu = parser->device_backend;
        if (strcmp(*backend, "auto") != 0 && strcmp(*backend, gpu) != 0)
            return fail(parser->error, "--%s_device contradicts --backend %s", gpu, *backend);
        *backend = gpu;
    }
    flags->context.forbidden_backends = flags->forbidden_backends;
    FoveaBackendInfo info = {sizeof(info)};
    for (int i = 0; fovea_backend_info(i, &info) == FOVEA_OK; i++) {
        if (!(parser->forbidden_gpus & 1U << i) && !(parser->gpus_masked && info.gpu))
            continue;
        if (strcmp(*backend, info.name) == 0)
            return fail(parser->error, "%s is asked for, but forbidden by --no_%s or --gpumask",
                        *backend, *backend);
        append_word(flags->forbidden_backends, sizeof(flags->forbidden_backends), info.name);
    }
    return true;
}

const FlagGroup hardware_flags = {table, apply, settle};
