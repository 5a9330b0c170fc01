/* Aligned blocks and stacks on Windows. */
#include "os/memory.h"

#include <malloc.h>

#include "os/windows/win32.h"

void *fv_aligned_alloc(size_t alignment, size_t size)
{
    return _aligned_malloc(size ? size : 1, alignment);
}

void fv_aligned_free(void *block)
{
    _aligned_free(block);
}

size_t fv_page_size(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

void *fv_stack_map(size_t size)
{
    const size_t page = fv_page_size();
    char *guard = VirtualAlloc(NULL, page + size, MEM_RESERVE, PAGE_NOACCESS);
    if (!guard)
        return NULL;
    void *stack = VirtualAlloc(guard + page, size, MEM_COMMIT, PAGE_READWRITE);
    if (!stack)
        VirtualFree(guard, 0, MEM_RELEASE);
    return stack;
}

void fv_stack_unmap(void *stack, size_t size)
{
    (void)size;
    VirtualFree((char *)stack - fv_page_size(), 0, MEM_RELEASE);
}
