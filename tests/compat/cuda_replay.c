/* Replays the calls of FFmpeg's libvmaf_cuda filter, and compares every frame with the CPU's.
 *
 *   compat_cuda_replay [WIDTH HEIGHT FRAMES]
 *
 * It needs no test library and no CUDA header. Without a GPU it says why, and exits with 77. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#include <libvmaf/libvmaf_cuda.h>

#include "client.h"
#include "driver.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define METHOD(name) VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_##name
/* Calls the driver's function of that name. */
#define CUDA(name, ...) ((__typeof__(name) *)find(#name))(__VA_ARGS__)

typedef struct Case {
    const char *name;
    enum VmafCudaPicturePreallocationMethod method;
    enum VmafPixelFormat pix_fmt;
    unsigned bpc, threads;
    bool primary_context;
} Case;

static const Case cases[] = {
    {"yuv420p on the device", METHOD(DEVICE), VMAF_PIX_FMT_YUV420P, 8},
    {"yuv444p16 on the device, with threads", METHOD(DEVICE), VMAF_PIX_FMT_YUV444P, 16, 3},
    {"pinned, in the primary context", METHOD(HOST_PINNED), VMAF_PIX_FMT_YUV420P, 10, 0, true},
    {"pageable", METHOD(HOST), VMAF_PIX_FMT_YUV422P, 8, 2},
};

static unsigned width = 640, height = 360, frames = 40;
static void *driver, *context;

static _Noreturn void fail(const char *what, int line)
{
    printf("FAILED at line %d: %s\n", line, what);
    exit(1);
}

static int skip(const char *reason)
{
    printf("SKIPPED: %s\n", reason);
    return 77;
}

static void *find(const char *name)
{
    void *function = dlsym(driver, name);
    CHECK(function);
    return function;
}

static void leave_context(void)
{
    void *ours;
    CHECK(CUDA(cuCtxPopCurrent_v2, &ours) == 0 && ours == context);
}

/* Aligned as FFmpeg's frames are, with room for 16 bits. */
static size_t decoded_pitch(void)
{
    return ((size_t)2 * width + 511) / 512 * 512;
}

/* The luma of a decoded frame goes to `decoded`, and from there, unwaited for, to the picture. */
static void copy_luma(const VmafPicture *to, const VmafPicture *host, void *decoded)
{
    const size_t size = (size_t)width * (host->bpc > 8 ? 2 : 1);
    const Place in_host = {.memory = MEMORY_HOST, .host = host->data[0], .pitch = host->stride[0]};
    const Place frame = {.memory = MEMORY_DEVICE, .device = decoded, .pitch = decoded_pitch()};
    const Place picture = {.memory = MEMORY_DEVICE, .device = to->data[0], .pitch = to->stride[0]};
    CHECK(CUDA(cuCtxPushCurrent_v2, context) == 0);
    CHECK(CUDA(cuMemcpy2D_v2, &(Copy){in_host, frame, size, height}) == 0);
    CHECK(CUDA(cuMemcpy2D_v2, &(Copy){frame, picture, size, height}) == 0);
    leave_context();
}

static VmafContext *open_on_gpu(const Case *c)
{
    VmafContext *vmaf;
    VmafCudaState *state;
    const VmafCudaConfiguration config = {c->primary_context ? NULL : context};
    const VmafCudaPictureConfiguration pictures = {{width, height, c->bpc, c->pix_fmt}, c->method};
    CHECK(vmaf_init(&vmaf, (VmafConfiguration){VMAF_LOG_LEVEL_WARNING, c->threads, 1}) == 0);
    CHECK(vmaf_cuda_state_init(&state, config) == 0);
    CHECK(vmaf_cuda_import_state(vmaf, state) == 0);
    CHECK(vmaf_cuda_preallocate_pictures(vmaf, pictures) == 0);
    free(state);
    return vmaf;
}

