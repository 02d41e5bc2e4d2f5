/* Text handled eight bytes at a time in an ordinary register. The first byte in memory is the lowest of its word. */
#pragma once

#include <dflow/value.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "dflow needs a little-endian machine");

#define DF_EACH_BYTE(byte) (0x0101010101010101u * (uint8_t)(byte))

DF_INLINE void df_store64(void *bytes, uint64_t word) { __builtin_memcpy(bytes, &word, sizeof word); }

/* Ones in those bytes of word 0 or 1 that belong to a text of `size` bytes, at most 16. */
DF_INLINE uint64_t df_prefix_mask(size_t size, size_t word) {
    static const char ramp[32] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
    return df_load64(ramp + 16 - size + 8 * word);
}

/* The first `count` characters, 1 to 8, as digit values behind leading zeros. */
DF_INLINE uint64_t df_load_digits(const char *text, size_t count) {
    return (df_load64(text) ^ DF_EACH_BYTE('0')) << (64 - 8 * count);
}

/* Zero if every byte is 0 to 9. Otherwise its lowest set bit is in the first byte that is not. */
DF_INLINE uint64_t df_non_digits(uint64_t digits) {
    return (digits | (digits + DF_EACH_BYTE(0x76))) & DF_EACH_BYTE(0x80);
}

/* The number that eight digit values spell. */
DF_INLINE uint64_t df_digits_to_number(uint64_t digits) {
    uint64_t pairs = (digits * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    uint64_t fours = (pairs * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return fours * (10000ull << 32 | 1) >> 32;
}

/* The eight digit values of a number below 10^8. */
DF_INLINE uint64_t df_number_to_digits(uint32_t number) {
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t pairs = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000f;
    return tens | (pairs - tens * 10) << 8;
}

/* For 0 to 19. */
DF_INLINE uint64_t df_power_of_ten(int exponent) {
    static const uint64_t powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                      1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    return powers[exponent];
}

/* For 0 to 22: those that a double holds exactly. */
DF_INLINE double df_float_power_of_ten(int exponent) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    return powers[exponent];
}
