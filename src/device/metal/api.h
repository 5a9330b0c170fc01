/* Metal from C, through the Objective-C runtime. tests/device/test_metal.py compares the messages
 * and constants with Apple's metal-cpp headers. */
#ifndef FV_DEVICE_METAL_API_H
#define FV_DEVICE_METAL_API_H

#include "device/backend.h"

typedef struct objc_object *Id;
typedef struct objc_selector *Selector;

typedef struct MetalSize {
    size_t width, height, depth;
} MetalSize;

typedef struct MetalRange {
    size_t location, length;
} MetalRange;

enum {
    UTF8_STRING_ENCODING = 4,
    RESOURCE_STORAGE_MODE_SHARED = 0,
    COMMAND_BUFFER_STATUS_COMPLETED = 4,
    COMMAND_BUFFER_STATUS_ERROR = 5,
    GPU_FAMILY_APPLE7 = 1007,     /* the M1 */
    LANGUAGE_VERSION2_3 = 131075, /* macOS 11 */
};

/* Our name, the class, the selector, the result and the parameters. We own what "alloc" and "new"
 * return; any other object lasts as long as its owner, or the innermost autorelease pool. */
/* clang-format off */
#define METAL_MESSAGES(M)                                                                          \
    M(alloc, Object, "alloc", Id)                                                                  \
    M(init, Object, "init", Id)                                                                    \
    M(retain, Referencing, "retain", Id)                                                           \
    M(release, Referencing, "release", void)                                                       \
    M(drain, AutoreleasePool, "drain", void)                                                       \
    M(string, String, "stringWithCString:encoding:", Id, const char *, size_t)                     \
    M(text, String, "UTF8String", const char *)                                                    \
    M(count, Array, "count", size_t)                                                               \
    M(element, Array, "objectAtIndex:", Id, size_t)                                                \
    M(description, Error, "localizedDescription", Id)                                              \
    M(name, Device, "name", Id)                                                                    \
    M(supports, Device, "supportsFamily:", bool, ptrdiff_t)                                        \
    M(new_queue, Device, "newCommandQueue", Id)                                                    \
    M(new_buffer, Device, "newBufferWithLength:options:", Id, size_t, size_t)                      \
    M(new_library, Device, "newLibraryWithSource:options:error:", Id, Id, Id, Id *)                \
    M(new_pipeline, Device, "newComputePipelineStateWithFunction:error:", Id, Id, Id *)            \
    M(set_fast_math, CompileOptions, "setFastMathEnabled:", void, bool)                            \
    M(set_language, CompileOptions, "setLanguageVersion:", void, size_t)                           \
    M(new_function, Library, "newFunctionWithName:", Id, Id)                                       \
    M(max_group_size, ComputePipelineState, "maxTotalThreadsPerThreadgroup", size_t)               \
    M(contents, Buffer, "contents", void *)                                                        \
    M(command_buffer, CommandQueue, "commandBuffer", Id)                                           \
    M(compute_encoder, CommandBuffer, "computeCommandEncoder", Id)                                 \
    M(blit_encoder, CommandBuffer, "blitCommandEncoder", Id)                                       \
    M(commit, CommandBuffer, "commit", void)                                                       \
    M(wait, CommandBuffer, "waitUntilCompleted", void)                                             \
    M(status, CommandBuffer, "status", size_t)                                                     \
    M(error, CommandBuffer, "error", Id)                                                           \
    M(end_encoding, CommandEncoder, "endEncoding", void)                                           \
    M(set_pipeline, ComputeCommandEncoder, "setComputePipelineState:", void, Id)                   \
    M(set_bytes, ComputeCommandEncoder, "setBytes:length:atIndex:",                                \
      void, const void *, size_t, size_t)                                                          \
    M(set_buffer, ComputeCommandEncoder, "setBuffer:offset:atIndex:", void, Id, size_t, size_t)    \
    M(dispatch, ComputeCommandEncoder, "dispatchThreadgroups:threadsPerThreadgroup:",              \
      void, MetalSize, MetalSize)                                                                  \
    M(fill, BlitCommandEncoder, "fillBuffer:range:value:", void, Id, MetalRange, uint8_t)          \
    M(copy, BlitCommandEncoder, "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:",    \
      void, Id, size_t, Id, size_t, size_t)
/* clang-format on */

typedef struct MetalApi {
    void *library;
    Id (*objc_getClass)(const char *name);
    Selector (*sel_registerName)(const char *name);
    void (*objc_msgSend)(void);
    Id (*MTLCopyAllDevices)(void);
    Id pool_class, string_class, options_class;

    /* objc_msgSend() must be called with the very type of the method. */
#define METAL_MEMBER(message, Class, text, Result, ...)                                            \
    struct {                                                                                       \
        Result (*send)(Id, Selector, ##__VA_ARGS__);                                               \
        Selector selector;                                                                         \
    }(message);
    METAL_MESSAGES(METAL_MEMBER)
} MetalApi;

/* As in Objective-C, a message to NULL does nothing and gives zero. */
#define SEND(api, receiver, message, ...)                                                          \
    (api)->message.send(receiver, (api)->message.selector, ##__VA_ARGS__)

/* The caller unloads even after a failure. */
FoveaStatus fv_metal_load(MetalApi *api, FoveaError *error);
void fv_metal_unload(MetalApi *api);
/* A new instance of a class. The caller releases it, or drains it if it is a pool. */
Id fv_metal_new(const MetalApi *api, Id class);
/* `action` completes "cannot ...", and `cause` is an NSError or NULL. Needs a pool. */
FoveaStatus fv_metal_fail(const MetalApi *api, const char *action, Id cause, FoveaError *error);

#endif
