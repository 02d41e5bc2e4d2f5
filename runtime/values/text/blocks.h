/* Text sixteen bytes at a time. A block may reach into the padding after a string. */
#pragma once

#include <dflow/words.h>

enum { DF_BLOCK_BYTES = 16 };

typedef signed char df_block __attribute__((vector_size(DF_BLOCK_BYTES)));

DF_INLINE df_block df_load_block(const char *bytes) {
    df_block block;
    __builtin_memcpy(&block, bytes, sizeof block);
    return block;
}

/* Bit i is the top bit of byte i: whether a comparison held there, or whether that byte is not ASCII. */
DF_INLINE uint32_t df_top_bits(df_block block) {
#ifdef __SSE2__
    typedef char plain_block __attribute__((vector_size(DF_BLOCK_BYTES)));
    return (uint32_t)__builtin_ia32_pmovmskb128((plain_block)block);
#else
    uint64_t words[2];
    __builtin_memcpy(words, &block, sizeof words);
    for (int i = 0; i < 2; i++) words[i] = (words[i] & DF_EACH_BYTE(0x80)) * 0x0002040810204081 >> 56;
    return (uint32_t)(words[0] | words[1] << 8);
#endif
}

/* A bit for each byte of a block that is among the `remaining` bytes of its text. */
DF_INLINE uint32_t df_bits_within(size_t remaining) {
    return (1u << (remaining < DF_BLOCK_BYTES ? remaining : DF_BLOCK_BYTES)) - 1;
}

/* A bit for each of the 64 bytes at `bytes` that equals `byte` and is among the `remaining`, at least one. */
DF_INLINE uint64_t df_equal_bits(const char *bytes, size_t remaining, char byte) {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 64; i += DF_BLOCK_BYTES)
        bits |= (uint64_t)df_top_bits(df_load_block(bytes + i) == (signed char)byte) << i;
    return remaining < 64 ? bits & (((uint64_t)1 << remaining) - 1) : bits;
}
