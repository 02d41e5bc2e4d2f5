/* Timestamps in milliseconds and in the usual spellings of ISO 8601, four cells at a time. */
#include "runtime/formats/scan/scan.h"

#ifdef __x86_64__

#include "runtime/formats/scan/avx2_lanes.h"

DF_INLINE SCAN_TARGET Lanes parse_milliseconds(df_column column) {
    Lanes milliseconds = parse_ints(column);
    Lanes is_valid = (milliseconds >= 0) & (milliseconds < (int64_t)1e14); /* Well inside the years that may be read. */
    return if_valid(is_valid, (Lanes)((UnsignedLanes)milliseconds * DF_MILLISECOND));
}

/* Eight characters from that offset on, less `shape`: zero where they are the same, and digit values for its `0`s. */
DF_INLINE SCAN_TARGET Lanes load_against(df_column column, int offset, const char *shape) {
#define WORD(lane) df_load64(column.text + 1 + offset + (int32_t)column.bounds[(lane)*column.stride])
    return EACH_LANE(WORD) ^ (int64_t)df_load64(shape);
}

/* Not zero in a byte that is above that of `limits`. */
DF_INLINE SCAN_TARGET Lanes excess(Lanes bytes, uint64_t limits) {
    return _mm256_subs_epu8(bytes, (Lanes){0} + (int64_t)limits);
}

DF_INLINE SCAN_TARGET Lanes shift_down(Lanes lanes, Lanes bits) { return _mm256_srlv_epi64(lanes, bits); }
DF_INLINE SCAN_TARGET Lanes byte_of(Lanes lanes, int index) {
    return (Lanes)((UnsignedLanes)lanes >> 8 * index) & 0xff;
}

/* The value of each byte and the next as two digits. */
DF_INLINE SCAN_TARGET Lanes digit_pairs(Lanes digits) {
    UnsignedLanes each = (UnsignedLanes)digits;
    return (Lanes)((each << 3) + (each << 1) + (each >> 8));
}

typedef struct Counts {
    Lanes count, faults;
} Counts;

/* Years count from March, so a leap day comes last. That day itself is left to the full rules, as is the year 0. */
DF_INLINE SCAN_TARGET Counts count_days(Lanes year, Lanes month, Lanes day) {
    __m256i lengths = NIBBLE_TABLE(0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0, 0, 0);
    Lanes faults = (year == 0) | (month > 12) | (day == 0) | (day > _mm256_shuffle_epi8(lengths, month));
    Lanes is_early = month < 3;
    year += is_early;
    Lanes centuries = (Lanes)((UnsignedLanes)multiply(year, (Lanes){0} + 5243) >> 19);
    UnsignedLanes quarter_days = (UnsignedLanes)multiply(year, (Lanes){0} + 1461);
    UnsignedLanes before_month = (UnsignedLanes)(multiply(month + (is_early & 12), (Lanes){0} + 979) - 2919) >> 5;
    return (Counts){(Lanes)((quarter_days >> 2) + ((UnsignedLanes)centuries >> 2) + before_month) - centuries + day,
                    faults};
}

/* What follows the seconds, in `size` characters: perhaps a point with up to six digits, and then perhaps `Z`. */
DF_INLINE SCAN_TARGET Counts count_microseconds(df_column column, Lanes size, bool needs_z) {
    Lanes text = load_against(column, 19, ".0000000");
    Lanes has_z =
        (size > 0) & (((shift_down(text, (size - 1) << 3) & 0xff) ^ (('.' ^ '0') & (size == 1))) == ('Z' ^ '0'));
    size += has_z;
    Lanes digits = text & (shift_up((Lanes){0} + 1, size << 3) - 1);
    Lanes faults = excess(digits, 0x0009090909090900) | (size == 1) | (size > 7) | (needs_z ? ~has_z : (Lanes){0});
    return (Counts){to_number((Lanes)((UnsignedLanes)digits << 8)), faults};
}

/* ISO 8601 in UTC: a date alone, or with a time that has seconds. */
DF_INLINE SCAN_TARGET Lanes parse_times(df_column column, bool needs_z) {
    enum { DAY_OF_1970 = 719469 };
    Lanes size = load_cells(column).size, has_time = size >= 19;
    Lanes head = load_against(column, 0, "0000-00-"), date = load_against(column, 2, "00-00-00");
    Lanes mark = load_against(column, 10, "T0000000") & 0xff, clock = load_against(column, 11, "00:00:00") & has_time;
    Lanes faults =
        excess(head, 0x0009090009090909) | excess(date, 0x0909000909000909) | excess(clock, 0x0909000909000909);
    faults |= ~((size == 10) | (has_time & ((mark == 0) | (mark == ('T' ^ ' ')))));
    head = digit_pairs(head), date = digit_pairs(date), clock = digit_pairs(clock);
    Lanes year = multiply(byte_of(head, 0), (Lanes){0} + 100) + byte_of(date, 0);
    Counts days = count_days(year, byte_of(date, 3), byte_of(date, 6));
    Counts fraction = count_microseconds(column, (size - 19) & has_time, needs_z);
    faults |= days.faults | fraction.faults | excess(clock, 0xff3bffff3bffff17);
    Lanes seconds = multiply(byte_of(clock, 0), (Lanes){0} + 3600) + multiply(byte_of(clock, 3), (Lanes){0} + 60) +
                    byte_of(clock, 6);
    Lanes midnight =
        (Lanes)((UnsignedLanes)multiply(days.count, (Lanes){0} + (DF_DAY >> 13)) << 13) - DAY_OF_1970 * DF_DAY;
    return if_valid(faults == 0, midnight + multiply(seconds, (Lanes){0} + DF_SECOND) + fraction.count);
}

/* A column is expected to spell its timestamps in one way. */
SCAN_TARGET void df_avx2_parse_timestamps(df_column column, const df_style *style, int64_t *numbers) {
    for (; column.count >= LANES; column.count -= LANES, column.bounds += LANES * column.stride, numbers += LANES) {
        bool has_date = _mm256_movemask_epi8(byte_of(load_cells(column).head, 4) == ('-' ^ '0'));
        Lanes parsed = has_date ? parse_times(column, style->zone != NULL) : parse_milliseconds(column);
        __builtin_memcpy(numbers, &parsed, sizeof parsed);
    }
    for (size_t i = 0; i < column.count; i++) numbers[i] = DF_NO_NUMBER;
}

#endif
