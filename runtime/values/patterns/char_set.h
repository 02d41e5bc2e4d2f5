/* Sets of code points, and the classes that patterns name. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>
#include <dflow/value.h>

enum { DF_LAST_CODE_POINT = 0x10ffff, DF_ASCII_COUNT = 128 };

typedef struct df_char_range {
    uint32_t first, last;
} df_char_range;

typedef struct df_char_set {
    const df_char_range *ranges; /* Ascending, with gaps between them. */
    size_t count;
    uint64_t ascii[2];
} df_char_set;

bool df_char_set_search(const df_char_set *set, uint32_t code_point);

DF_INLINE bool df_char_set_has(const df_char_set *set, uint32_t code_point) {
    if (DF_UNLIKELY(code_point >= DF_ASCII_COUNT)) return df_char_set_search(set, code_point);
    return set->ascii[code_point / 64] >> code_point % 64 & 1;
}

/* A set is built in a buffer of ranges, in any order. */
void df_ranges_add(df_buffer *ranges, uint32_t first, uint32_t last);
void df_ranges_add_set(df_buffer *ranges, const df_char_set *set);
void df_ranges_negate(df_buffer *ranges);
/* Adds the other cases of each letter, by Unicode's simple folding. */
void df_ranges_add_cases(df_buffer *ranges);
/* Frees the buffer. */
const df_char_set *df_ranges_finish(df_buffer *ranges, df_arena *arena);

/* Both are false for an unknown name. The first takes POSIX's names, and `d`, `s` and `w`; the second takes general
 * categories, scripts and `Any`. */
bool df_ranges_add_ascii_class(df_buffer *ranges, df_str name);
bool df_ranges_add_unicode_class(df_buffer *ranges, df_str name);
