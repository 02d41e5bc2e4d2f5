/* Scalars as text. Each function writes at `to` and returns the end of its text, with no zero byte after it. It needs
 * the stated room, all of which it may scribble on. */
#pragma once

#include <dflow/words.h>

enum {
    DF_PRINT_ROOM = 64,    /* For any bool, number, timestamp or duration. */
    DF_EXCERPT_ROOM = 128, /* For df_print_excerpt. */
    DF_BYTES_GROWTH = 4,   /* df_print_bytes needs this much for each byte. */
};

DF_INLINE char *df_print_bool(char *to, bool value) {
    df_store64(to, df_load64(value ? "true\0\0\0" : "false\0\0"));
    return to + 5 - value;
}

/* A number below 10^8. */
DF_INLINE char *df_print_small_int(char *to, uint32_t value) {
    uint64_t digits = df_number_to_digits(value);
    int zeros = __builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    df_store64(to, (digits | DF_EACH_BYTE('0')) >> 8 * zeros);
    return to + 8 - zeros;
}

char *df_print_any_int(char *to, int64_t value);

DF_INLINE char *df_print_int(char *to, int64_t value) {
    return (uint64_t)value < 100000000 ? df_print_small_int(to, (uint32_t)value) : df_print_any_int(to, value);
}

/* The fewest digits that read back as the same float: `3.0`, `0.0001`, `1.5e-5`, `1e16`. */
char *df_print_float(char *to, double value);
/* With exactly `scale` fraction digits. */
char *df_print_decimal(char *to, df_decimal value, int scale);
/* `2026-01-01T00:00:10Z`, with 3 or 6 fraction digits when needed. A year outside 0 to 9999 has a sign. */
char *df_print_timestamp(char *to, int64_t value);
/* Milliseconds, with a fraction when needed. */
char *df_print_duration(char *to, int64_t value);
/* For people, in the largest unit that divides it: `90s`. */
char *df_print_duration_literal(char *to, int64_t value);
/* As text, with `\xNN` for what is not UTF-8. */
char *df_print_bytes(char *to, df_str bytes);
/* Any bytes for a message: in quotes, with escapes, and cut short with `...`. Valid UTF-8 on one line. */
char *df_print_excerpt(char *to, df_str text);
