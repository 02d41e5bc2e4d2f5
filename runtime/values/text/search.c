/* Finding one string in another: contains, replace and split. In valid UTF-8 equal bytes are equal code points. */
#include <dflow/strings.h>

#include <string.h>

#include "runtime/values/text/blocks.h"
#include "runtime/values/text/reserve.h"
#include "runtime/values/text/utf8.h"

/* Up to this size a text gets room for the most parts that it could have, which saves counting them. */
enum { LONGEST_UNCOUNTED_TEXT = 1024 };

/* Keys such as UUIDs and addresses differ in size, so up to four blocks are compared with no branch on that. */
bool df_same_long_bytes(const char *left, const char *right, size_t size) {
    enum { BLOCKS = 4 };
    if (size > BLOCKS * (size_t)DF_BLOCK_BYTES) return memcmp(left, right, size) == 0;
    df_block same = ~(df_block){0};
#pragma GCC unroll 4
    for (int64_t block = 0; block < BLOCKS; block++) {
        int64_t at = df_least(block * DF_BLOCK_BYTES, (int64_t)size - DF_BLOCK_BYTES);
        same &= df_load_block(left + at) == df_load_block(right + at);
    }
    return df_top_bits(same) == df_bits_within(DF_BLOCK_BYTES);
}

/* Where `part`, which is not empty, first occurs in [from, end), or NULL. Linear in the text. */
static const char *find(const char *from, const char *end, df_str part) {
    size_t size = (size_t)(end - from);
    if (part.size > size) return NULL;
    if (part.size > DF_BLOCK_BYTES) return memmem(from, size, part.data, part.size);
    size_t last = part.size - 1, starts = size - last;
    for (size_t at = 0; at < starts; at += DF_BLOCK_BYTES) {
        df_block ends_agree = (df_load_block(from + at) == (signed char)part.data[0]) &
                              (df_load_block(from + at + last) == (signed char)part.data[last]);
        for (uint32_t bits = df_top_bits(ends_agree) & df_bits_within(starts - at); bits; bits &= bits - 1) {
            const char *candidate = from + at + __builtin_ctz(bits);
            if (df_same_bytes(candidate, part.data, part.size)) return candidate;
        }
    }
    return NULL;
}

static size_t count_occurrences(df_str text, df_str part) {
    size_t count = 0;
    for (const char *at = text.data; (at = find(at, text.data + text.size, part)); at += part.size) count++;
    return count;
}

static df_str between(const char *start, const char *end) { return (df_str){start, (size_t)(end - start)}; }

bool df_str_contains(df_context *context, df_str text, df_str part) {
    (void)context;
    return part.size == 0 || find(text.data, text.data + text.size, part);
}

df_str df_str_replace(df_context *context, df_str text, df_str old, df_str replacement) {
    size_t count = old.size ? count_occurrences(text, old) : 0;
    if (count == 0) return text;
    size_t size = text.size - count * old.size + count * replacement.size;
    char *start = df_arena_bytes(&context->arena, size), *to = start;
    const char *from = text.data, *end = text.data + text.size;
    while (count--) {
        const char *found = find(from, end, old);
        to = df_str_copy(df_str_copy(to, between(from, found)), replacement);
        from = found + old.size;
    }
    df_str_copy(to, between(from, end));
    return (df_str){start, size};
}

/* Each of these three writes the parts and returns their end. */

static df_str *split_at_byte(df_str text, char separator, df_str *parts) {
    const char *start = text.data;
    for (size_t at = 0; at < text.size; at += 64) {
        for (uint64_t bits = df_equal_bits(text.data + at, text.size - at, separator); bits; bits &= bits - 1) {
            const char *found = text.data + at + __builtin_ctzll(bits);
            *parts++ = between(start, found);
            start = found + 1;
        }
    }
    *parts++ = between(start, text.data + text.size);
    return parts;
}

static df_str *split_at_text(df_str text, df_str separator, df_str *parts) {
    const char *start = text.data, *end = text.data + text.size;
    for (const char *found; (found = find(start, end, separator)); start = found + separator.size)
        *parts++ = between(start, found);
    *parts++ = between(start, end);
    return parts;
}

static df_str *split_code_points(df_str text, df_str *parts) {
    const char *start = text.data, *end = text.data + text.size;
    for (const char *next = start + 1; next < end; next++) {
        if (df_utf8_continues(*next)) continue;
        *parts++ = between(start, next);
        start = next;
    }
    *parts++ = between(start, end);
    return parts;
}

df_list df_str_split(df_context *context, df_str text, df_str separator) {
    bool counts = text.size > LONGEST_UNCOUNTED_TEXT && separator.size;
    size_t most_parts = (counts ? count_occurrences(text, separator) : text.size) + 1;
    df_str *parts = df_arena_allocate(&context->arena, most_parts * sizeof *parts);
    df_str *end = separator.size == 1 ? split_at_byte(text, separator.data[0], parts)
                  : separator.size    ? split_at_text(text, separator, parts)
                                      : split_code_points(text, parts);
    df_give_back(&context->arena, end);
    return (df_list){.items = parts, .count = end - parts};
}
