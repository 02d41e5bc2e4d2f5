#include <dflow/arena.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_BLOCK_BYTES = 4 << 10, LARGEST_BLOCK_BYTES = 4 << 20 };

struct df_arena_block {
    struct df_arena_block *older;
    size_t size;
    _Alignas(DF_ARENA_ALIGNMENT) char bytes[];
};

static void start_block(df_arena *arena, struct df_arena_block *block) {
    block->older = arena->blocks;
    arena->blocks = block;
    arena->next = block->bytes;
    arena->end = block->bytes + block->size;
    arena->reserved_bytes += block->size;
}

void df_arena_grow(df_arena *arena, size_t size) {
    if (size > SIZE_MAX / 4) df_out_of_memory();
    size_t block_size = arena->reserved_bytes + FIRST_BLOCK_BYTES;
    if (block_size > LARGEST_BLOCK_BYTES) block_size = LARGEST_BLOCK_BYTES;
    if (block_size <= size) block_size = size + 1;
    struct df_arena_block *block = df_reallocate(NULL, sizeof *block + block_size + DF_PADDING);
    block->size = block_size;
    start_block(arena, block);
}

void *df_arena_zeroed(df_arena *arena, size_t size) { return memset(df_arena_allocate(arena, size), 0, size); }

char *df_arena_text(df_arena *arena, const char *text, size_t size) {
    char *copy = df_arena_bytes(arena, size + 1);
    if (size) memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

char *df_arena_vprintf(df_arena *arena, const char *format, va_list arguments) {
    char brief[256];
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(brief, sizeof brief, format, arguments) + 1;
    char *text = df_arena_bytes(arena, size);
    if (size <= sizeof brief)
        memcpy(text, brief, size);
    else
        vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

char *df_arena_printf(df_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = df_arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void df_arena_free(df_arena *arena) {
    for (struct df_arena_block *block = arena->blocks, *older; block; block = older) {
        older = block->older;
        df_free(block);
    }
    *arena = (df_arena){0};
}

void df_arena_reset(df_arena *arena) {
    struct df_arena_block *newest = arena->blocks;
    if (!newest) return;
    arena->blocks = newest->older;
    df_arena_free(arena);
    if (newest->size <= LARGEST_BLOCK_BYTES)
        start_block(arena, newest);
    else
        df_free(newest);
}
