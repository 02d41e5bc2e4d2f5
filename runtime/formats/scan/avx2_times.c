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

/* What follows the seconds, in `size` characters: perhaps a point with up to six digits. */
DF_INLINE SCAN_TARGET Counts count_microseconds(df_column column, Lanes size) {
    Lanes digits = load_against(column, 19, ".0000000") & (shift_up((Lanes){0} + 1, size << 3) - 1);
    return (Counts){to_number((Lanes)((UnsignedLanes)digits << 8)),
                    excess(digits, 0x0009090909090900) | (size == 1) | (size > 7)};
}

typedef struct Suffixes {
    Lanes size, offset_minutes;
} Suffixes;

/* `Z`, or an offset such as `+02:00`, within the `room` that follows the seconds. Anything else has size 0. */
DF_INLINE SCAN_TARGET Suffixes read_suffixes(df_column column, Lanes room) {
    Lanes tail = load_tails(column), has_z = (byte_of(tail, 7) == 'Z') & (room > 0);
    Lanes is_behind = byte_of(tail, 2) == '-', has_offset = (is_behind | (byte_of(tail, 2) == '+')) & (room > 5);
    if (!_mm256_movemask_epi8(has_offset)) return (Suffixes){.size = -has_z};
    Lanes digits = (Lanes)((UnsignedLanes)tail >> 24) ^ (int64_t)df_load64("00:00\0\0"), pairs = digit_pairs(digits);
    has_offset &= (excess(digits, 0x0909000909) | excess(pairs, 0xffffffff3bffff17)) == 0;
    Lanes minutes = multiply(byte_of(pairs, 0), (Lanes){0} + 60) + byte_of(pairs, 3);
    return (Suffixes){(has_offset & 6) - has_z, with_sign(minutes, is_behind) & has_offset};
}

/* A date alone, or with a time that has seconds. */
DF_INLINE SCAN_TARGET Lanes parse_times(df_column column, bool needs_suffix) {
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
    Suffixes suffixes = read_suffixes(column, (size - 19) & has_time);
    Counts fraction = count_microseconds(column, ((size - 19) & has_time) - suffixes.size);
    if (needs_suffix) faults |= suffixes.size == 0;
    faults |= days.faults | fraction.faults | excess(clock, 0xff3bffff3bffff17);
    Lanes seconds = multiply(byte_of(clock, 0), (Lanes){0} + 3600) + multiply(byte_of(clock, 3), (Lanes){0} + 60) +
                    byte_of(clock, 6);
    Lanes midnight =
        (Lanes)((UnsignedLanes)multiply(days.count, (Lanes){0} + (DF_DAY >> 13)) << 13) - DAY_OF_1970 * DF_DAY;
    return if_valid(faults == 0,
                    midnight +
                        _mm256_mul_epi32(seconds - _mm256_mul_epi32(suffixes.offset_minutes, (Lanes){0} + 60),
                                         (Lanes){0} + DF_SECOND) +
                        fraction.count);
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
