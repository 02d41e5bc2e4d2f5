/* The hash of a key. Its top 7 bits are the key group and its low bits pick a slot in a table.
 *
 * State is filed by key group, so this hash is part of the stored format: it has no seed, is the same on every machine,
 * and must never change. A test pins it. It is no defence against keys that were chosen to collide. */
#pragma once

#include <dflow/words.h>

/* The first 64 fraction bits of the golden ratio and of the square roots of 3 and 7. */
#define DF_HASH_GOLDEN 0x9e3779b97f4a7c15u
#define DF_HASH_ROOT_3 0xbb67ae8584caa73bu
#define DF_HASH_ROOT_7 0xa54ff53a5f1d36f1u

#define DF_HASH_NULL ((uint64_t)0x510e527fade682d1u)

/* Also for a bool, a timestamp and a duration. This is a step of SplitMix64, so no two ints collide. */
DF_INLINE uint64_t df_hash_int(int64_t value) {
    uint64_t bits = (uint64_t)value + DF_HASH_GOLDEN;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* The two halves of the 128-bit product, folded together. */
DF_INLINE uint64_t df_hash_fold(uint64_t left, uint64_t right) {
    unsigned __int128 product = (unsigned __int128)left * right;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The hash of a sequence, from the hash so far and that of the next part. Order matters. */
DF_INLINE uint64_t df_hash_combine(uint64_t so_far, uint64_t next) {
    return df_hash_fold(so_far ^ DF_HASH_ROOT_3, DF_HASH_GOLDEN) + next;
}

/* Of the stored digits, so keys must be brought to one scale first. */
DF_INLINE uint64_t df_hash_decimal(df_decimal value) {
    return df_hash_combine(df_hash_int((int64_t)(value >> 64)), df_hash_int((int64_t)value));
}

/* Takes 16 bytes, as two little-endian words, into a state that starts as DF_HASH_ROOT_7. The bytes of DF_HASH_ROOT_3
 * are not UTF-8, so no string can zero the product. */
DF_INLINE uint64_t df_hash_block(uint64_t state, uint64_t first, uint64_t second) {
    return df_hash_fold(first ^ DF_HASH_ROOT_3, second ^ state);
}

DF_INLINE uint64_t df_hash_finish(uint64_t state, size_t size) { return df_hash_fold(state ^ size, DF_HASH_GOLDEN); }

__attribute__((pure)) uint64_t df_hash_long_str(df_str text);

/* Also for bytes. Up to 16 bytes are one block, filled with zeros. In longer text the last block is the last 16 bytes,
 * which may overlap the block before. */
DF_INLINE uint64_t df_hash_str(df_str text) {
    if (text.size > 16) return df_hash_long_str(text);
    uint64_t first = df_load64(text.data) & df_prefix_mask(text.size, 0);
    uint64_t second = df_load64(text.data + 8) & df_prefix_mask(text.size, 1);
    return df_hash_finish(df_hash_block(DF_HASH_ROOT_7, first, second), text.size);
}
