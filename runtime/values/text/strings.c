/* Joining strings, and the functions that count code points. */
#include <dflow/strings.h>

#include <inttypes.h>
#include <string.h>

#include "runtime/values/text/blocks.h"
#include "runtime/values/text/utf8.h"

df_str df_str_from_text(df_arena *arena, const char *text) {
    size_t size = strlen(text);
    return (df_str){df_arena_text(arena, text, size), size};
}

static size_t total_size(const df_str *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += parts[i].size;
    return size;
}

df_str df_str_concat(df_context *context, const df_str *parts, size_t count) {
    size_t size = total_size(parts, count);
    char *start = df_arena_bytes(&context->arena, size), *to = start;
    for (size_t i = 0; i < count; i++) to = df_str_copy(to, parts[i]);
    return (df_str){start, size};
}

df_str df_str_join(df_context *context, df_list parts, df_str separator) {
    if (parts.count == 0) return DF_STR("");
    const df_str *items = parts.items;
    size_t count = (size_t)parts.count, size = total_size(items, count) + separator.size * (count - 1);
    char *start = df_arena_bytes(&context->arena, size), *to = df_str_copy(start, items[0]);
    for (size_t i = 1; i < count; i++) to = df_str_copy(df_str_copy(to, separator), items[i]);
    return (df_str){start, size};
}

/* How many code points start in the block at `at`. As signed bytes, those that continue one are -128 to -65. */
static int64_t count_in_block(df_str text, size_t at) {
    size_t remaining = text.size - at;
    uint32_t continuing = df_top_bits(df_load_block(text.data + at) < -64) & df_bits_within(remaining);
    int64_t bytes = remaining < DF_BLOCK_BYTES ? (int64_t)remaining : DF_BLOCK_BYTES;
    return continuing ? bytes - __builtin_popcount(continuing) : bytes;
}

int64_t df_str_length(df_context *context, df_str text) {
    (void)context;
    int64_t length = 0;
    for (size_t at = 0; at < text.size; at += DF_BLOCK_BYTES) length += count_in_block(text, at);
    return length;
}

/* The size of the first `count` code points, or of all if there are fewer. */
static size_t prefix_size(df_str text, int64_t count) {
    if ((uint64_t)count >= text.size) return text.size;
    size_t at = 0;
    for (; count >= DF_BLOCK_BYTES && at < text.size; at += DF_BLOCK_BYTES) count -= count_in_block(text, at);
    if (at >= text.size) return text.size;
    if (!(df_top_bits(df_load_block(text.data + at)) & df_bits_within((size_t)count + 1)))
        return at + (size_t)count < text.size ? at + (size_t)count : text.size;
    while (at < text.size && (df_utf8_continues(text.data[at]) || count-- > 0)) at++;
    return at;
}

bool df_str_substring(df_context *context, df_str text, int64_t start, int64_t length, df_str *result) {
    if (start < 0) return df_fault(context, "substring cannot start at %" PRId64 ": positions count from 0", start);
    if (length < 0) return df_fault(context, "substring cannot have the negative length %" PRId64, length);
    size_t skipped = prefix_size(text, start);
    df_str rest = {text.data + skipped, text.size - skipped};
    *result = (df_str){rest.data, prefix_size(rest, length)};
    return true;
}

/* Unicode's White_Space. */
static bool is_space(uint32_t code_point) {
    if (code_point < 0x80) return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
    return code_point == 0x85 || code_point == 0xa0 || code_point == 0x1680 ||
           (code_point >= 0x2000 && code_point <= 0x200a) || code_point == 0x2028 || code_point == 0x2029 ||
           code_point == 0x202f || code_point == 0x205f || code_point == 0x3000;
}

df_str df_str_trim(df_context *context, df_str text) {
    (void)context;
    const char *start = text.data, *end = text.data + text.size;
    for (const char *next = start; next < end && is_space(df_utf8_decode(&next));) start = next;
    while (start < end) {
        const char *last = end - 1;
        while (df_utf8_continues(*last)) last--;
        const char *next = last;
        if (!is_space(df_utf8_decode(&next))) break;
        end = last;
    }
    return (df_str){start, (size_t)(end - start)};
}
