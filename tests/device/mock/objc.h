/* A mock of the Objective-C runtime and of Foundation, with strict reference counts. */
#ifndef FV_TESTS_DEVICE_MOCK_OBJC_H
#define FV_TESTS_DEVICE_MOCK_OBJC_H

#include <stdarg.h>

#include "device/metal/api.h"
#include "gpu.h"

/* The tags of blocks. Names are those of METAL_MESSAGES. */
typedef enum Class {
    CLASS_AutoreleasePool = 1,
    CLASS_String,
    CLASS_Array,
    CLASS_Error,
    CLASS_Device,
    CLASS_CompileOptions,
    CLASS_Library,
    CLASS_Function,
    CLASS_ComputePipelineState,
    CLASS_Buffer,
    CLASS_CommandQueue,
    CLASS_CommandBuffer,
    CLASS_ComputeCommandEncoder,
    CLASS_BlitCommandEncoder,
    BUFFER_CONTENTS,
    /* Any class, or several. */
    CLASS_Object,
    CLASS_Referencing,
    CLASS_CommandEncoder,
} Class;

#define MESSAGE_NAME(message, ...) MESSAGE_##message,
typedef enum Message { METAL_MESSAGES(MESSAGE_NAME) } Message;

/* One struct serves all classes. */
struct objc_object {
    Class class;
    int references;
    Id next_in_pool;
    Id *owned; /* released with it */
    size_t owned_count;

    char *text;
    size_t size, status;
    bool apple, precise, encoding, failed;
    const MockModule *module;
    void *contents;
    Stream work;
    uint64_t steps;
    Dispatch dispatch;
    uint32_t args[MAX_ARGS_SIZE / 4];
    unsigned bound; /* one bit for each index */
};

/* With one reference, and one to `parent` as owned[0], unless that is NULL. */
Id mock_object(Class class, Id parent);
void mock_own(Id owner, Id object);
void mock_release(Id object);
Id mock_autorelease(Id object);
Id mock_string(const char *text);
/* The next argument of a message, which must be a live instance. */
Id mock_argument(va_list *args, Class class);

/* The messages of Metal's own classes. */
uintptr_t mock_metal_receive(Id self, Message message, va_list *args);

#endif
