/* Ints of up to 16 characters and fractions of up to 8, four cells at a time. */
#include "runtime/formats/scan/scan.h"

#ifdef __x86_64__

#include "runtime/formats/scan/avx2_lanes.h"

typedef struct Fractions {
    Lanes digits, scale, is_valid;
} Fractions;

/* For 0 to 7. */
DF_INLINE SCAN_TARGET Lanes power_of_ten(Lanes exponent) {
    __m256i powers = _mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000);
    return _mm256_permutevar8x32_epi32(powers, exponent) & UINT32_MAX;
}

/* The digits before the first mark move up one place, over it. */
DF_INLINE SCAN_TARGET Fractions parse_fractions(Cells cells, char mark) {
    Lanes digits = shift_up(cells.head, 64 - (cells.size << 3));
    UnsignedLanes marks = (UnsignedLanes)(((Bytes)digits == ('.' ^ '0')) | ((Bytes)digits == (uint8_t)(mark ^ '0')));
    UnsignedLanes first_mark = marks & -marks;
    Lanes has_mark = marks != 0;
    Lanes before = (Lanes)(first_mark - 1) & has_mark, after = ~((Lanes)((first_mark << 8) - 1) & has_mark);
    digits = (Lanes)((UnsignedLanes)(digits & before) << 8) | (digits & after);
    __m256i counted = (after & has_mark & (int64_t)DF_EACH_BYTE(1));
    return (Fractions){.digits = to_number(digits),
                       .scale = _mm256_sad_epu8(counted, _mm256_setzero_si256()),
                       .is_valid =
                           are_digits(digits) & (cells.size + cells.is_negative + has_mark > 0) & (cells.size < 9)};
}

/* For whole numbers below 2^52, which fit the fraction bits of that power of two. */
DF_INLINE SCAN_TARGET Floats to_floats(Lanes numbers) {
    Floats base = (Floats){0} + 0x1p52;
    return (Floats)(numbers | (Lanes)base) - base;
}

/* Both sides of the division are exact, so it rounds correctly. */
DF_INLINE SCAN_TARGET Lanes parse_floats(df_column column, char mark) {
    Cells cells = load_cells(column);
    Fractions fractions = parse_fractions(cells, mark);
    Floats magnitude = to_floats(fractions.digits) / to_floats(power_of_ten(fractions.scale));
    return if_valid(fractions.is_valid, (Lanes)magnitude | (cells.is_negative & INT64_MIN));
}

DF_INLINE SCAN_TARGET Lanes parse_decimals(df_column column, char mark, int scale) {
    Cells cells = load_cells(column);
    Fractions fractions = parse_fractions(cells, mark);
    Lanes lacking = scale - fractions.scale, magnitude = multiply(fractions.digits, power_of_ten(lacking));
    return if_valid(fractions.is_valid & ((lacking & ~7) == 0), with_sign(magnitude, cells.is_negative));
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
