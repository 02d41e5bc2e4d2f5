/* Printing is Giulietti's Schubfach and reading follows Eisel and Lemire. Both multiply by the leading 128 bits of a
 * power of ten, from a table that is computed on first use. */
#include "runtime/values/numbers/float_digits.h"

#include <dflow/words.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 uint128;

enum {
    LEAST_POWER = -342,
    GREATEST_POWER = 324,
    GREATEST_EXACT_POWER = 55, /* 5^55 is the last to fit 128 bits. */
    LIMB_COUNT = 16,           /* Room for 5^342 and 128 bits more. */
    FRACTION_BITS = 52,
    EXPONENT_BIAS = 1023,
    INFINITE_EXPONENT = 2047,
};

/* Rounded down. Powers of five have the same bits as powers of ten. */
static uint128 powers[GREATEST_POWER - LEAST_POWER + 1];

static uint128 leading_bits(const uint64_t *limbs) {
    int top = LIMB_COUNT - 1;
    while (!limbs[top]) top--;
    int shift = __builtin_clzll(limbs[top]);
    return ((uint128)limbs[top] << 64 | limbs[top - 1]) << shift | (uint128)limbs[top - 2] >> (64 - shift);
}

static void multiply_by_five(uint64_t *limbs) {
    uint128 carry = 0;
    for (int i = 0; i < LIMB_COUNT; i++, carry >>= 64) {
        carry += (uint128)limbs[i] * 5;
        limbs[i] = (uint64_t)carry;
    }
}

static void divide_by_five(uint64_t *limbs) {
    uint128 rest = 0;
    for (int i = LIMB_COUNT - 1; i >= 0; i--) {
        rest = rest << 64 | limbs[i];
        limbs[i] = (uint64_t)(rest / 5);
        rest -= (uint128)limbs[i] * 5;
    }
}

static void compute_powers(void) {
    uint64_t rising[LIMB_COUNT] = {[2] = 1}, falling[LIMB_COUNT] = {[LIMB_COUNT - 1] = (uint64_t)1 << 63};
    for (int power = 0; power <= GREATEST_POWER; power++, multiply_by_five(rising))
        powers[power - LEAST_POWER] = leading_bits(rising);
    for (int power = 0; power >= LEAST_POWER; power--, divide_by_five(falling))
        powers[power - LEAST_POWER] = leading_bits(falling);
}

static uint128 power_bits(int power) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compute_powers);
    return powers[power - LEAST_POWER];
}

/* floor(log2(10^power)) */
static int binary_exponent(int power) { return (power * 1741647) >> 19; }

/* The top 128 bits of the product. */
static uint128 multiply_high(uint128 wide, uint64_t narrow) {
    return (wide >> 64) * narrow + ((uint128)(uint64_t)wide * narrow >> 64);
}

/* The top 64 bits, made odd if they are not the whole product, so comparing them with even numbers is exact. */
static uint64_t multiply_to_odd(uint128 wide, uint64_t narrow) {
    uint128 product = multiply_high(wide, narrow);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The numbers that read back as one float, and that float, in quarters of the last digit. */
typedef struct interval {
    uint64_t low, middle, high;
} interval;

/* The interval is 1 to 10 digits wide, so it holds at most one multiple of ten, and at least one whole number. */
static uint64_t choose_digits(interval quarters) {
    uint64_t below = quarters.middle / 4, tens = below / 10 * 10;
    if (tens && quarters.low <= 4 * tens) return tens;
    if (tens && 4 * (tens + 10) <= quarters.high) return tens + 10;
    bool has_below = quarters.low <= 4 * below, has_above = 4 * (below + 1) <= quarters.high;
    if (has_below != has_above) return below + has_above;
    return below + (quarters.middle + (below & 1) > 4 * below + 2);
}

static df_float_digits without_zeros(df_float_digits number) {
#pragma GCC unroll 5
    for (int zeros = 16; zeros; zeros /= 2) {
        if (number.digits % df_power_of_ten(zeros)) continue;
        number.digits /= df_power_of_ten(zeros);
        number.exponent += zeros;
    }
    return number;
}

df_float_digits df_shortest_digits(double value) {
    if (value == 0) return (df_float_digits){0};
    uint64_t bits = df_load64(&value), fraction = bits & (((uint64_t)1 << FRACTION_BITS) - 1);
    int biased = (int)(bits >> FRACTION_BITS) & INFINITE_EXPONENT;
    uint64_t significand = biased ? fraction | (uint64_t)1 << FRACTION_BITS : fraction;
    int exponent = (biased ? biased : 1) - EXPONENT_BIAS - FRACTION_BITS;

    /* Below a power of two the floats are twice as dense. `power` is floor(log10) of the interval's width. */
    bool lopsided = fraction == 0 && biased > 1;
    int power = (exponent * 1262611 - (lopsided ? 524031 : 0)) >> 22;
    int shift = exponent + binary_exponent(-power) + 1;
    uint128 scale = power_bits(-power) + (power > 0 || -power > GREATEST_EXACT_POWER);

    /* Reading rounds ties to even, so an odd float does not own the ends of its interval. */
    uint64_t odd = significand & 1;
    interval quarters = {
        .low = multiply_to_odd(scale, (4 * significand - 2 + lopsided) << shift) + odd,
        .middle = multiply_to_odd(scale, 4 * significand << shift),
        .high = multiply_to_odd(scale, (4 * significand + 2) << shift) - odd,
    };
    return without_zeros((df_float_digits){choose_digits(quarters), power});
}

/* False where 128 bits cannot tell which way to round, and for floats that are not normal. */
static bool multiply_out(df_float_digits number, double *value) {
    if (number.exponent < LEAST_POWER || number.exponent > GREATEST_POWER) return false;
    int zeros = __builtin_clzll(number.digits);
    uint128 product = multiply_high(power_bits(number.exponent), number.digits << zeros);
    int carried = (int)(product >> 127), dropped = 126 + carried - FRACTION_BITS;
    int biased = binary_exponent(number.exponent) + 63 - zeros + carried + EXPONENT_BIAS;

    /* The true product is less than 2 above this one. */
    uint128 half = (uint128)1 << (dropped - 1), rest = product & (2 * half - 1);
    if (half - rest <= 2 || biased < 1 || biased >= INFINITE_EXPONENT) return false;
    /* The significand's leading one, and any carry from rounding, add into the exponent. */
    uint64_t bits = ((uint64_t)(biased - 1) << FRACTION_BITS) + (uint64_t)(product >> dropped) + (rest > half);
    memcpy(value, &bits, sizeof bits);
    return true;
}

double df_float_from_digits(df_float_digits number) {
    if (number.digits == 0) return 0;
    if (number.digits >> 53 == 0 && abs(number.exponent) <= 22) {
        double digits = (double)number.digits, power = df_float_power_of_ten(abs(number.exponent));
        return number.exponent < 0 ? digits / power : digits * power;
    }
    double value;
    if (multiply_out(number, &value)) return value;
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", number.digits, number.exponent);
    return strtod(text, NULL);
}
