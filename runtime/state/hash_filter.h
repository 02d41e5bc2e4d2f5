/* A Bloom filter of a fixed size over keys' hashes. It never forgets, so when it is full it merely rules nothing out.
 */
#pragma once

#include <dflow/base.h>

/* All else is zero in an empty one. It takes its memory when it is first added to. */
typedef struct df_hash_filter {
    uint32_t word_count; /* At least 1. */
    uint64_t *words;
} df_hash_filter;

/* The top bits choose the key group, so they hardly differ within a store. The next choose the word, which makes adding
 * in order of hash sweep through memory, and the lowest choose four bits in it. */
static inline uint64_t *df_hash_filter_word(const df_hash_filter *filter, uint64_t hash) {
    return &filter->words[(uint64_t)(uint32_t)(hash >> 25) * filter->word_count >> 32];
}

static inline uint64_t df_hash_filter_bits(uint64_t hash) {
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++) bits |= (uint64_t)1 << (hash >> 6 * i & 63);
    return bits;
}

static inline void df_hash_filter_add(df_hash_filter *filter, uint64_t hash) {
    if (!filter->words) filter->words = df_allocate(filter->word_count * sizeof *filter->words);
    *df_hash_filter_word(filter, hash) |= df_hash_filter_bits(hash);
}

static inline bool df_hash_filter_may_have(const df_hash_filter *filter, uint64_t hash) {
    return filter->words && !(df_hash_filter_bits(hash) & ~*df_hash_filter_word(filter, hash));
}

static inline void df_hash_filter_prefetch(const df_hash_filter *filter, uint64_t hash) {
    if (filter->words) __builtin_prefetch(df_hash_filter_word(filter, hash));
}

static inline void df_hash_filter_clear(df_hash_filter *filter) {
    df_free(filter->words);
    filter->words = NULL;
}
