/* Chooses how each compressed input is decoded: in how many lanes, and whether in hardware. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "engine/context.h"
#include "job/job.h"
#include "os/resources.h"
#include "util/text.h"

enum {
    LEAST_THREADS_FOR_LANES = 4, /* with fewer, a decoder's own threads keep all cores busy */
    FRAMES_PER_LANE = 8,         /* about as many as a software decoder keeps for itself */
    HARDWARE_LANES = 7,          /* as many as a Hopper GPU has decoders */
    MOST_HARDWARE_LANES = 28,    /* of all inputs */
    LEAST_HARDWARE_FRAMES = 100, /* software decodes fewer before the hardware has started */
};

/* What decoded frames may take while they wait, unless the job says otherwise. */
#define HOST_BUDGET (INT64_C(2) << 30)
#define DEVICE_BUDGET (INT64_C(16) << 30)
enum { BUDGET_SHARE = 4 }; /* a budget is at most the memory divided by this */

/* The device on which all of an input's frames are scored, or NULL. */
static SharedDevice *device_of(const FoveaJob *job, const Input *input)
{
    SharedDevice *device = NULL;
    for (const Encode *encode = job->encodes; encode < job->encodes + job->encode_count; encode++) {
        if (encode->rejected || (input != &job->reference.input && input != &encode->input))
            continue;
        if (!encode->ctx->device || (device && device != encode->ctx->device))
            return NULL;
        device = encode->ctx->device;
    }
    return device;
}

/* Why hardware cannot decode this input, or NULL. The emulator has no decoder, but takes the frames
 * of software lanes, so that everything after the hardware can be tested. */
static const char *obstacle_to_hardware(const Conformer *conformer, const SharedDevice *device)
{
    const Reader *reader = conformer->reader;
    if (!device || !fv_has_word("cuda emu", device->backend))
        return "that needs the cuda back end, and one device for all that is scored against it";
    for (int f = 0; f < conformer->form_count; f++)
        if (fv_needs_libswscale(&conformer->recipes[f]))
            return "only the bicubic, bilinear and lanczos scalers run on a device";
    return reader->plugin->obstacle_to_hardware(fv_reader_decoder(reader));
}

static int planes_kept(const Conformer *conformer)
{
    const Traits *traits = &conformer->reader->traits;
    return traits->rgb ? 3 : planes_wanted(conformer, &traits->format);
}

/* Every input may be ahead by the same number of frames. */
static int frames_in_budget(const FoveaJob *job, const Conformer *conformer, int64_t budget)
{
    int64_t bytes = 0;
    for (int i = 0; i < job->input_count; i++) {
        const Reader *reader = &job->inputs[i]->reader;
        if (reader->plugin)
            bytes += (int64_t)fv_pool_picture_size(&job->engine->pool, &reader->traits.format,
                                                   FOVEA_PACKING_PLANAR, planes_kept(conformer));
    }
    if (job->decode_memory)
        budget = job->decode_memory;
    return (int)fmin((double)budget / (double)bytes, 1 << 20);
}

static int64_t share_of(int64_t memory, int64_t most)
{
    return memory / BUDGET_SHARE < most ? memory / BUDGET_SHARE : most;
}

static FoveaStatus plan_hardware(const FoveaJob *job, const Conformer *conformer,
                                 SharedDevice *device, LanesParams *lanes, FoveaError *error)
{
    const DeviceSharing sharing = fv_device_sharing(device->device);
    lanes->pool = &device->pools[FOVEA_MEMORY_DEVICE];
    lanes->device = (HardwareDevice){device->backend, sharing.context};
    if (!sharing.context) {
        lanes->software = imax(lanes->software, 1);
        lanes->least_useful = 0;
        return FOVEA_OK;
    }
    lanes->most_held =
        frames_in_budget(job, conformer, share_of(sharing.free_bytes, DEVICE_BUDGET));
    lanes->hardware = iclip(MOST_HARDWARE_LANES / job->input_count, 1, HARDWARE_LANES);
    if (job->lanes)
        lanes->hardware = job->lanes;
    if (job->decoder == FOVEA_DECODER_HARDWARE)
        lanes->software = 0;
    /* NVDEC is slowest at H.264. With HEVC it is so far ahead that cores only hold it up. */
    lanes->cores_help = lanes->software && strcmp(conformer->reader->info.codec, "h264") == 0;
    if (job->threads == 1)
        return FOVEA_OK;
    /* A thread that waits for the hardware leaves its core to others. These threads take the place
     * of the software decoders' own. */
    return fv_scheduler_grow(job->engine->scheduler, job->threads + job->threads / 2, error);
}

static bool hardware_pays(const FoveaJob *job, const SharedDevice *device)
{
    const int64_t frames = job->progress.expected_frames;
    return (!frames || frames >= LEAST_HARDWARE_FRAMES) &&
           job->input_count <= MOST_HARDWARE_LANES && fv_device_sharing(device->device).context;
}

FoveaStatus fv_choose_decoders(const FoveaJob *job, const Input *input, FeedParams *params,
                               FoveaError *error)
{
    const Reader *reader = &input->reader;
    Conformer *conformer = &params->conformer;
    LanesParams *lanes = &params->lanes;
    if (!reader->plugin)
        return FOVEA_OK;
    *lanes = (LanesParams){
        .expected_frames = job->progress.expected_frames,
        .most_held = frames_in_budget(job, conformer, share_of(fv_memory_limit(), HOST_BUDGET)),
        .planes = planes_kept(conformer),
        .pool = &job->engine->pool,
    };
    if (job->lanes > 1) {
        lanes->software = job->lanes;
    } else if (!job->lanes && job->threads >= LEAST_THREADS_FOR_LANES) {
        lanes->software =
            imin(imin(job->threads, FOVEA_MAX_LANES), lanes->most_held / FRAMES_PER_LANE);
        lanes->least_useful = imax(3, reader->decoder_threads * 2 / 3);
    }
    if (job->decoder == FOVEA_DECODER_SOFTWARE)
        return FOVEA_OK;

    SharedDevice *device = device_of(job, input);
    const char *obstacle = obstacle_to_hardware(conformer, device);
    if (job->decoder == FOVEA_DECODER_AUTO && (obstacle || !hardware_pays(job, device)))
        return FOVEA_OK;
    if (obstacle)
        return fv_fail(
            error, FOVEA_ERR_UNSUPPORTED,
            "%s: cannot be decoded in hardware: %s; --decoder auto falls back to software",
            name_of(input), obstacle);
    conformer->steps.pools[FOVEA_MEMORY_DEVICE] = &device->pools[FOVEA_MEMORY_DEVICE];
    return plan_hardware(job, conformer, device, lanes, error);
}

static void trace_decoder(const Encode *encode, const Input *input)
{
    const Reader *reader = &input->reader;
    if (reader->supplied)
        fv_trace(&encode->ctx->warnings, "decoder",
                 "%s: %" PRId64 " frames came from lanes, %" PRId64 " of them from hardware",
                 name_of(input), reader->supplied, reader->by_hardware);
}

void fv_trace_decoders(const FoveaJob *job, const Encode *encode)
{
    if (encode == job->encodes)
        trace_decoder(encode, &job->reference.input);
    trace_decoder(encode, &encode->input);
}
