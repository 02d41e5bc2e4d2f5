/* Numbers in every spelling. One scanner finds the parts of a numeral, and each type takes its value from those. */
#include "runtime/values/numbers/numeral.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/values/numbers/float_digits.h"
#include "runtime/values/numbers/magnitude.h"
#include "runtime/values/scanner.h"

enum {
    MOST_PLAIN_DIGITS = 19,
    GREATEST_EXPONENT = 1 << 30, /* More than the digits of any record can make up for. */
    DECIDING_DIGITS = 800,       /* No tie between two floats has as many. */
};

typedef struct numeral {
    bool negative;
    df_str whole, fraction;
    bool has_mark, has_exponent;
    int64_t exponent; /* Of the last digit. */
} numeral;

static bool scan_exponent(df_scanner *in, int64_t *exponent) {
    bool negative = df_scan_minus(in);
    df_str digits = df_scan_digits(in);
    int64_t magnitude = 0;
    for (size_t i = 0; i < digits.size && magnitude < GREATEST_EXPONENT; i++)
        magnitude = magnitude * 10 + (digits.data[i] - '0');
    if (magnitude > GREATEST_EXPONENT) magnitude = GREATEST_EXPONENT;
    *exponent += negative ? -magnitude : magnitude;
    return digits.size > 0;
}

DF_INLINE bool scan_numeral(df_str text, bool comma, numeral *number) {
    df_scanner in = df_scan_trimmed(text);
    number->negative = df_scan_minus(&in);
    number->whole = df_scan_digits(&in);
    number->has_mark = df_scan_byte(&in, '.') || (comma && df_scan_byte(&in, ','));
    number->fraction = df_scan_digits(&in);
    number->exponent = -(int64_t)number->fraction.size;
    number->has_exponent = df_scan_byte(&in, 'e') || df_scan_byte(&in, 'E');
    if (number->has_exponent && !scan_exponent(&in, &number->exponent)) return false;
    return df_scan_ended(&in) && number->whole.size + number->fraction.size > 0;
}

static size_t digit_count(const numeral *number) { return number->whole.size + number->fraction.size; }

static char digit_at(const numeral *number, size_t index) {
    return *(index < number->whole.size ? number->whole.data + index
                                        : number->fraction.data + (index - number->whole.size));
}

static size_t first_nonzero(const numeral *number, size_t from) {
    while (from < digit_count(number) && digit_at(number, from) == '0') from++;
    return from;
}

DF_INLINE uint64_t append_few_digits(uint64_t number, const char *digits, size_t count) {
    for (; count >= 8; digits += 8, count -= 8)
        number = number * 100000000 + df_digits_to_number(df_load_digits(digits, 8));
    return count ? number * df_power_of_ten((int)count) + df_digits_to_number(df_load_digits(digits, count)) : number;
}

/* The number that the first `count` digits spell. */
DF_INLINE df_magnitude leading_digits(const numeral *number, size_t count) {
    if (DF_LIKELY(count <= MOST_PLAIN_DIGITS)) {
        size_t whole = count < number->whole.size ? count : number->whole.size;
        return append_few_digits(append_few_digits(0, number->whole.data, whole), number->fraction.data, count - whole);
    }
    df_magnitude magnitude = 0;
    for (size_t i = 0; i < count; i++)
        magnitude = df_magnitude_add(df_magnitude_multiply(magnitude, 10), (df_magnitude)(digit_at(number, i) - '0'));
    return magnitude;
}

DF_INLINE df_text_problem to_decimal(const numeral *number, int scale, bool rounds, df_decimal *value) {
    int64_t shift = number->exponent + scale, kept = (int64_t)digit_count(number) + (shift < 0 ? shift : 0);
    size_t cut = kept > 0 ? (size_t)kept : 0;
    df_magnitude magnitude = leading_digits(number, cut);
    if (shift > 0) magnitude = df_append_zeros(magnitude, shift);
    if (shift < 0 && rounds) magnitude = df_magnitude_add(magnitude, kept >= 0 && digit_at(number, cut) >= '5');
    if (!df_with_sign(magnitude, number->negative, value)) return DF_TEXT_OUT_OF_RANGE;
    return rounds || first_nonzero(number, cut) == digit_count(number) ? DF_READABLE : DF_TEXT_TOO_PRECISE;
}

