#include "os/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void *fv_aligned_alloc(size_t alignment, size_t size)
{
    void *block = NULL;
    if (posix_memalign(&block, alignment, size ? size : 1) != 0)
        return NULL;
    return block;
}

void fv_aligned_free(void *block)
{
    free(block);
}

size_t fv_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *fv_stack_map(size_t size)
{
    const size_t page = fv_page_size();
    char *guard = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (guard == MAP_FAILED)
        return NULL;
    if (mprotect(guard, page, PROT_NONE) != 0) {
        munmap(guard, page + size);
        return NULL;
    }
    return guard + page;
}

void fv_stack_unmap(void *stack, size_t size)
{
    const size_t page = fv_page_size();
    munmap((char *)stack - page, page + size);
}
