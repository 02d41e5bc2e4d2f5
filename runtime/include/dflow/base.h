/* What every part of the runtime, and all generated code, starts from. Headers in this folder are compiled with each
 * job, so they include nothing heavier than these three. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DF_INLINE static inline __attribute__((always_inline))
#define DF_NO_INLINE static __attribute__((noinline))
#define DF_COLD __attribute__((cold, noinline))
#define DF_UNUSED __attribute__((unused))
#define DF_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define DF_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define DF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define DF_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* This many bytes past the end of any string, arena allocation or buffer may be read, though they mean nothing. That
 * lets hashing, comparing and parsing work a word at a time with no loop for the remainder. */
enum { DF_PADDING = 64 };

DF_INLINE uint64_t df_load64(const void *bytes) {
    uint64_t word;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
}

/* Division that rounds down, for a positive divisor. */
DF_INLINE int64_t df_floor_divide(int64_t dividend, int64_t divisor) {
    return dividend / divisor - (dividend % divisor < 0);
}

DF_INLINE int64_t df_least(int64_t one, int64_t other) { return one < other ? one : other; }
DF_INLINE int64_t df_greatest(int64_t one, int64_t other) { return one > other ? one : other; }

/* These never return NULL: running out of memory ends the process with a message and exit status 3. */
void *df_allocate(size_t size); /* Zeroed. */
void *df_reallocate(void *memory, size_t size);
void df_free(void *memory);
_Noreturn void df_out_of_memory(void);
