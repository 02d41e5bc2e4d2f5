#include "runtime/values/text/utf8.h"

#include "runtime/values/text/blocks.h"

/* Rules out overlong forms, surrogates and what is past U+10FFFF. */
DF_INLINE size_t sequence_size(const char *bytes, size_t remaining) {
    uint8_t lead = (uint8_t)bytes[0], second = (uint8_t)bytes[1];
    if (lead < 0x80) return 1;
    if (remaining < 2 || !df_utf8_continues(bytes[1])) return 0;
    if (lead < 0xe0) return lead >= 0xc2 ? 2 : 0;
    if (remaining < 3 || !df_utf8_continues(bytes[2])) return 0;
    if (lead < 0xf0) return (lead == 0xe0 && second < 0xa0) || (lead == 0xed && second >= 0xa0) ? 0 : 3;
    if (remaining < 4 || !df_utf8_continues(bytes[3]) || lead > 0xf4) return 0;
    return (lead == 0xf0 && second < 0x90) || (lead == 0xf4 && second >= 0x90) ? 0 : 4;
}

size_t df_utf8_first_size(df_str text) { return sequence_size(text.data, text.size); }

/* The first offset from `at` that is not ASCII, or one at or past the end. */
DF_INLINE size_t skip_ascii(df_str text, size_t at) {
    for (; at + 64 <= text.size; at += 64) {
        const char *bytes = text.data + at;
        df_block any = df_load_block(bytes) | df_load_block(bytes + 16);
        if (df_top_bits(any | df_load_block(bytes + 32) | df_load_block(bytes + 48))) break;
    }
    for (; at < text.size; at += DF_BLOCK_BYTES) {
        uint32_t others = df_top_bits(df_load_block(text.data + at));
        if (others) return at + (size_t)__builtin_ctz(others);
    }
    return at;
}

size_t df_utf8_valid_size(df_str text) {
    for (size_t at = skip_ascii(text, 0); at < text.size; at = skip_ascii(text, at)) {
        do {
            size_t size = sequence_size(text.data + at, text.size - at);
            if (size == 0) return at;
            at += size;
        } while (at < text.size && (uint8_t)(text.data[at] | text.data[at + 1]) >= 0x80);
    }
    return text.size;
}

char *df_utf8_encode(char *to, uint32_t code_point) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    *to++ = (char)(leads[following] | code_point >> 6 * following);
    while (following--) *to++ = (char)(0x80 | (code_point >> 6 * following & 0x3f));
    return to;
}
