/* Ints, floats and decimals of up to 16 characters, four cells at a time. */
#include "runtime/formats/scan/scan.h"

#ifdef __x86_64__

#include "runtime/formats/scan/avx2_lanes.h"

typedef struct Fractions {
    Lanes digits, scale, is_valid;
} Fractions;

/* Of the exponent's last three bits. */
DF_INLINE SCAN_TARGET Lanes power_of_ten(Lanes exponent) {
    __m256i powers = _mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000);
    return _mm256_permutevar8x32_epi32(powers, exponent) & UINT32_MAX;
}

typedef struct Unmarked {
    Lanes digits, has_mark, scale;
} Unmarked;

/* The digits before the first mark move up one place, over it. */
DF_INLINE SCAN_TARGET Unmarked remove_mark(Lanes digits, char mark) {
    UnsignedLanes marks = (UnsignedLanes)(((Bytes)digits == ('.' ^ '0')) | ((Bytes)digits == (uint8_t)(mark ^ '0')));
    UnsignedLanes first_mark = marks & -marks;
    Lanes has_mark = marks != 0;
    Lanes before = (Lanes)(first_mark - 1) & has_mark, after = ~((Lanes)((first_mark << 8) - 1) & has_mark);
    __m256i counted = (after & has_mark & (int64_t)DF_EACH_BYTE(1));
    return (Unmarked){(Lanes)((UnsignedLanes)(digits & before) << 8) | (digits & after), has_mark,
                      _mm256_sad_epu8(counted, _mm256_setzero_si256())};
}

DF_INLINE SCAN_TARGET Fractions parse_fractions(df_column column, Cells cells, char mark, bool is_long) {
    Digits digits = load_digits(column, cells, is_long);
    Unmarked low = remove_mark(digits.low, mark);
    digits.low = low.digits;
    if (is_long) {
        Unmarked high = remove_mark(digits.high, mark);
        digits.low |= (Lanes)((UnsignedLanes)digits.high >> 56) & low.has_mark;
        digits.high = _mm256_blendv_epi8(high.digits, (Lanes)((UnsignedLanes)digits.high << 8), low.has_mark);
        low.scale |= (high.scale + 8) & high.has_mark;
        low.has_mark |= high.has_mark;
    }
    return (Fractions){to_magnitude(digits, is_long), low.scale,
                       is_number(cells, digits, -(cells.is_negative + low.has_mark), is_long)};
}

/* For whole numbers below 2^52, which fit the fraction bits of that power of two. */
DF_INLINE SCAN_TARGET Floats to_floats(Lanes numbers) {
    Floats base = (Floats){0} + 0x1p52;
    return (Floats)(numbers | (Lanes)base) - base;
}

/* Both sides of the division are exact, so it rounds correctly. */
DF_INLINE SCAN_TARGET Lanes to_real(Cells cells, Fractions fractions, bool is_long) {
    Lanes unit = power_of_ten(fractions.scale);
    if (is_long) unit = multiply(unit, ((fractions.scale > 7) & (100000000 - 1)) + 1);
    Floats magnitude = to_floats(fractions.digits) / to_floats(unit);
    return if_valid(fractions.is_valid & (fractions.digits < INT64_C(1) << 52),
                    (Lanes)magnitude | (cells.is_negative & INT64_MIN));
}

DF_INLINE SCAN_TARGET Lanes parse_floats(df_column column, char mark) {
    Cells cells = load_cells(column);
    if (has_long(cells)) return to_real(cells, parse_fractions(column, cells, mark, true), true);
    return to_real(cells, parse_fractions(column, cells, mark, false), false);
}

DF_INLINE SCAN_TARGET Lanes parse_decimals(df_column column, char mark, int scale) {
    Cells cells = load_cells(column);
    Fractions fractions =
        has_long(cells) ? parse_fractions(column, cells, mark, true) : parse_fractions(column, cells, mark, false);
    Lanes lacking = scale - fractions.scale, unit = power_of_ten(lacking);
    Lanes high = multiply((Lanes)((UnsignedLanes)fractions.digits >> 32), unit);
    Lanes magnitude = (Lanes)(((UnsignedLanes)high << 32) + (UnsignedLanes)multiply(fractions.digits, unit));
    return if_valid(fractions.is_valid & ((lacking & ~7) == 0) & (high < 1 << 30),
                    with_sign(magnitude, cells.is_negative));
}

SCAN_TARGET void df_avx2_parse_numbers(df_column column, const df_type *type, const df_style *style, int64_t *numbers) {
    if (type->kind == DF_TIMESTAMP) return df_avx2_parse_timestamps(column, style, numbers);
    const char mark = style->decimal_comma ? ',' : '.';
    const df_kind kind = type->kind;
    const int scale = type->scale;
    for (; column.count >= LANES; column.count -= LANES, column.bounds += LANES * column.stride, numbers += LANES) {
        Lanes parsed;
        switch (kind) {
        case DF_INT: parsed = parse_ints(column); break;
        case DF_FLOAT: parsed = parse_floats(column, mark); break;
        default: parsed = parse_decimals(column, mark, scale);
        }
        __builtin_memcpy(numbers, &parsed, sizeof parsed);
    }
    for (size_t i = 0; i < column.count; i++) numbers[i] = DF_NO_NUMBER;
}

#endif
