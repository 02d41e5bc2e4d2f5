/* Four cells at a time, one in each 64-bit lane. Only for x86-64. */
#pragma once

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

#define EACH_LANE(F) ((Lanes){(int64_t)F(0), (int64_t)F(1), (int64_t)F(2), (int64_t)F(3)})

/* By 64 or more gives zero. */
DF_INLINE SCAN_TARGET Lanes shift_up(Lanes lanes, Lanes bits) { return _mm256_sllv_epi64(lanes, bits); }

DF_INLINE SCAN_TARGET Lanes multiply(Lanes small, Lanes other) { return _mm256_mul_epu32(small, other); }

DF_INLINE SCAN_TARGET Lanes are_digits(Lanes digits) { return _mm256_subs_epu8(digits, _mm256_set1_epi8(9)) == 0; }

DF_INLINE SCAN_TARGET Lanes to_number(Lanes digits) {
    __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    Lanes fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    return multiply(fours, (Lanes){0} + 10000) + (Lanes)((UnsignedLanes)fours >> 32);
}

DF_INLINE SCAN_TARGET Lanes with_sign(Lanes magnitude, Lanes is_negative) {
    return (Lanes)((UnsignedLanes)(magnitude ^ is_negative) - (UnsignedLanes)is_negative);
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

/* The last eight characters of a cell that has 9 to 40. */
DF_INLINE uint64_t load_tail(const char *text, const uint32_t *bounds) {
    return df_load64(text + (bounds[1] - bounds[0] - 10 < 32 ? bounds[1] - 8 : 0));
}

DF_INLINE SCAN_TARGET Lanes load_tails(df_column column) {
#define TAIL(lane) load_tail(column.text, column.bounds + (lane)*column.stride)
    return EACH_LANE(TAIL);
}

/* Up to 16 characters as digit values, behind leading zeros. */
typedef struct Digits {
    Lanes high, low;
} Digits;

DF_INLINE SCAN_TARGET bool has_long(Cells cells) { return _mm256_movemask_epi8((cells.size > 8) & (cells.size < 17)); }

/* The work on `high` falls away where `is_long` is a constant false. */
DF_INLINE SCAN_TARGET Digits load_digits(df_column column, Cells cells, bool is_long) {
    Lanes low = shift_up(cells.head, 64 - (cells.size << 3));
    if (!is_long) return (Digits){.low = low};
    return (Digits){shift_up(cells.head, 128 - (cells.size << 3)),
                    low | ((load_tails(column) ^ (int64_t)DF_EACH_BYTE('0')) & (cells.size > 8))};
}

DF_INLINE SCAN_TARGET Lanes to_magnitude(Digits digits, bool is_long) {
    return to_number(digits.low) + (is_long ? multiply(to_number(digits.high), (Lanes){0} + 100000000) : (Lanes){0});
}

/* `least` is how many of the characters are not digits. */
DF_INLINE SCAN_TARGET Lanes is_number(Cells cells, Digits digits, Lanes least, bool is_long) {
    Lanes is_valid = are_digits(digits.low) & (cells.size > least) & (cells.size < 17);
    if (is_long) is_valid &= are_digits(digits.high);
    return is_valid;
}

DF_INLINE SCAN_TARGET Lanes to_ints(df_column column, Cells cells, bool is_long) {
    Digits digits = load_digits(column, cells, is_long);
    return if_valid(is_number(cells, digits, -cells.is_negative, is_long),
                    with_sign(to_magnitude(digits, is_long), cells.is_negative));
}

DF_INLINE SCAN_TARGET Lanes parse_ints(df_column column) {
    Cells cells = load_cells(column);
    return has_long(cells) ? to_ints(column, cells, true) : to_ints(column, cells, false);
}
