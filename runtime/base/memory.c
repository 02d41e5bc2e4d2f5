#include <dflow/base.h>
#include <dflow/status.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

_Noreturn void df_out_of_memory(void) {
    fputs("error: out of memory\n", stderr);
    _exit(DF_OUTSIDE);
}

/* State is read at random, and with small pages most of those reads would also miss the TLB. */
static void *with_huge_pages(void *memory, size_t size) {
    enum { HUGE_PAGE_BYTES = 2 << 20, PAGE_BYTES = 4 << 10 };
    if (!memory) df_out_of_memory();
    size_t before = (uintptr_t)memory % PAGE_BYTES;
    if (size >= 2 * (size_t)HUGE_PAGE_BYTES) madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
    return memory;
}

void *df_allocate(size_t size) { return with_huge_pages(calloc(1, size ? size : 1), size); }

void *df_reallocate(void *memory, size_t size) { return with_huge_pages(realloc(memory, size ? size : 1), size); }

void df_free(void *memory) { free(memory); }
