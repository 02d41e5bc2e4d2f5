#include "runtime/formats/scan/scan.h"

#include <dflow/strings.h>

#define SCAN_TARGET

/* The compiler maps these to the vectors that every processor of its kind has, or else to words. */
typedef uint8_t Bytes __attribute__((vector_size(16)));
typedef uint64_t Words __attribute__((vector_size(16)));

enum { PARTS = DF_SCAN_BLOCK / sizeof(Bytes), LONGEST_NUMBER = 40 };

typedef struct Block {
    Bytes parts[PARTS];
} Block;

#define EACH_PART(i) _Pragma("GCC unroll 4") for (int i = 0; i < PARTS; i++)

DF_INLINE Block load_block(const char *text) {
    Block block;
    EACH_PART(i) __builtin_memcpy(&block.parts[i], text + i * sizeof(Bytes), sizeof(Bytes));
    return block;
}

DF_INLINE Block either(Block a, Block b) {
    EACH_PART(i) a.parts[i] |= b.parts[i];
    return a;
}

/* From bytes that are all ones or all zeros. Each keeps a bit of its own, and the product adds them up. */
DF_INLINE uint64_t to_mask(Block matches) {
    uint64_t mask = 0;
    EACH_PART(i) {
        Words bits = (Words)matches.parts[i] & UINT64_C(0x8040201008040201);
        mask |= (bits[0] * DF_EACH_BYTE(1) >> 56 | bits[1] * DF_EACH_BYTE(1) >> 56 << 8) << 16 * i;
    }
    return mask;
}

DF_INLINE bool has_non_ascii(Block block) {
    Words all = (Words)(block.parts[0] | block.parts[1] | block.parts[2] | block.parts[3]);
    return (all[0] | all[1]) & DF_EACH_BYTE(0x80);
}

DF_INLINE uint64_t bytes_equal(Block block, char byte) {
    EACH_PART(i) block.parts[i] = (Bytes)(block.parts[i] == (uint8_t)byte);
    return to_mask(block);
}

DF_INLINE bool has_quote_or_return(Block block) {
    EACH_PART(i) block.parts[i] = (Bytes)((block.parts[i] == '"') | (block.parts[i] == '\r'));
    return has_non_ascii(block);
}

DF_INLINE uint64_t string_stops(Block block) {
    EACH_PART(i) block.parts[i] = (Bytes)((block.parts[i] == '"') | (block.parts[i] == '\\') | (block.parts[i] < ' '));
    return to_mask(block);
}

DF_INLINE uint64_t running_parity(uint64_t mask) {
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2) mask ^= mask << shift;
    return mask;
}

DF_INLINE uint32_t lowest_bit(uint64_t mask) { return (uint32_t)__builtin_ctzll(mask | UINT64_C(1) << 63); }

/* Works in rounds of a fixed size, because a loop with a turn for each bit would be mispredicted in every block. */
DF_INLINE uint32_t *list_positions(uint32_t *positions, uint32_t block_start, uint64_t mask) {
    uint32_t *end = positions + __builtin_popcountll(mask);
    do {
#pragma GCC unroll 10
        for (int i = 0; i < 10; i++, mask &= mask - 1)
            *positions++ = block_start + (uint32_t)__builtin_ctzll(mask | UINT64_C(1) << 63);
    } while (mask);
    return end;
}

#include "runtime/formats/scan/loops.h"

static bool is_utf8(df_str text) { return df_utf8_valid(text); }

static int64_t parse_number(df_str cell, const df_type *type, const df_style *style) {
    union {
        int64_t bits;
        double real;
    } number;
    df_decimal digits;
    switch (type->kind) {
    case DF_INT: return df_parse_int(cell, &number.bits) ? DF_NO_NUMBER : number.bits;
    case DF_FLOAT: return df_parse_float(cell, style->decimal_comma, &number.real) ? DF_NO_NUMBER : number.bits;
    case DF_TIMESTAMP: return df_parse_timestamp(cell, style->zone, &number.bits) ? DF_NO_NUMBER : number.bits;
    default:
        if (df_parse_decimal(cell, type->scale, style->decimal_comma, &digits) || digits != (int64_t)digits)
            return DF_NO_NUMBER;
        return (int64_t)digits;
    }
}

static void parse_numbers(df_column column, const df_type *type, const df_style *style, int64_t *numbers) {
    for (size_t i = 0; i < column.count; i++, column.bounds += column.stride) {
        uint32_t start = column.bounds[0] + 1;
        df_str cell = {column.text + start, column.bounds[1] - start};
        numbers[i] = cell.size - 1 < LONGEST_NUMBER ? parse_number(cell, type, style) : DF_NO_NUMBER;
    }
}

const df_kernels df_portable_kernels = {find_separators, mark_string_stops, is_utf8, parse_numbers};
