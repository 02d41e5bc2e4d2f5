/* The scanner's loops, written once over masks that have a bit for each byte of a block. The file that includes this
 * defines SCAN_TARGET, the type Block, and for it:
 *
 *   load_block(text)
 *   bytes_equal(block, byte), string_stops(block)      a mask
 *   has_quote_or_return(block), has_non_ascii(block)
 *   either(block, block)                               the bitwise or
 *   lowest_bit(mask)                                   its index, or anything for no bits
 *   running_parity(mask)                               each bit xored with all below it
 *   list_positions(positions, block_start, mask)       the end of the list, past which it may scribble; for many bits
 */
#pragma once

#include "runtime/formats/scan/scan.h"

enum { FEW_SEPARATORS = 7, SAMPLED_BLOCKS = 8 };

/* What one block tells the next. Each is 0 or 1. */
typedef struct Carry {
    uint64_t in_quotes, after_closing_quote, after_boundary;
} Carry;

typedef struct Separators {
    uint64_t delimiters, line_ends;
    bool stops; /* At a stray quote. */
} Separators;

DF_INLINE SCAN_TARGET uint64_t live_bytes(size_t remaining) {
    return DF_LIKELY(remaining >= DF_SCAN_BLOCK) ? UINT64_MAX : (UINT64_C(1) << remaining) - 1;
}

/* As `list_positions`. A loop with a turn for each bit would be mispredicted in every block. */
DF_INLINE SCAN_TARGET uint32_t *list_in_rounds(uint32_t *positions, uint32_t block_start, uint64_t mask, int round) {
    uint32_t *end = positions + __builtin_popcountll(mask);
    do {
#pragma GCC unroll 10
        for (int i = 0; i < round; i++, mask &= mask - 1) *positions++ = block_start + lowest_bit(mask);
    } while (DF_UNLIKELY(mask));
    return end;
}

/* Takes what stands inside quotes, or from a stray quote on, out of `separators`. */
DF_INLINE SCAN_TARGET void apply_quotes(uint64_t quotes, uint64_t returns, uint64_t live, uint32_t block_start,
                                        Carry *carry, Separators *separators, df_separators *found) {
    uint64_t inside = running_parity(quotes) ^ -carry->in_quotes;
    uint64_t boundaries = separators->delimiters | separators->line_ends | returns | quotes;
    uint64_t closing = quotes & ~inside;
    uint64_t after_closing = closing << 1 | carry->after_closing_quote;
    uint64_t after_boundary = boundaries << 1 | carry->after_boundary;
    uint64_t stray = ((quotes & inside & ~after_boundary) | (after_closing & ~boundaries)) & live;
    uint64_t before_stray = (stray - 1) & ~stray;

    for (uint64_t quoted = separators->line_ends & inside & before_stray; quoted; quoted &= quoted - 1)
        found->quoted_line_ends[found->quoted_line_end_count++] = block_start + (uint32_t)__builtin_ctzll(quoted);
    uint64_t doubled = after_closing & quotes & before_stray;
    if (found->doubled_quote_count | doubled) {
        uint32_t *end = list_in_rounds(found->doubled_quotes + found->doubled_quote_count, block_start, doubled, 2);
        found->doubled_quote_count = (size_t)(end - found->doubled_quotes);
    }

    separators->delimiters &= ~inside & before_stray;
    separators->line_ends &= ~inside & before_stray;
    separators->stops = stray != 0;
    carry->in_quotes = inside >> 63;
    carry->after_closing_quote = closing >> 63;
}

DF_INLINE SCAN_TARGET void scan_blocks(df_str text, char delimiter, bool quoting, bool is_sparse,
                                       df_separators *result) {
    df_separators found = {.positions = result->positions,
                           .quoted_line_ends = result->quoted_line_ends,
                           .doubled_quotes = result->doubled_quotes};
    uint32_t *positions = found.positions;
    Carry carry = {.after_boundary = 1};
    Block seen = load_block(text.data);
    uint64_t returns_seen = 0, quotes_seen = 0;
    for (uint32_t at = 0; at < text.size; at += DF_SCAN_BLOCK) {
        Block block = load_block(text.data + at);
        uint64_t live = live_bytes(text.size - at);
        Separators separators = {bytes_equal(block, delimiter) & live, bytes_equal(block, '\n') & live, false};
        seen = either(seen, block);
        /* Once taken, these branches stay taken, which is cheaper than mispredicting them. */
        if ((returns_seen | quotes_seen) || has_quote_or_return(block)) {
            uint64_t returns = bytes_equal(block, '\r') & live;
            uint64_t quotes = quoting ? bytes_equal(block, '"') & live : 0;
            if ((returns_seen |= returns)) {
                uint64_t before_feed = separators.line_ends >> 1 | (uint64_t)(text.data[at + DF_SCAN_BLOCK] == '\n')
                                                                       << 63;
                separators.line_ends |= returns & ~before_feed;
            }
            if ((quotes_seen |= quotes)) apply_quotes(quotes, returns, live, at, &carry, &separators, &found);
        }
        uint64_t all = separators.delimiters | separators.line_ends;
        carry.after_boundary = all >> 63 | carry.after_closing_quote;
        found.line_end_count += (size_t)__builtin_popcountll(separators.line_ends);
        positions = is_sparse ? list_in_rounds(positions, at, all, FEW_SEPARATORS) : list_positions(positions, at, all);
        if (separators.stops) break;
    }
    found.count = (size_t)(positions - found.positions);
    found.has_returns = returns_seen;
    found.has_quotes = quotes_seen;
    found.is_ascii = !has_non_ascii(seen);
    *result = found;
}

/* Whether cells are so long that a block seldom has more than a few, going by the first blocks. */
DF_INLINE SCAN_TARGET bool looks_sparse(df_str text, char delimiter) {
    size_t count = 0, blocks = 0;
    for (; blocks < SAMPLED_BLOCKS && (blocks + 1) * DF_SCAN_BLOCK <= text.size; blocks++) {
        Block block = load_block(text.data + blocks * DF_SCAN_BLOCK);
        count += (size_t)__builtin_popcountll(bytes_equal(block, delimiter) | bytes_equal(block, '\n'));
    }
    return count <= blocks * (FEW_SEPARATORS - 2);
}

static SCAN_TARGET void find_separators(df_str text, char delimiter, bool quoting, df_separators *result) {
    if (looks_sparse(text, delimiter))
        scan_blocks(text, delimiter, quoting, true, result);
    else
        scan_blocks(text, delimiter, quoting, false, result);
}

static SCAN_TARGET bool mark_string_stops(df_str text, uint64_t *bits) {
    size_t whole_blocks = text.size / DF_SCAN_BLOCK;
    Block last = load_block(text.data + whole_blocks * DF_SCAN_BLOCK), seen = last;
    for (size_t i = 0; i < whole_blocks; i++) {
        Block block = load_block(text.data + i * DF_SCAN_BLOCK);
        seen = either(seen, block);
        bits[i] = string_stops(block);
    }
    bits[whole_blocks] = string_stops(last) | ~live_bytes(text.size % DF_SCAN_BLOCK);
    bits[whole_blocks + 1] = bits[whole_blocks + 2] = UINT64_MAX;
    return !has_non_ascii(seen);
}
