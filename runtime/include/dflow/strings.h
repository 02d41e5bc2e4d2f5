/* Strings and bytes. The functions that take a context are those of stdlib/strings.dflow, which documents them. */
#pragma once

#include <dflow/context.h>
#include <dflow/words.h>

/* For more than 16 bytes. */
__attribute__((pure)) bool df_same_long_bytes(const char *left, const char *right, size_t size);

/* Whether the first `size` bytes are the same. */
DF_INLINE bool df_same_bytes(const char *left, const char *right, size_t size) {
    if (size > 16) return df_same_long_bytes(left, right, size);
    uint64_t first = (df_load64(left) ^ df_load64(right)) & df_prefix_mask(size, 0);
    uint64_t second = (df_load64(left + 8) ^ df_load64(right + 8)) & df_prefix_mask(size, 1);
    return (first | second) == 0;
}

/* Against a short literal this is a word compare with no branch. */
DF_INLINE bool df_str_equal(df_str left, df_str right) {
    size_t size = __builtin_constant_p(left.size) ? left.size : right.size;
    if (__builtin_constant_p(size) && size <= 16)
        return (left.size == right.size) & df_same_bytes(left.data, right.data, size);
    return left.size == right.size && df_same_bytes(left.data, right.data, size);
}

/* Below, at or above 0. The order of UTF-8 bytes is that of code points. */
DF_INLINE int df_str_compare(df_str left, df_str right) {
    size_t shared = left.size < right.size ? left.size : right.size;
    uint64_t mask = df_prefix_mask(shared < 8 ? shared : 8, 0);
    uint64_t left_word = df_load64(left.data) & mask, right_word = df_load64(right.data) & mask;
    if (left_word != right_word) return __builtin_bswap64(left_word) < __builtin_bswap64(right_word) ? -1 : 1;
    int order = shared > 8 ? __builtin_memcmp(left.data + 8, right.data + 8, shared - 8) : 0;
    return order ? order : (left.size > right.size) - (left.size < right.size);
}

/* Returns the end of the copy, and may scribble on the 16 bytes after it: arenas and buffers leave room for that past
 * their newest allocation. */
DF_INLINE char *df_str_copy(char *to, df_str text) {
    if (text.size <= 16)
        __builtin_memmove(to, text.data, 16);
    else
        __builtin_memcpy(to, text.data, text.size);
    return to + text.size;
}

/* A copy that lives as long as the arena. */
DF_INLINE df_str df_str_keep(df_arena *arena, df_str text) {
    char *copy = df_arena_bytes(arena, text.size);
    df_str_copy(copy, text);
    return (df_str){copy, text.size};
}

/* A copy of text that has no padding, such as an argument of the program. */
df_str df_str_from_text(df_arena *arena, const char *text);

df_str df_str_concat(df_context *context, const df_str *parts, size_t count);

/* The size of the longest start of `text` that is whole, valid UTF-8. */
__attribute__((pure)) size_t df_utf8_valid_size(df_str text);
DF_INLINE bool df_utf8_valid(df_str text) { return df_utf8_valid_size(text) == text.size; }

/* Writes 1 to 4 bytes and returns their end. */
char *df_utf8_encode(char *to, uint32_t code_point);

/* Reads one code point of valid UTF-8 and moves past it. */
DF_INLINE uint32_t df_utf8_decode(const char **next) {
    uint32_t code_point = (uint8_t) * (*next)++;
    if (code_point < 0x80) return code_point;
    int following = 1 + (code_point >= 0xe0) + (code_point >= 0xf0);
    code_point &= 0x3fu >> following;
    while (following--) code_point = code_point << 6 | (*(*next)++ & 0x3f);
    return code_point;
}

int64_t df_str_length(df_context *context, df_str text);
df_str df_str_lower(df_context *context, df_str text);
df_str df_str_upper(df_context *context, df_str text);
df_str df_str_trim(df_context *context, df_str text);
df_list df_str_split(df_context *context, df_str text, df_str separator);
df_str df_str_join(df_context *context, df_list parts, df_str separator);
bool df_str_contains(df_context *context, df_str text, df_str part);
df_str df_str_replace(df_context *context, df_str text, df_str old, df_str replacement);
bool df_str_substring(df_context *context, df_str text, int64_t start, int64_t length, df_str *result);
df_str df_str_sha256(df_context *context, df_str text);

DF_INLINE int64_t df_bytes_length(df_context *context, df_str bytes) {
    (void)context;
    return (int64_t)bytes.size;
}

DF_INLINE bool df_str_starts_with(df_context *context, df_str text, df_str start) {
    (void)context;
    return text.size >= start.size && df_same_bytes(text.data, start.data, start.size);
}

DF_INLINE bool df_str_ends_with(df_context *context, df_str text, df_str end) {
    (void)context;
    return text.size >= end.size && df_same_bytes(text.data + text.size - end.size, end.data, end.size);
}
