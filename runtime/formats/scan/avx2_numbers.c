/* Parses four cells at a time, one in each 64-bit lane: ints of up to 16 characters and fractions of up to 8. */
#include "runtime/formats/scan/scan.h"

#ifdef __x86_64__

#include "runtime/formats/scan/avx2.h"

enum { LANES = 4 };

/* A comparison gives a mask: -1 where it holds and 0 elsewhere. */
typedef __m256i Lanes;
typedef uint64_t UnsignedLanes __attribute__((vector_size(32)));
typedef uint8_t Bytes __attribute__((vector_size(32)));
typedef double Floats __attribute__((vector_size(32)));

typedef struct Cells {
    Lanes size;
    Lanes head; /* The first eight characters as digit values, with a zero for a minus. */
    Lanes is_negative;
} Cells;

typedef struct Fractions {
    Lanes digits, scale, is_valid;
} Fractions;

#define EACH_LANE(F) ((Lanes){(int64_t)F(0), (int64_t)F(1), (int64_t)F(2), (int64_t)F(3)})

/* By 64 or more gives zero. */
DF_INLINE SCAN_TARGET Lanes shift_up(Lanes lanes, Lanes bits) { return _mm256_sllv_epi64(lanes, bits); }

DF_INLINE SCAN_TARGET Lanes multiply(Lanes small, Lanes other) { return _mm256_mul_epu32(small, other); }

/* For 0 to 7. */
DF_INLINE SCAN_TARGET Lanes power_of_ten(Lanes exponent) {
    __m256i powers = _mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000);
    return _mm256_permutevar8x32_epi32(powers, exponent) & UINT32_MAX;
}

DF_INLINE SCAN_TARGET Lanes are_digits(Lanes digits) { return _mm256_subs_epu8(digits, _mm256_set1_epi8(9)) == 0; }

DF_INLINE SCAN_TARGET Lanes to_number(Lanes digits) {
    __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    Lanes fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    return multiply(fours, (Lanes){0} + 10000) + (Lanes)((UnsignedLanes)fours >> 32);
}

DF_INLINE SCAN_TARGET Lanes with_sign(Lanes magnitude, Lanes is_negative) {
    return (magnitude ^ is_negative) - is_negative;
}

DF_INLINE SCAN_TARGET Lanes if_valid(Lanes is_valid, Lanes numbers) {
    return (numbers & is_valid) | (DF_NO_NUMBER & ~is_valid);
}

DF_INLINE SCAN_TARGET Cells load_cells(df_column column) {
#define BOUNDS(lane) df_load64(column.bounds + (lane)*column.stride)
#define HEAD(lane) df_load64(column.text + 1 + (int32_t)column.bounds[(lane)*column.stride])
    UnsignedLanes bounds = (UnsignedLanes)EACH_LANE(BOUNDS);
    Lanes head = EACH_LANE(HEAD), is_negative = (head & 0xff) == '-';
    return (Cells){.size = (Lanes)((bounds >> 32) - bounds - 1) & UINT32_MAX,
                   .head = head ^ (is_negative & ('-' ^ '0')) ^ (int64_t)DF_EACH_BYTE('0'),
                   .is_negative = is_negative};
}

/* The last eight characters of a cell that has 9 to 16. */
DF_INLINE uint64_t load_tail(const char *text, const uint32_t *bounds) {
    return df_load64(text + (bounds[1] - bounds[0] - 10 < 8 ? bounds[1] - 8 : 0));
}

DF_INLINE SCAN_TARGET Lanes parse_ints(df_column column) {
    Cells cells = load_cells(column);
    Lanes is_long = (cells.size > 8) & (cells.size < 17);
    Lanes is_valid = (cells.size + cells.is_negative > 0) & (cells.size < 17);
    Lanes low = shift_up(cells.head, 64 - (cells.size << 3));
    if (!_mm256_movemask_epi8(is_long))
        return if_valid(is_valid & are_digits(low), with_sign(to_number(low), cells.is_negative));

#define TAIL(lane) load_tail(column.text, column.bounds + (lane)*column.stride)
    Lanes high = shift_up(cells.head, 128 - (cells.size << 3));
    low |= (EACH_LANE(TAIL) ^ (int64_t)DF_EACH_BYTE('0')) & is_long;
    Lanes magnitude = multiply(to_number(high), (Lanes){0} + 100000000) + to_number(low);
    return if_valid(is_valid & are_digits(high) & are_digits(low), with_sign(magnitude, cells.is_negative));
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

SCAN_TARGET void df_avx2_parse_numbers(df_column column, const df_type *type, bool decimal_comma, int64_t *numbers) {
    const char mark = decimal_comma ? ',' : '.';
    const df_kind kind = type->kind;
    const int scale = type->scale;
    for (; column.count >= LANES; column.count -= LANES, column.bounds += LANES * column.stride, numbers += LANES) {
        Lanes parsed;
        if (kind == DF_INT)
            parsed = parse_ints(column);
        else
            parsed = kind == DF_FLOAT ? parse_floats(column, mark) : parse_decimals(column, mark, scale);
        __builtin_memcpy(numbers, &parsed, sizeof parsed);
    }
    for (size_t i = 0; i < column.count; i++) numbers[i] = DF_NO_NUMBER;
}

#endif
