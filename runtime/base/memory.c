#include "runtime/base/memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/base/fatal.h"

enum { LARGE_BYTES = 32 << 10 };

bool (*df_memory_has_room)(size_t size);

_Noreturn void df_out_of_memory(void) { df_give_up("out of memory", 0); }

/* State is read at random, and with small pages most of those reads would also miss the TLB. */
static void *with_huge_pages(void *memory, size_t size) {
    enum { HUGE_PAGE_BYTES = 2 << 20, PAGE_BYTES = 4 << 10 };
    if (!memory) df_out_of_memory();
    size_t before = (uintptr_t)memory % PAGE_BYTES;
    if (size >= 2 * (size_t)HUGE_PAGE_BYTES) madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
    return memory;
}

static void ask_for_room(void *memory, size_t size) {
    if (!df_memory_has_room || size < LARGE_BYTES) return;
    size_t held = malloc_usable_size(memory);
    if (size > held && !df_memory_has_room(size - held)) df_out_of_memory();
}

void *df_allocate(size_t size) {
    ask_for_room(NULL, size);
    return with_huge_pages(calloc(1, size ? size : 1), size);
}

void *df_reallocate(void *memory, size_t size) {
    ask_for_room(memory, size);
    return with_huge_pages(realloc(memory, size ? size : 1), size);
}

void df_free(void *memory) { free(memory); }
