/* A mock of Metal's classes. It recognises a shader by its first line, and runs the emulator's form
 * of it with denormals flushed, as Apple's GPUs do. */
#include <string.h>

#include "objc.h"
#include "util/text.h"

enum { STATUS_COMMITTED = 2, ARGS_INDEX = 8 };

EXPORT Id MTLCopyAllDevices(void);
Id MTLCopyAllDevices(void)
{
    LOCKED;
    Id array = mock_object(CLASS_Array, NULL);
    for (int i = 0; i < 2; i++) {
        Id device = mock_object(CLASS_Device, NULL);
        device->apple = i == 0;
        mock_own(array, device);
        mock_release(device);
    }
    return array;
}

static Id new_error(void)
{
    return mock_autorelease(mock_object(CLASS_Error, NULL));
}

/* Takes the last argument of a message that can fail. */
static bool fails_with_error(va_list *args)
{
    Id *error = va_arg(*args, Id *);
    const bool fails = mock_fails();
    *error = fails ? new_error() : NULL;
    return fails;
}

static Id new_buffer(Id device, va_list *args)
{
    const size_t size = va_arg(*args, size_t);
    REQUIRE(va_arg(*args, size_t) == RESOURCE_STORAGE_MODE_SHARED);
    if (mock_fails())
        return NULL;
    Id buffer = mock_object(CLASS_Buffer, device);
    buffer->size = size;
    buffer->contents = mock_alloc(size, BUFFER_CONTENTS);
    return buffer;
}

static Id new_library(Id device, va_list *args)
{
    const char *source = mock_argument(args, CLASS_String)->text;
    REQUIRE(mock_argument(args, CLASS_CompileOptions)->precise);
    REQUIRE(strstr(source, "\n#pragma METAL fp contract(off)\n"));
    if (fails_with_error(args))
        return NULL;
    for (const MockModule *module = mock_modules; module->name; module++) {
        char title[80];
        const int length = fv_format(title, sizeof(title), "/* Module %s,", module->name);
        if (strncmp(source, title, length) == 0) {
            Id library = mock_object(CLASS_Library, device);
            library->module = module;
            return library;
        }
    }
    mock_abort(__func__, "the source of a module");
}

static Id with_kernel(Class class, Id parent, const Kernel *kernel)
{
    Id object = mock_object(class, parent);
    object->dispatch.kernel = kernel;
    return object;
}

static Id new_encoder(Id buffer, Class class)
{
    REQUIRE(!buffer->encoding && buffer->status == 0);
    if (mock_fails())
        return NULL;
    Id encoder = mock_object(class, buffer);
    buffer->encoding = encoder->encoding = true;
    return mock_autorelease(encoder);
}

static Id create(Id self, Message message, va_list *args)
{
    switch (message) {
    case MESSAGE_name:
        return mock_string(self->apple ? "Mock of Apple silicon" : "Mock of an older GPU");
    case MESSAGE_new_queue:
        return mock_fails() ? NULL : mock_object(CLASS_CommandQueue, self);
    case MESSAGE_new_buffer:
        return new_buffer(self, args);
    case MESSAGE_new_library:
        return new_library(self, args);
    case MESSAGE_new_function: {
        const EmuKernel *kernel =
            mock_kernel(self->module, mock_argument(args, CLASS_String)->text);
        return kernel ? with_kernel(CLASS_Function, self, (const Kernel *)kernel) : NULL;
    }
    case MESSAGE_new_pipeline: {
        const Kernel *kernel = mock_argument(args, CLASS_Function)->dispatch.kernel;
        return fails_with_error(args) ? NULL
                                      : with_kernel(CLASS_ComputePipelineState, self, kernel);
    }
    case MESSAGE_command_buffer:
        return mock_fails() ? NULL : mock_autorelease(mock_object(CLASS_CommandBuffer, self));
    case MESSAGE_compute_encoder:
        return new_encoder(self, CLASS_ComputeCommandEncoder);
    case MESSAGE_blit_encoder:
        return new_encoder(self, CLASS_BlitCommandEncoder);
    default:
        REQUIRE(message == MESSAGE_error);
        return self->status == COMMAND_BUFFER_STATUS_ERROR ? new_error() : NULL;
    }
}

/* A command buffer keeps what it uses alive. */
static void *use(Id encoder, Id buffer, size_t offset, size_t size)
{
    REQUIRE(mock_tag(buffer, 1) == CLASS_Buffer && offset + size <= buffer->size);
    mock_own(encoder->owned[0], buffer);
    return (char *)buffer->contents + offset;
}

/* On macOS, a blit's offsets and size are multiples of 4. */
static Rows blit_range(Id encoder, Id buffer, size_t offset, size_t size)
{
    REQUIRE(size > 0 && (offset | size) % 4 == 0);
    return (Rows){.data = use(encoder, buffer, offset, size)};
}

