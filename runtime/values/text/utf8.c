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

typedef uint8_t byte_block __attribute__((vector_size(DF_BLOCK_BYTES)));

/* The rules of `sequence_size` for a block at once. Each byte is judged by the three before it, which must exist. */
DF_INLINE bool block_is_valid(const char *bytes) {
    byte_block here = (byte_block)df_load_block(bytes), previous = (byte_block)df_load_block(bytes - 1);
    df_block must_continue = (previous >= 0xc0) | ((byte_block)df_load_block(bytes - 2) >= 0xe0) |
                             ((byte_block)df_load_block(bytes - 3) >= 0xf0);
    df_block wrong = (must_continue ^ ((here & 0xc0) == 0x80)) | ((here & 0xfe) == 0xc0) | (here >= 0xf5);
    wrong |= ((previous == 0xe0) & (here <= 0x9f)) | ((previous == 0xed) & (here >= 0xa0));
    wrong |= ((previous == 0xf0) & (here <= 0x8f)) | ((previous == 0xf4) & (here >= 0x90));
    return !df_top_bits(wrong);
}

/* Passes over valid blocks until one is all ASCII. Both `start` and the result lie between code points. */
static size_t skip_valid_blocks(df_str text, size_t start) {
    size_t at = start;
    while (at >= 3 && at + DF_BLOCK_BYTES <= text.size && df_top_bits(df_load_block(text.data + at)) &&
           block_is_valid(text.data + at))
        at += DF_BLOCK_BYTES;
    while (at > start && df_utf8_continues(text.data[at - 1])) at--;
    return at > start && (uint8_t)text.data[at - 1] >= 0xc0 ? at - 1 : at;
}

size_t df_utf8_valid_size(df_str text) {
    for (size_t at = skip_ascii(text, 0); at < text.size;) {
        size_t size = sequence_size(text.data + at, text.size - at);
        if (size == 0) return at;
        at = skip_ascii(text, skip_valid_blocks(text, at + size));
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
