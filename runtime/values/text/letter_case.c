/* Only jobs that change case link Unicode's tables. */
#include <dflow/strings.h>

#include <unicase.h>

#include "runtime/values/text/blocks.h"
#include "runtime/values/text/reserve.h"

/* No mapping makes a code point longer than this many times its size. */
enum { MOST_GROWTH = 3 };

typedef uint8_t *unicode_mapping(const uint8_t *text, size_t size, const char *language, uninorm_t form, uint8_t *to,
                                 size_t *room);

static df_str map_unicode(df_arena *arena, df_str text, unicode_mapping *map) {
    size_t size = text.size * MOST_GROWTH;
    char *start = df_arena_bytes(arena, size);
    if ((char *)map((const uint8_t *)text.data, text.size, NULL, NULL, (uint8_t *)start, &size) != start)
        df_out_of_memory();
    return df_finish_text(arena, start, start + size);
}

/* In ASCII text, flips the case of the 26 letters from `first`. */
DF_INLINE df_str map_case(df_arena *arena, df_str text, signed char first, unicode_mapping *map) {
    char *start = df_arena_bytes(arena, text.size);
    for (size_t at = 0; at < text.size; at += DF_BLOCK_BYTES) {
        df_block block = df_load_block(text.data + at);
        if (DF_UNLIKELY(df_top_bits(block) & df_bits_within(text.size - at))) {
            df_give_back(arena, start);
            return map_unicode(arena, text, map);
        }
        block ^= (block >= first) & (block <= (signed char)(first + 25)) & 0x20;
        __builtin_memcpy(start + at, &block, sizeof block);
    }
    return (df_str){start, text.size};
}

df_str df_str_lower(df_context *context, df_str text) { return map_case(&context->arena, text, 'A', u8_tolower); }

df_str df_str_upper(df_context *context, df_str text) { return map_case(&context->arena, text, 'a', u8_toupper); }
