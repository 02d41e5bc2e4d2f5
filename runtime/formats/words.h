/* Searches among the eight bytes of a word. A result is zero for no match; otherwise its lowest bit is in the first. */
#pragma once

#include <dflow/words.h>

/* `limit` is at most 128. */
DF_INLINE uint64_t df_word_find_below(uint64_t word, char limit) {
    return (word - DF_EACH_BYTE(limit)) & ~word & DF_EACH_BYTE(0x80);
}

DF_INLINE uint64_t df_word_find(uint64_t word, char byte) { return df_word_find_below(word ^ DF_EACH_BYTE(byte), 1); }

/* The first match in the word that was loaded from `text`, or `end` if that comes sooner. */
DF_INLINE const char *df_word_place(const char *text, uint64_t found, const char *end) {
    const char *place = text + __builtin_ctzll(found) / 8;
    return place < end ? place : end;
}
