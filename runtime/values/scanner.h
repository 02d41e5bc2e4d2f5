/* A place in a text that small parsers move along. Nothing here takes a byte past the end. */
#pragma once

#include <dflow/words.h>

#include <string.h>

typedef struct df_scanner {
    const char *next, *end;
} df_scanner;

DF_INLINE bool df_is_digit(int byte) { return byte >= '0' && byte <= '9'; }
DF_INLINE bool df_is_letter(int byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
DF_INLINE bool df_is_blank(int byte) { return byte == ' ' || byte == '\t'; }
DF_INLINE int df_ascii_lower(int byte) { return byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte; }

/* -1 if it is not a hex digit. */
DF_INLINE int df_hex_value(int byte) {
    if (df_is_digit(byte)) return byte - '0';
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'f' ? (byte | 0x20) - 'a' + 10 : -1;
}

DF_INLINE df_scanner df_scan(df_str text) { return (df_scanner){text.data, text.data + text.size}; }

/* Leaves out the spaces and tabs at both ends. */
DF_INLINE df_scanner df_scan_trimmed(df_str text) {
    df_scanner in = df_scan(text);
    while (in.next < in.end && df_is_blank(*in.next)) in.next++;
    while (in.next < in.end && df_is_blank(in.end[-1])) in.end--;
    return in;
}

DF_INLINE bool df_scan_ended(const df_scanner *in) { return in->next == in->end; }
DF_INLINE df_str df_scan_rest(const df_scanner *in) { return (df_str){in->next, (size_t)(in->end - in->next)}; }
DF_INLINE df_str df_scan_since(const df_scanner *in, const char *start) {
    return (df_str){start, (size_t)(in->next - start)};
}

/* -1 at the end. */
DF_INLINE int df_scan_peek(const df_scanner *in) { return in->next < in->end ? (uint8_t)*in->next : -1; }

/* Those that return bool move only if they return true. */
DF_INLINE bool df_scan_byte(df_scanner *in, char byte) {
    if (df_scan_peek(in) != (uint8_t)byte) return false;
    in->next++;
    return true;
}

static inline bool df_scan_text(df_scanner *in, const char *text) {
    size_t size = strlen(text);
    if (df_scan_rest(in).size < size || memcmp(in->next, text, size) != 0) return false;
    in->next += size;
    return true;
}

/* The first `size` letters of `word`, in any case. */
static inline bool df_scan_letters(df_scanner *in, const char *word, size_t size) {
    if (df_scan_rest(in).size < size) return false;
    for (size_t i = 0; i < size; i++)
        if (df_ascii_lower(in->next[i]) != df_ascii_lower(word[i])) return false;
    in->next += size;
    return true;
}

static inline bool df_scan_word(df_scanner *in, const char *word) { return df_scan_letters(in, word, strlen(word)); }

/* Whether `word`, in any case, is all that is left. */
static inline bool df_scan_rest_is(df_scanner in, const char *word) {
    return df_scan_word(&in, word) && df_scan_ended(&in);
}

DF_INLINE void df_scan_blanks(df_scanner *in) {
    while (df_is_blank(df_scan_peek(in))) in->next++;
}

/* Takes a `+` or `-` if there is one, and tells whether it was `-`. */
DF_INLINE bool df_scan_minus(df_scanner *in) { return !df_scan_byte(in, '+') && df_scan_byte(in, '-'); }

/* A run of digits, perhaps empty. The text must have its padding. */
DF_INLINE df_str df_scan_digits(df_scanner *in) {
    const char *start = in->next;
    uint64_t others;
    do {
        others = df_non_digits(df_load_digits(in->next, 8));
        in->next += others ? __builtin_ctzll(others) / 8 : 8;
    } while (!others && in->next < in->end);
    if (in->next > in->end) in->next = in->end;
    return df_scan_since(in, start);
}

/* As many digits as there are, up to `most`, which is at most 9. */
DF_INLINE bool df_scan_number(df_scanner *in, int least, int most, int *number) {
    int count = 0, value = 0;
    for (; count < most && in->next + count < in->end && df_is_digit(in->next[count]); count++)
        value = value * 10 + (in->next[count] - '0');
    if (count < least) return false;
    in->next += count;
    *number = value;
    return true;
}
