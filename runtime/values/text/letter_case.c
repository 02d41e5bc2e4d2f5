/* Only jobs that change case link Unicode's tables. */
#include <dflow/strings.h>

#include <unicase.h>

#include "runtime/values/text/blocks.h"
#include "runtime/values/text/reserve.h"

/* No mapping makes a code point longer than this many times its size. */
enum { MOST_GROWTH = 3 };

typedef uint8_t *unicode_mapping(const uint8_t *text, size_t size, const char *language, uninorm_t form, uint8_t *to,
                                 size_t *room);

typedef struct mappings {
    signed char first; /* Of the 26 ASCII letters that change. */
    ucs4_t (*simple)(ucs4_t code_point);
    unicode_mapping *full;
} mappings;

/* It may become several code points, or depend on its neighbours. */
static bool has_special_case(uint32_t code_point) {
    if (code_point < 0x1e96)
        return code_point == 0xdf || code_point == 0x130 || code_point == 0x149 || code_point == 0x1f0 ||
               code_point == 0x390 || code_point == 0x3a3 || code_point == 0x3b0 || code_point == 0x587;
    return code_point <= 0x1e9a || (code_point >= 0x1f50 && code_point <= 0x1ffc) ||
           (code_point >= 0xfb00 && code_point <= 0xfb17);
}

/* A code point at a time is several times as fast as the full rules. NULL if the text needs those. */
static char *map_each(char *to, df_str text, mappings map) {
    for (const char *next = text.data; next < text.data + text.size;) {
        uint32_t code_point = df_utf8_decode(&next);
        if (code_point < 0x80)
            *to++ = (char)(code_point ^ (code_point - (uint32_t)map.first < 26 ? 0x20 : 0));
        else if (has_special_case(code_point))
            return NULL;
        else
            to = df_utf8_encode(to, map.simple(code_point));
    }
    return to;
}

static df_str map_unicode(df_arena *arena, df_str text, mappings map) {
    size_t size = text.size * MOST_GROWTH;
    char *start = df_arena_bytes(arena, size), *end = map_each(start, text, map);
    if (!end && (char *)map.full((const uint8_t *)text.data, text.size, NULL, NULL, (uint8_t *)start, &size) != start)
        df_out_of_memory();
    return df_finish_text(arena, start, end ? end : start + size);
}

DF_INLINE df_str map_case(df_arena *arena, df_str text, mappings map) {
    char *start = df_arena_bytes(arena, text.size);
    for (size_t at = 0; at < text.size; at += DF_BLOCK_BYTES) {
        df_block block = df_load_block(text.data + at);
        if (DF_UNLIKELY(df_top_bits(block) & df_bits_within(text.size - at))) {
            df_give_back(arena, start);
            return map_unicode(arena, text, map);
        }
        block ^= (block >= map.first) & (block <= (signed char)(map.first + 25)) & 0x20;
        __builtin_memcpy(start + at, &block, sizeof block);
    }
    return (df_str){start, text.size};
}

df_str df_str_lower(df_context *context, df_str text) {
    return map_case(&context->arena, text, (mappings){'A', uc_tolower, u8_tolower});
}

df_str df_str_upper(df_context *context, df_str text) {
    return map_case(&context->arena, text, (mappings){'a', uc_toupper, u8_toupper});
}