static void encode_blit(Id encoder, Message message, va_list *args)
{
    Stream *work = &encoder->owned[0]->work;
    Id first = mock_argument(args, CLASS_Buffer);
    if (message == MESSAGE_fill) {
        const MetalRange range = va_arg(*args, MetalRange);
        REQUIRE((uint8_t)va_arg(*args, int) == 0);
        mock_copy(work, blit_range(encoder, first, range.location, range.length), (Rows){0},
                  range.length, 1);
        return;
    }
    const size_t from = va_arg(*args, size_t);
    Id second = mock_argument(args, CLASS_Buffer);
    const size_t to = va_arg(*args, size_t), size = va_arg(*args, size_t);
    mock_copy(work, blit_range(encoder, second, to, size), blit_range(encoder, first, from, size),
              size, 1);
}

static void encode_dispatch(Id encoder, va_list *args)
{
    Dispatch *dispatch = &encoder->dispatch;
    const EmuKernel *kernel = (const EmuKernel *)dispatch->kernel;
    const MetalSize grid = va_arg(*args, MetalSize), group = va_arg(*args, MetalSize);
    REQUIRE(kernel && grid.depth == 1 && group.height == 1 && group.depth == 1);
    REQUIRE(encoder->bound == (1u << ARGS_INDEX | ((1u << kernel->buffer_count) - 1)));
    dispatch->groups_x = (int)grid.width;
    dispatch->groups_y = (int)grid.height;
    dispatch->group_size = (int)group.width;
    dispatch->buffer_count = kernel->buffer_count;
    mock_launch(&encoder->owned[0]->work, dispatch, (Hardware){32, .flushes_denormals = true});
    encoder->bound = 0;
}

static void encode(Id encoder, Message message, va_list *args)
{
    REQUIRE(encoder->encoding);
    Dispatch *dispatch = &encoder->dispatch;
    if (message == MESSAGE_end_encoding) {
        encoder->encoding = encoder->owned[0]->encoding = false;
    } else if (encoder->class == CLASS_BlitCommandEncoder) {
        encode_blit(encoder, message, args);
    } else if (message == MESSAGE_set_pipeline) {
        dispatch->kernel = mock_argument(args, CLASS_ComputePipelineState)->dispatch.kernel;
    } else if (message == MESSAGE_set_bytes) {
        const void *bytes = va_arg(*args, const void *);
        dispatch->args_size = va_arg(*args, size_t);
        REQUIRE(dispatch->args_size <= sizeof(encoder->args));
        dispatch->args = memcpy(encoder->args, bytes, dispatch->args_size);
        REQUIRE(va_arg(*args, size_t) == ARGS_INDEX);
        encoder->bound |= 1u << ARGS_INDEX;
    } else if (message == MESSAGE_set_buffer) {
        Id buffer = va_arg(*args, Id);
        const size_t offset = va_arg(*args, size_t), index = va_arg(*args, size_t);
        REQUIRE(index < ARGS_INDEX && (buffer || !offset));
        dispatch->buffers[index] = buffer ? use(encoder, buffer, offset, 1) : NULL;
        encoder->bound |= 1u << index;
    } else {
        encode_dispatch(encoder, args);
    }
}

static void commit(Id buffer)
{
    Stream *queue = &buffer->owned[0]->work;
    REQUIRE(!buffer->encoding && buffer->status == 0);
    buffer->failed = mock_fails();
    if (buffer->failed)
        mock_discard(&buffer->work);
    mock_append(queue, &buffer->work);
    buffer->steps = queue->added;
    buffer->status = STATUS_COMMITTED;
}

static size_t status_of(Id buffer)
{
    if (buffer->status == STATUS_COMMITTED && buffer->owned[0]->work.done >= buffer->steps)
        buffer->status =
            buffer->failed ? COMMAND_BUFFER_STATUS_ERROR : COMMAND_BUFFER_STATUS_COMPLETED;
    return buffer->status;
}

uintptr_t mock_metal_receive(Id self, Message message, va_list *args)
{
    if (self->class == CLASS_ComputeCommandEncoder || self->class == CLASS_BlitCommandEncoder) {
        encode(self, message, args);
        return 0;
    }
    switch (message) {
    case MESSAGE_supports:
        return va_arg(*args, ptrdiff_t) == GPU_FAMILY_APPLE7 && self->apple;
    case MESSAGE_set_fast_math:
        self->precise = !(uint8_t)va_arg(*args, int);
        return 0;
    case MESSAGE_set_language:
        REQUIRE(va_arg(*args, size_t) == LANGUAGE_VERSION2_3);
        return 0;
    case MESSAGE_max_group_size:
        return ((const EmuKernel *)self->dispatch.kernel)->group_size;
    case MESSAGE_contents:
        return (uintptr_t)self->contents;
    case MESSAGE_commit:
        commit(self);
        return 0;
    case MESSAGE_wait:
        REQUIRE(self->status >= STATUS_COMMITTED);
        mock_run(&self->owned[0]->work, self->steps);
        return 0;
    case MESSAGE_status:
        return status_of(self);
    default:
        return (uintptr_t)create(self, message, args);
    }
}
