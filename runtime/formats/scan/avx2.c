#include "runtime/formats/scan/scan.h"

#ifdef __x86_64__

#include <string.h>

#include "runtime/formats/scan/avx2.h"

typedef struct Block {
    __m256i low, high;
} Block;

DF_INLINE SCAN_TARGET __m256i load_half(const char *text) { return _mm256_loadu_si256((const __m256i *)text); }

DF_INLINE SCAN_TARGET Block load_block(const char *text) { return (Block){load_half(text), load_half(text + 32)}; }

DF_INLINE SCAN_TARGET Block either(Block a, Block b) { return (Block){a.low | b.low, a.high | b.high}; }

DF_INLINE SCAN_TARGET uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

DF_INLINE SCAN_TARGET uint64_t bytes_equal(Block block, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    return top_bits(_mm256_cmpeq_epi8(block.low, wanted), _mm256_cmpeq_epi8(block.high, wanted));
}

DF_INLINE SCAN_TARGET bool has_non_ascii(Block block) { return _mm256_movemask_epi8(block.low | block.high); }

/* Each is found by its low nibble in the table. No byte with a low nibble of 0 is 1. */
DF_INLINE SCAN_TARGET bool has_quote_or_return(Block block) {
    __m256i table = NIBBLE_TABLE(1, 0, '"', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\r', 0, 0);
    return _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, block.low), block.low) |
                                _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, block.high), block.high));
}

/* Flipping bit 1 moves the quote next to the control characters, and keeps those among themselves. */
DF_INLINE SCAN_TARGET __m256i half_string_stops(__m256i bytes) {
    __m256i flipped = bytes ^ _mm256_set1_epi8(2);
    return _mm256_cmpeq_epi8(_mm256_min_epu8(flipped, _mm256_set1_epi8('"' ^ 2)), flipped) |
           _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'));
}

DF_INLINE SCAN_TARGET uint64_t string_stops(Block block) {
    return top_bits(half_string_stops(block.low), half_string_stops(block.high));
}

DF_INLINE SCAN_TARGET uint64_t running_parity(uint64_t mask) {
    return (uint64_t)_mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)mask), _mm_set1_epi8(-1), 0));
}

DF_INLINE SCAN_TARGET uint32_t lowest_bit(uint64_t mask) { return (uint32_t)_tzcnt_u64(mask); }

/* For each byte, the indexes of its set bits, one to a byte. */
#define INDEX(byte, bit) ((uint64_t)((byte) >> (bit)&1) * (bit) << 8 * __builtin_popcount((byte) & ((1 << (bit)) - 1)))
#define INDEXES(b) (INDEX(b, 1) | INDEX(b, 2) | INDEX(b, 3) | INDEX(b, 4) | INDEX(b, 5) | INDEX(b, 6) | INDEX(b, 7))
#define INDEXES_4(b) INDEXES(b), INDEXES((b) + 1), INDEXES((b) + 2), INDEXES((b) + 3)
#define INDEXES_16(b) INDEXES_4(b), INDEXES_4((b) + 4), INDEXES_4((b) + 8), INDEXES_4((b) + 12)
#define INDEXES_64(b) INDEXES_16(b), INDEXES_16((b) + 16), INDEXES_16((b) + 32), INDEXES_16((b) + 48)
static const uint64_t bit_indexes[256] = {INDEXES_64(0), INDEXES_64(64), INDEXES_64(128), INDEXES_64(192)};

/* Costs the same however many bits are set, so there is no branch to mispredict. */
DF_INLINE SCAN_TARGET uint32_t *list_positions(uint32_t *positions, uint32_t block_start, uint64_t mask) {
    __m256i start = _mm256_set1_epi32((int)block_start);
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++, mask >>= 8) {
        __m256i indexes = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&bit_indexes[mask & 0xff]));
        _mm256_storeu_si256((__m256i *)positions, _mm256_add_epi32(start, indexes));
        positions += __builtin_popcountll(mask & 0xff);
        start = _mm256_add_epi32(start, _mm256_set1_epi32(8));
    }
    return positions;
}

#include "runtime/formats/scan/loops.h"

/* UTF-8 is checked by the method of Keiser and Lemire. Each way in which two neighbouring bytes can be wrong has a bit.
 * Three tables say which ways remain possible for the first byte's two nibbles and the second's high nibble. */
