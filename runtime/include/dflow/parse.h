/* Scalars from text. Each function reads the whole of `text`, which may be any bytes, ignoring spaces and tabs around
 * it. `*value` means nothing after a problem. The inline paths take the common spellings; the `any` functions take all.
 *
 * With `comma`, a comma may stand for the decimal point. */
#pragma once

#include <dflow/arena.h>
#include <dflow/words.h>

typedef enum df_text_problem {
    DF_READABLE,
    DF_TEXT_MALFORMED,
    DF_TEXT_OUT_OF_RANGE,
    DF_TEXT_HAS_FRACTION,   /* For an int. */
    DF_TEXT_TOO_PRECISE,    /* It has fraction digits, other than zeros, that the type cannot hold. */
    DF_TEXT_NO_SUCH_TIME,   /* Such as 30 February. */
    DF_TEXT_AMBIGUOUS_DATE, /* Such as 03/04/2026: it needs a time format. */
} df_text_problem;

/* What text of a scalar type looks like, to follow "expected": "a whole number". */
const char *df_text_expected(df_kind kind);
/* What is wrong, to follow the above with nothing between: ", but it is out of range". Empty for DF_TEXT_MALFORMED. */
const char *df_text_problem_clause(df_text_problem problem);

/* See time.h. NULL is UTC. */
typedef struct df_zone df_zone;

df_text_problem df_parse_any_int(df_str text, int64_t *value);
df_text_problem df_parse_any_float(df_str text, bool comma, double *value);
df_text_problem df_parse_any_decimal(df_str text, int scale, bool comma, df_decimal *value);
df_text_problem df_parse_any_timestamp(df_str text, const df_zone *zone, int64_t *value);

/* `true` and `false` in any case, `t` and `f`, `1` and `0`. */
df_text_problem df_parse_bool(df_str text, bool *value);
/* A number of milliseconds, or a literal such as `5s`. */
df_text_problem df_parse_duration(df_str text, bool comma, int64_t *value);
/* Undoes df_print_bytes: `\x80` to `\xff` are bytes, and all else stands for itself. A view, if it has none. */
df_str df_parse_bytes(df_arena *arena, df_str text);

/* A launch param of a scalar type, or an optional one. A duration needs its unit. Unless the type is text, an optional
 * is null if `text` is empty or `null`. A string is a view of `text`, which needs its padding. */
df_text_problem df_parse_param(const df_type *type, df_str text, void *value);
/* As df_text_expected, for a param. */
const char *df_param_expected(const df_type *type);

/* Whether the text is 1 to 16 digits and nothing else. */
DF_INLINE bool df_parse_digits(const char *text, size_t size, uint64_t *number) {
    if (size - 1 < 8) {
        uint64_t digits = df_load_digits(text, size);
        *number = df_digits_to_number(digits);
        return !df_non_digits(digits);
    }
    if (size - 9 >= 8) return false;
    uint64_t high = df_load_digits(text, size - 8), low = df_load_digits(text + size - 8, 8);
    *number = df_digits_to_number(high) * 100000000 + df_digits_to_number(low);
    return !(df_non_digits(high) | df_non_digits(low));
}

/* Whether the text is 1 to 8 characters: digits, with at most one decimal mark among them. */
DF_INLINE bool df_parse_short_number(const char *text, size_t size, bool comma, uint64_t *number, int *scale) {
    if (size - 1 >= 8) return false;
    uint64_t digits = df_load_digits(text, size), others = df_non_digits(digits);
    *scale = 0;
    if (others) {
        int shift = __builtin_ctzll(others) - 7;
        char mark = (char)((digits >> shift) ^ '0');
        if ((mark != '.' && !(comma && mark == ',')) || size == 1) return false;
        uint64_t before = ((uint64_t)1 << shift) - 1;
        digits = (digits & before) << 8 | (digits & ~before << 8);
        *scale = 7 - shift / 8;
    }
    *number = df_digits_to_number(digits);
    return !df_non_digits(digits);
}

/* In each of these the slow path has a variable of its own, so that `*value` can stay in a register. */

DF_INLINE df_text_problem df_parse_int(df_str text, int64_t *value) {
    bool negative = text.data[0] == '-';
    uint64_t number;
    if (DF_LIKELY(df_parse_digits(text.data + negative, text.size - negative, &number))) {
        *value = negative ? -(int64_t)number : (int64_t)number;
        return DF_READABLE;
    }
    int64_t any = 0;
    df_text_problem problem = df_parse_any_int(text, &any);
    *value = any;
    return problem;
}

DF_INLINE df_text_problem df_parse_float(df_str text, bool comma, double *value) {
    bool negative = text.data[0] == '-';
    uint64_t number;
    int scale;
    if (df_parse_short_number(text.data + negative, text.size - negative, comma, &number, &scale)) {
        /* Both sides of the division are exact, so it rounds correctly. */
        double magnitude = (double)(int64_t)number / df_float_power_of_ten(scale);
        *value = negative ? -magnitude : magnitude;
        return DF_READABLE;
    }
    double any = 0;
    df_text_problem problem = df_parse_any_float(text, comma, &any);
    *value = any;
    return problem;
}

DF_INLINE df_text_problem df_parse_decimal(df_str text, int scale, bool comma, df_decimal *value) {
    bool negative = text.data[0] == '-';
    uint64_t number;
    int written;
    if (scale <= 10 && df_parse_short_number(text.data + negative, text.size - negative, comma, &number, &written) &&
        DF_LIKELY(written <= scale)) {
        int64_t magnitude = (int64_t)(number * df_power_of_ten(scale - written));
        *value = negative ? -magnitude : magnitude;
        return DF_READABLE;
    }
    df_decimal any = 0;
    df_text_problem problem = df_parse_any_decimal(text, scale, comma, &any);
    *value = any;
    return problem;
}

/* ISO 8601, in `zone` unless it has an offset, or milliseconds since 1970; either way in the years 0 to 9999. Digits
 * past the microsecond are dropped. */
DF_INLINE df_text_problem df_parse_timestamp(df_str text, const df_zone *zone, int64_t *value) {
    uint64_t milliseconds;
    if (text.size <= 14 && df_parse_digits(text.data, text.size, &milliseconds)) {
        *value = (int64_t)milliseconds * 1000;
        return DF_READABLE;
    }
    int64_t any = 0;
    df_text_problem problem = df_parse_any_timestamp(text, zone, &any);
    *value = any;
    return problem;
}
