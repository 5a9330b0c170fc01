/* Helps a back end to expand a module's KERNELS(K) into entry points. */
#ifndef FV_DEVICE_ENTRY_H
#define FV_DEVICE_ENTRY_H

/* EACH_BUFFER(3, B) is B(0), B(1), B(2). */
#define EACH_BUFFER(count, B) EACH_BUFFER_##count(B)
#define EACH_BUFFER_1(B) B(0)
#define EACH_BUFFER_2(B) EACH_BUFFER_1(B), B(1)
#define EACH_BUFFER_3(B) EACH_BUFFER_2(B), B(2)
#define EACH_BUFFER_4(B) EACH_BUFFER_3(B), B(3)
#define EACH_BUFFER_5(B) EACH_BUFFER_4(B), B(4)
#define EACH_BUFFER_6(B) EACH_BUFFER_5(B), B(5)
#define EACH_BUFFER_7(B) EACH_BUFFER_6(B), B(6)
#define EACH_BUFFER_8(B) EACH_BUFFER_7(B), B(7)

/* The limits that every vendor can meet. */
#define CHECK_KERNEL(name, Args, Local, group_size, buffer_count)                                  \
    STATIC_ASSERT(sizeof(Args) % 4 == 0 && sizeof(Args) <= 1024, #name ": bad argument struct");   \
    STATIC_ASSERT(sizeof(Local) <= 32768, #name ": too much local memory");                        \
    STATIC_ASSERT((group_size) % 64 == 0 && (group_size) <= 512, #name ": bad group size");

#endif
