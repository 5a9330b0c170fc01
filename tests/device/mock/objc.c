/* The mock's objects, autorelease pools and message dispatch. */
#include "objc.h"

#include <string.h>

struct objc_selector {
    const char *text;
    Class class;
};

#define SELECTOR(message, Class, text, ...) {text, CLASS_##Class},
static struct objc_selector selectors[] = {METAL_MESSAGES(SELECTOR)};

static struct objc_object classes[] = {
    {CLASS_AutoreleasePool, .text = "NSAutoreleasePool"},
    {CLASS_String, .text = "NSString"},
    {CLASS_CompileOptions, .text = "MTLCompileOptions"},
};

/* Newest first: autoreleased objects, with the pools among them. */
static _Thread_local Id pooled;

EXPORT Id objc_getClass(const char *name);
EXPORT Selector sel_registerName(const char *name);

Id objc_getClass(const char *name)
{
    for (int i = 0; i < COUNT(classes); i++)
        if (strcmp(classes[i].text, name) == 0)
            return &classes[i];
    return NULL;
}

Selector sel_registerName(const char *name)
{
    for (int i = 0; i < COUNT(selectors); i++)
        if (strcmp(selectors[i].text, name) == 0)
            return &selectors[i];
    mock_abort(name, "a known selector");
}

void mock_own(Id owner, Id object)
{
    REQUIRE(fv_grow((void *)&owner->owned, owner->owned_count, sizeof(Id)));
    owner->owned[owner->owned_count++] = object;
    object->references++;
}

Id mock_object(Class class, Id parent)
{
    Id object = mock_new(sizeof(*object), class);
    object->class = class;
    object->references = 1;
    if (parent)
        mock_own(object, parent);
    return object;
}

void mock_release(Id object)
{
    if (--object->references)
        return;
    REQUIRE(!object->encoding);
    /* Committed work runs even if nobody waits for it. */
    if (object->class == CLASS_CommandBuffer && object->steps)
        mock_run(&object->owned[0]->work, object->steps);
    mock_discard(&object->work);
    if (object->contents)
        mock_delete(object->contents, BUFFER_CONTENTS);
    for (size_t i = 0; i < object->owned_count; i++)
        mock_release(object->owned[i]);
    free((void *)object->owned);
    free(object->text);
    mock_delete(object, object->class);
}

Id mock_autorelease(Id object)
{
    REQUIRE(pooled || object->class == CLASS_AutoreleasePool);
    object->next_in_pool = pooled;
    return pooled = object;
}

Id mock_string(const char *text)
{
    Id string = mock_object(CLASS_String, NULL);
    string->text = strdup(text);
    REQUIRE(string->text);
    return mock_autorelease(string);
}

Id mock_argument(va_list *args, Class class)
{
    Id object = va_arg(*args, Id);
    REQUIRE(mock_tag(object, 1) == (int)class);
    return object;
}

static void drain(Id pool)
{
    for (bool last = false; !last;) {
        Id object = pooled;
        last = object == pool;
        REQUIRE(object && (last || object->class != CLASS_AutoreleasePool));
        pooled = object->next_in_pool;
        mock_release(object);
    }
}

static Id receive_as_class(Id class, Message message, va_list *args)
{
    if (message == MESSAGE_alloc)
        return mock_object(class->class, NULL);
    REQUIRE(message == MESSAGE_string && class->class == CLASS_String);
    const char *text = va_arg(*args, const char *);
    REQUIRE(va_arg(*args, size_t) == UTF8_STRING_ENCODING);
    return mock_string(text);
}

static bool responds(Id self, Class class)
{
    if (class == CLASS_CommandEncoder)
        return self->class == CLASS_ComputeCommandEncoder ||
               self->class == CLASS_BlitCommandEncoder;
    return class == self->class || class == CLASS_Object || class == CLASS_Referencing;
}

static uintptr_t receive(Id self, Message message, va_list *args)
{
    for (int i = 0; i < COUNT(classes); i++)
        if (self == &classes[i])
            return (uintptr_t)receive_as_class(self, message, args);
    if (!mock_tag(self, 1) || !responds(self, selectors[message].class))
        mock_abort(selectors[message].text, "a live instance of its class");

    switch (message) {
    case MESSAGE_init:
        return (uintptr_t)(self->class == CLASS_AutoreleasePool ? mock_autorelease(self) : self);
    case MESSAGE_retain:
        self->references++;
        return (uintptr_t)self;
    case MESSAGE_release:
        mock_release(self);
        return 0;
    case MESSAGE_drain:
        drain(self);
        return 0;
    case MESSAGE_text:
        return (uintptr_t)self->text;
    case MESSAGE_count:
        return self->owned_count;
    case MESSAGE_element: {
        const size_t index = va_arg(*args, size_t);
        REQUIRE(index < self->owned_count);
        return (uintptr_t)self->owned[index];
    }
    case MESSAGE_description:
        return (uintptr_t)mock_string("mock failure");
    default:
        return mock_metal_receive(self, message, args);
    }
}

/* On Linux, a variadic function finds its arguments where any other would. */
EXPORT uintptr_t objc_msgSend(Id self, Selector selector, ...);
uintptr_t objc_msgSend(Id self, Selector selector, ...)
{
    LOCKED;
    va_list args;
    va_start(args, selector);
    const uintptr_t result = self ? receive(self, (Message)(selector - selectors), &args) : 0;
    va_end(args);
    return result;
}
