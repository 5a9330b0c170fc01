/* Switches between fibers, and tells the sanitizers of each switch. */
#include "device/emu/fiber.h"

#include "util/common.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define WITH_ASAN
#include <sanitizer/asan_interface.h>
#endif
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define WITH_TSAN
#include <sanitizer/tsan_interface.h>
#endif

/* swapcontext() makes a system call, so it is only the last resort. */
#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(FIBER_UCONTEXT)
#define OWN_SWITCH
#else
#include "os/stack_context.h"
#endif

enum { STACK_SIZE = 128 << 10 }; /* enough for a sanitizer's report */

struct Fiber {
#ifdef OWN_SWITCH
    void *stack_pointer;
#else
    StackContext context;
#endif
    FiberMain run;
    void *opaque;
    uint8_t *mapping; /* the stack, if it is not a thread's own */

    /* For the sanitizers. */
    const void *stack;
    size_t stack_size;
    Fiber *previous;
    void *fake_stack, *thread_state;
};

/* The switch below follows System V's calling convention, also on Windows. */
#ifdef __x86_64__
#define SYSTEM_V __attribute__((sysv_abi))
#else
#define SYSTEM_V
#endif

SYSTEM_V static void start(Fiber *fiber);

#ifdef OWN_SWITCH

/* Pushes the callee-saved registers, exchanges stacks and pops them. `fiber` stays in the first
 * argument register, where start() finds it. */
SYSTEM_V void fv_swap_stacks(Fiber *fiber, void **save, void *load) __asm__("fv_swap_stacks");

#ifdef __x86_64__
enum { FRAME_WORDS = 8, RETURN_WORD = 6 };
#define SWAP_STACKS                                                                                \
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"                           \
    "mov %rsp, (%rsi)\n"                                                                           \
    "mov %rdx, %rsp\n"                                                                             \
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"                                 \
    "ret\n"
#else
enum { FRAME_WORDS = 20, RETURN_WORD = 11 };
#define EACH_PAIR(op)                                                                              \
    op " x19, x20, [sp]\n" op " x21, x22, [sp, 16]\n" op " x23, x24, [sp, 32]\n" op                \
       " x25, x26, [sp, 48]\n" op " x27, x28, [sp, 64]\n" op " x29, x30, [sp, 80]\n" op            \
       " d8, d9, [sp, 96]\n" op " d10, d11, [sp, 112]\n" op " d12, d13, [sp, 128]\n" op            \
       " d14, d15, [sp, 144]\n"
#define SWAP_STACKS                                                                                \
    "sub sp, sp, 160\n" EACH_PAIR("stp") "mov x3, sp\n str x3, [x1]\n mov sp, x2\n" EACH_PAIR(     \
        "ldp") "add sp, sp, 160\n ret\n"
#endif

__asm__(".text\n.p2align 4\nfv_swap_stacks:\n" SWAP_STACKS);

static bool prepare(Fiber *fiber, uint8_t *stack, size_t size)
{
    uintptr_t *frame = (uintptr_t *)(stack + size) - FRAME_WORDS;
    frame[RETURN_WORD] = (uintptr_t)start;
    fiber->stack_pointer = frame;
    return true;
}

ALWAYS_INLINE void swap(Fiber *from, Fiber *to)
{
    fv_swap_stacks(to, &from->stack_pointer, to->stack_pointer);
}

#else

static void start_from_context(void *fiber)
{
    start(fiber);
}

static bool prepare(Fiber *fiber, uint8_t *stack, size_t size)
{
    return stack_context_prepare(&fiber->context, stack, size, start_from_context, fiber);
}

ALWAYS_INLINE void swap(Fiber *from, Fiber *to)
{
    stack_context_switch(&from->context, &to->context);
}

#endif

ALWAYS_INLINE void leave(Fiber *from, Fiber *to, bool for_good)
{
    (void)for_good;
#ifdef WITH_ASAN
    to->previous = from;
    __sanitizer_start_switch_fiber(for_good ? NULL : &from->fake_stack, to->stack, to->stack_size);
#endif
#ifdef WITH_TSAN
    if (!from->run)
        from->thread_state = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->thread_state, 0);
#endif
    swap(from, to);
}

ALWAYS_INLINE void arrive(Fiber *fiber)
{
    (void)fiber;
#ifdef WITH_ASAN
    /* This is also how the bounds of a thread's own stack become known. */
    Fiber *previous = fiber->previous;
    __sanitizer_finish_switch_fiber(fiber->fake_stack, &previous->stack, &previous->stack_size);
#endif
}

SYSTEM_V static void start(Fiber *fiber)
{
    arrive(fiber);
    leave(fiber, fiber->run(fiber->opaque), true);
}

void fv_fiber_switch(Fiber *from, Fiber *to)
{
    leave(from, to, false);
    arrive(from);
}

Fiber *fv_fiber_create(FiberMain run, void *opaque)
{
    Fiber *fiber = calloc(1, sizeof(*fiber));
    if (!fiber || !run)
        return fiber;

    *fiber = (Fiber){.run = run, .opaque = opaque, .mapping = fv_stack_map(STACK_SIZE)};
    if (!fiber->mapping) {
        free(fiber);
        return NULL;
    }
    fiber->stack = fiber->mapping;
    fiber->stack_size = STACK_SIZE;
#ifdef WITH_TSAN
    fiber->thread_state = __tsan_create_fiber(0);
#endif
    /* Stacks that all started at a page's end would fight over a few cache sets. */
    const size_t stagger = (uintptr_t)fiber->mapping / fv_page_size() * 5 % 64 * CACHE_LINE;
    if (!prepare(fiber, fiber->mapping, STACK_SIZE - stagger)) {
        fv_fiber_destroy(fiber);
        return NULL;
    }
    return fiber;
}

void fv_fiber_destroy(Fiber *fiber)
{
    if (fiber->run) {
#ifdef WITH_ASAN
        __asan_unpoison_memory_region(fiber->stack, fiber->stack_size);
#endif
#ifdef WITH_TSAN
        __tsan_destroy_fiber(fiber->thread_state);
#endif
        fv_stack_unmap(fiber->mapping, STACK_SIZE);
    }
    free(fiber);
}