static void read_pair(const Case *c, VmafContext *gpu, VmafContext *cpu, unsigned frame,
                      void *decoded)
{
    VmafPicture host[2], fetched[2];
    for (int side = 0; side < 2; side++) {
        CHECK(vmaf_picture_alloc(&host[side], c->pix_fmt, c->bpc, width, height) == 0);
        clip_fill(&host[side], 1, side, frame);
        CHECK(vmaf_cuda_fetch_preallocated_picture(gpu, &fetched[side]) == 0);
        if (c->method == METHOD(DEVICE))
            copy_luma(&fetched[side], &host[side], decoded);
        else
            clip_fill(&fetched[side], 3, side, frame);
    }
    CHECK(vmaf_read_pictures(gpu, &fetched[0], &fetched[1], frame) == 0);
    CHECK(vmaf_read_pictures(cpu, &host[0], &host[1], frame) == 0);

    void *current;
    CHECK(CUDA(cuCtxGetCurrent, &current) == 0 && !current);
}

static void replay(const Case *c, void *decoded)
{
    VmafContext *gpu = open_on_gpu(c), *cpu;
    VmafModel *model;
    CHECK(vmaf_init(&cpu, (VmafConfiguration){VMAF_LOG_LEVEL_ERROR}) == 0);
    CHECK(vmaf_model_load(&model, &(VmafModelConfig){NULL, VMAF_MODEL_FLAG_DISABLE_CLIP},
                          "vmaf_v0.6.1") == 0);
    CHECK(vmaf_use_features_from_model(gpu, model) == 0);
    CHECK(vmaf_use_features_from_model(cpu, model) == 0);
    for (unsigned frame = 0; frame < frames; frame++)
        read_pair(c, gpu, cpu, frame, decoded);
    CHECK(vmaf_read_pictures(gpu, NULL, NULL, 0) == 0);
    CHECK(vmaf_read_pictures(cpu, NULL, NULL, 0) == 0);

    double mean, score, expected;
    CHECK(vmaf_score_pooled(gpu, model, VMAF_POOL_METHOD_MEAN, &mean, 0, frames - 1) == 0);
    for (unsigned frame = 0; frame < frames; frame++) {
        CHECK(vmaf_score_at_index(gpu, model, &score, frame) == 0);
        CHECK(vmaf_score_at_index(cpu, model, &expected, frame) == 0);
        CHECK(score == expected);
    }
    printf("%s: %u frames equal the CPU's, mean %f\n", c->name, frames, mean);

    VmafPicture late;
    CHECK(vmaf_cuda_fetch_preallocated_picture(gpu, &late) == 0);
    vmaf_model_destroy(model);
    CHECK(vmaf_close(gpu) == 0 && vmaf_close(cpu) == 0);
    CHECK(vmaf_picture_unref(&late) == 0);
}

static void check_that_chroma_is_refused(void)
{
    VmafContext *vmaf = open_on_gpu(&cases[0]);
    VmafPicture pic;
    CHECK(vmaf_use_feature(vmaf, "psnr", NULL) == 0);
    CHECK(vmaf_cuda_fetch_preallocated_picture(vmaf, &pic) < 0);
    CHECK(vmaf_close(vmaf) == 0);
    puts("chroma on the device: refused");
}

int main(int argc, char **argv)
{
    if (argc == 4) {
        width = (unsigned)strtoul(argv[1], NULL, 10);
        height = (unsigned)strtoul(argv[2], NULL, 10);
        frames = (unsigned)strtoul(argv[3], NULL, 10);
    }
    int device;
    if (!(driver = dlopen("libcuda.so.1", RTLD_NOW)) || CUDA(cuInit, 0) != 0 ||
        CUDA(cuDeviceGet, &device, 0) != 0) {
        VmafCudaState *state;
        CHECK(vmaf_cuda_state_init(&state, (VmafCudaConfiguration){NULL}) < 0);
        return skip("there is no NVIDIA GPU");
    }
    if (!HAS_GPU_BACKEND)
        return skip("this build has no CUDA back end");

    void *decoded;
    CHECK(CUDA(cuCtxCreate_v2, &context, 0, device) == 0);
    CHECK(CUDA(cuMemAlloc_v2, &decoded, decoded_pitch() * height) == 0);
    leave_context();
    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++)
        replay(&cases[i], decoded);
    check_that_chroma_is_refused();
    CHECK(CUDA(cuCtxPushCurrent_v2, context) == 0);
    CHECK(CUDA(cuMemFree_v2, decoded) == 0);
    leave_context();
    CHECK(CUDA(cuCtxDestroy_v2, context) == 0);
    puts("PASSED");
    return 0;
}