/* The usual spelling: digits that fit 64 bits, with perhaps a `-` before them and a point among them. */
DF_INLINE bool scan_plain(df_str text, bool *negative, df_float_digits *number) {
    df_scanner in = df_scan(text);
    *negative = text.size > 0 && text.data[0] == '-';
    in.next += *negative;
    df_str whole = df_scan_digits(&in);
    df_str fraction = df_scan_byte(&in, '.') ? df_scan_digits(&in) : (df_str){in.next, 0};
    if (!df_scan_ended(&in) || whole.size + fraction.size - 1 >= MOST_PLAIN_DIGITS) return false;
    number->digits = append_few_digits(append_few_digits(0, whole.data, whole.size), fraction.data, fraction.size);
    number->exponent = -(int)fraction.size;
    return true;
}

static df_text_problem parse_decimal(df_str text, int scale, bool comma, bool rounds, df_decimal *value) {
    numeral number;
    return scan_numeral(text, comma, &number) ? to_decimal(&number, scale, rounds, value) : DF_TEXT_MALFORMED;
}

df_text_problem df_parse_any_decimal(df_str text, int scale, bool comma, df_decimal *value) {
    bool negative;
    df_float_digits plain;
    if (scale > MOST_PLAIN_DIGITS || !scan_plain(text, &negative, &plain) || scale + plain.exponent < 0)
        return parse_decimal(text, scale, comma, false, value);
    df_decimal magnitude = (df_decimal)plain.digits * df_power_of_ten(scale + plain.exponent);
    *value = negative ? -magnitude : magnitude;
    return DF_READABLE;
}

df_text_problem df_parse_rounded_decimal(df_str text, int scale, df_decimal *value) {
    return parse_decimal(text, scale, false, true, value);
}

df_text_problem df_parse_scaled_int(df_str text, int scale, bool comma, int64_t *value) {
    df_decimal wide = 0;
    df_text_problem problem = df_parse_decimal(text, scale, comma, &wide);
    *value = (int64_t)wide;
    return problem == DF_READABLE && !df_decimal_is_small(wide) ? DF_TEXT_OUT_OF_RANGE : problem;
}

df_text_problem df_parse_any_int(df_str text, int64_t *value) {
    bool negative;
    df_float_digits plain;
    if (scan_plain(text, &negative, &plain) && text.data[text.size - 1] != '.' && !plain.exponent &&
        plain.digits <= INT64_MAX) {
        *value = negative ? -(int64_t)plain.digits : (int64_t)plain.digits;
        return DF_READABLE;
    }
    numeral number;
    if (!scan_numeral(text, false, &number) || number.has_exponent) return DF_TEXT_MALFORMED;
    if (number.has_mark) return DF_TEXT_HAS_FRACTION;
    df_magnitude magnitude = leading_digits(&number, number.whole.size);
    *value = (int64_t)(number.negative ? -magnitude : magnitude);
    return magnitude <= (df_magnitude)INT64_MAX + number.negative ? DF_READABLE : DF_TEXT_OUT_OF_RANGE;
}

/* The C library gets digits and an exponent but no decimal mark, so its locale does not matter. */
static double long_numeral_to_float(const numeral *number) {
    char text[DECIDING_DIGITS + 32];
    size_t next = first_nonzero(number, 0), size = 0;
    while (next < digit_count(number) && size < DECIDING_DIGITS) text[size++] = digit_at(number, next++);
    text[size++] = first_nonzero(number, next) < digit_count(number) ? '1' : '0';
    long long exponent = number->exponent + (long long)(digit_count(number) - next) - 1;
    snprintf(text + size, sizeof text - size, "e%lld", exponent);
    return strtod(text, NULL);
}

__attribute__((noinline)) static df_text_problem parse_float(df_str text, bool comma, double *value) {
    numeral number;
    if (!scan_numeral(text, comma, &number)) return DF_TEXT_MALFORMED;
    df_magnitude digits = leading_digits(&number, digit_count(&number));
    double magnitude = digits >> 64 || number.exponent < -GREATEST_EXPONENT
                           ? long_numeral_to_float(&number)
                           : df_float_from_digits((df_float_digits){(uint64_t)digits, (int)number.exponent});
    *value = number.negative ? -magnitude : magnitude;
    return isfinite(magnitude) ? DF_READABLE : DF_TEXT_OUT_OF_RANGE;
}

df_text_problem df_parse_any_float(df_str text, bool comma, double *value) {
    bool negative;
    df_float_digits plain;
    if (!scan_plain(text, &negative, &plain)) return parse_float(text, comma, value);
    *value = copysign(df_float_from_digits(plain), 0.5 - negative);
    return DF_READABLE;
}