enum {
    CUT_SHORT = 1,        /* A lead byte, then no continuation. */
    NO_LEAD = 2,          /* ASCII, then a continuation. */
    OVERLONG_2 = 4,       /* C0 or C1. */
    OVERLONG_3 = 8,       /* E0, then 80 to 9F. */
    SURROGATE = 16,       /* ED, then A0 to BF. */
    BEYOND = 32,          /* F4 or above, then 90 to BF. */
    BAD_4_AT_80 = 64,     /* F0, or F5 or above, then 80 to 8F. */
    CONTINUED = INT8_MIN, /* Two continuations, which is right just where a longer sequence demands it. */
    ANY_LOW = CUT_SHORT | NO_LEAD | CONTINUED,
    ABOVE_F4 = ANY_LOW | BEYOND | BAD_4_AT_80,
    CONTINUATION = NO_LEAD | OVERLONG_2 | CONTINUED,
};

DF_INLINE SCAN_TARGET __m256i look_up(__m256i table, __m256i nibbles) {
    return _mm256_shuffle_epi8(table, nibbles & _mm256_set1_epi8(15));
}

DF_INLINE SCAN_TARGET __m256i pair_faults(__m256i first, __m256i second) {
    __m256i by_first_high = NIBBLE_TABLE(NO_LEAD, NO_LEAD, NO_LEAD, NO_LEAD, NO_LEAD, NO_LEAD, NO_LEAD, NO_LEAD,
                                         CONTINUED, CONTINUED, CONTINUED, CONTINUED, CUT_SHORT | OVERLONG_2, CUT_SHORT,
                                         CUT_SHORT | OVERLONG_3 | SURROGATE, CUT_SHORT | BEYOND | BAD_4_AT_80);
    __m256i by_first_low = NIBBLE_TABLE(ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_4_AT_80, ANY_LOW | OVERLONG_2, ANY_LOW,
                                        ANY_LOW, ANY_LOW | BEYOND, ABOVE_F4, ABOVE_F4, ABOVE_F4, ABOVE_F4, ABOVE_F4,
                                        ABOVE_F4, ABOVE_F4, ABOVE_F4, ABOVE_F4 | SURROGATE, ABOVE_F4, ABOVE_F4);
    __m256i by_second_high = NIBBLE_TABLE(
        CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
        CONTINUATION | OVERLONG_3 | BAD_4_AT_80, CONTINUATION | OVERLONG_3 | BEYOND, CONTINUATION | SURROGATE | BEYOND,
        CONTINUATION | SURROGATE | BEYOND, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT);
    return look_up(by_first_high, _mm256_srli_epi16(first, 4)) & look_up(by_first_low, first) &
           look_up(by_second_high, _mm256_srli_epi16(second, 4));
}

/* Not zero where `bytes`, which follow `before`, break UTF-8. */
DF_INLINE SCAN_TARGET __m256i utf8_faults(__m256i before, __m256i bytes) {
    __m256i middle = _mm256_permute2x128_si256(before, bytes, 0x21);
    __m256i is_third = _mm256_subs_epu8(_mm256_alignr_epi8(bytes, middle, 14), _mm256_set1_epi8(0xE0 - 0x80));
    __m256i is_fourth = _mm256_subs_epu8(_mm256_alignr_epi8(bytes, middle, 13), _mm256_set1_epi8(0xF0 - 0x80));
    __m256i demanded = (is_third | is_fourth) & _mm256_set1_epi8(CONTINUED);
    return pair_faults(_mm256_alignr_epi8(bytes, middle, 15), bytes) ^ demanded;
}

static SCAN_TARGET bool is_utf8(df_str text) {
    __m256i before = _mm256_setzero_si256(), faults = before;
    size_t at = 0;
    for (; at + sizeof before <= text.size; at += sizeof before) {
        __m256i bytes = load_half(text.data + at);
        faults |= utf8_faults(before, bytes);
        before = bytes;
    }
    char rest[sizeof before] = {0}; /* At least one zero follows, which shows a sequence that is cut short. */
    memcpy(rest, text.data + at, text.size - at);
    faults |= utf8_faults(before, load_half(rest));
    return _mm256_testz_si256(faults, faults);
}

const df_kernels *df_avx2_kernels(void) {
    static const df_kernels kernels = {find_separators, mark_string_stops, is_utf8, df_avx2_parse_numbers};
    bool supported =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
    return supported ? &kernels : NULL;
}

#else

const df_kernels *df_avx2_kernels(void) { return NULL; }

#endif
