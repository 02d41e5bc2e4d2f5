#include <dflow/print.h>

#include <math.h>
#include <string.h>

#include "runtime/values/numbers/float_digits.h"
#include "runtime/values/numbers/magnitude.h"
#include "runtime/values/numbers/print_digits.h"

/* A float has an exponent unless its point comes after this many of its digits. */
enum { FIRST_PLAIN_POINT = -3, LAST_PLAIN_POINT = 16 };

static char *print_sign(char *to, bool negative) {
    *to = '-';
    return to + negative;
}

static inline char *print_unsigned(char *to, uint64_t number) {
    if (number < 100000000) return df_print_small_int(to, (uint32_t)number);
    return df_print_digits(print_unsigned(to, number / 100000000), number % 100000000, 8);
}

static char *print_magnitude(char *to, df_magnitude magnitude) {
    if (magnitude >> 64 == 0) return print_unsigned(to, (uint64_t)magnitude);
    return df_print_digits(print_magnitude(to, magnitude / 100000000), magnitude % 100000000, 8);
}

char *df_print_any_int(char *to, int64_t value) {
    return print_unsigned(print_sign(to, value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* Puts a point before the last `scale` of the digits [start, end), with zeros in front where they are too few. */
static char *insert_point(char *start, char *end, int scale) {
    int count = (int)(end - start);
    if (count <= scale) {
        memmove(start + 2 + scale - count, start, (size_t)count);
        memset(start, '0', (size_t)(2 + scale - count));
        start[1] = '.';
        return start + 2 + scale;
    }
    char *point = end - scale;
    memmove(point + 1, point, (size_t)scale);
    *point = '.';
    return end + 1;
}

/* For up to 8 digits, of which fewer follow the point. It has no division and no branch. */
static char *print_short_decimal(char *to, uint32_t magnitude, int scale) {
    uint64_t digits = df_number_to_digits(magnitude), text = digits | DF_EACH_BYTE('0');
    int whole = 8 - scale, zeros = __builtin_ctzll(digits | (uint64_t)1 << 8 * (whole - 1)) / 8;
    df_store64(to, text >> 8 * zeros);
    to += whole - zeros;
    df_store64(to, text >> 8 * whole << 8 | '.');
    return to + 1 + scale;
}

char *df_print_decimal(char *to, df_decimal value, int scale) {
    df_magnitude magnitude = df_magnitude_of(value);
    to = print_sign(to, value < 0);
    if (scale == 0) return print_magnitude(to, magnitude);
    if (scale < 8 && magnitude < 100000000) return print_short_decimal(to, (uint32_t)magnitude, scale);
    if (scale > 8 || magnitude >> 64) return insert_point(to, print_magnitude(to, magnitude), scale);
    uint64_t digits = (uint64_t)magnitude, unit = df_power_of_ten(scale);
    to = print_unsigned(to, digits / unit);
    *to++ = '.';
    return df_print_digits(to, (uint32_t)(digits % unit), scale);
}

static char *print_whole_float(char *to, uint64_t magnitude) { return mempcpy(print_unsigned(to, magnitude), ".0", 2); }

/* Most floats in data have few digits. No two numbers of 15 digits read as the same float, so if the nearest count of
 * millionths reads back it is the shortest form. NULL otherwise. */
static char *print_millionths(char *to, double magnitude) {
    if (magnitude < 1e-4 || magnitude >= 1e9) return NULL;
    int64_t millionths = (int64_t)(magnitude * 1e6 + 0.5);
    if ((double)millionths / 1e6 != magnitude) return NULL;
    to = print_unsigned(to, (uint64_t)millionths / 1000000);
    uint64_t fraction = df_number_to_digits((uint32_t)((uint64_t)millionths % 1000000)) >> 16;
    *to++ = '.';
    df_store64(to, fraction | DF_EACH_BYTE('0'));
    return to + 8 - __builtin_clzll(fraction | 1) / 8;
}

char *df_print_float(char *to, double value) {
    to = print_sign(to, signbit(value));
    double magnitude = fabs(value);
    char *end = print_millionths(to, magnitude);
    if (end) return end;
    if (magnitude < 1e16 && (double)(int64_t)magnitude == magnitude) return print_whole_float(to, (uint64_t)magnitude);

    df_float_digits number = df_shortest_digits(magnitude);
    end = print_unsigned(to, number.digits);
    int count = (int)(end - to), point = count + number.exponent;
    if (point >= FIRST_PLAIN_POINT && point <= LAST_PLAIN_POINT) return insert_point(to, end, -number.exponent);
    if (count > 1) end = insert_point(to, end, count - 1);
    *end++ = 'e';
    return df_print_any_int(end, point - 1);
}
