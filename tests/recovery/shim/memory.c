/* The C library and C++ allocate through these too. A sanitizer's allocator cannot be wrapped in this way. */
#include <errno.h>
#include <stdlib.h>

#include "plan.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

static bool is_refused(void) { return fails("allocation", ENOMEM); }

void *malloc(size_t size) { return is_refused() ? NULL : __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return is_refused() ? NULL : __libc_calloc(count, size); }
void *realloc(void *memory, size_t size) { return is_refused() ? NULL : __libc_realloc(memory, size); }
void *aligned_alloc(size_t alignment, size_t size) { return is_refused() ? NULL : __libc_memalign(alignment, size); }

int posix_memalign(void **memory, size_t alignment, size_t size) {
    void *allocated = aligned_alloc(alignment, size);
    if (allocated) *memory = allocated;
    return allocated ? 0 : ENOMEM;
}
