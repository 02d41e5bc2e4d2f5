/* Memory that shares one lifetime: a compilation, a batch, a window. A zeroed arena is empty and ready. One thread at
 * a time may use it. */
#pragma once

#include <dflow/base.h>

typedef struct df_arena {
    char *next, *end;
    struct df_arena_block *blocks; /* Newest first. */
    size_t reserved_bytes;
} df_arena;

enum { DF_ARENA_ALIGNMENT = 16 };

void df_arena_grow(df_arena *arena, size_t size);

/* Uninitialised and unaligned, for text. Never NULL, even for no bytes. */
DF_INLINE char *df_arena_bytes(df_arena *arena, size_t size) {
    if (DF_UNLIKELY(size >= (uintptr_t)arena->end - (uintptr_t)arena->next)) df_arena_grow(arena, size);
    char *bytes = arena->next;
    arena->next += size;
    return bytes;
}

/* Uninitialised, and aligned for any value. */
DF_INLINE void *df_arena_allocate(df_arena *arena, size_t size) {
    size_t gap = -(uintptr_t)arena->next & (DF_ARENA_ALIGNMENT - 1);
    if (DF_LIKELY(size + gap < (uintptr_t)arena->end - (uintptr_t)arena->next))
        arena->next += gap;
    else
        df_arena_grow(arena, size);
    return df_arena_bytes(arena, size);
}

void *df_arena_zeroed(df_arena *arena, size_t size);
#define DF_NEW(arena, T) ((T *)df_arena_zeroed(arena, sizeof(T)))
#define DF_NEW_ARRAY(arena, T, count) ((T *)df_arena_zeroed(arena, sizeof(T) * (count)))

/* Both give a string that ends in a zero byte. */
char *df_arena_text(df_arena *arena, const char *text, size_t size);
DF_PRINTF(2) char *df_arena_printf(df_arena *arena, const char *format, ...);
char *df_arena_vprintf(df_arena *arena, const char *format, __builtin_va_list arguments);

DF_INLINE size_t df_arena_used_bytes(const df_arena *arena) {
    return arena->reserved_bytes - ((uintptr_t)arena->end - (uintptr_t)arena->next);
}

/* Ends the life of all allocations. `reset` keeps a block for reuse. */
void df_arena_reset(df_arena *arena);
void df_arena_free(df_arena *arena);
