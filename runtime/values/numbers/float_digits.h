/* Exact conversion between floats and decimal digits. Signs are left to the caller. */
#pragma once

#include <dflow/base.h>

/* The number `digits * 10^exponent`. */
typedef struct df_float_digits {
    uint64_t digits;
    int exponent;
} df_float_digits;

/* The fewest digits that read back as the magnitude of `value`, the nearest of those, with no zeros at their end. */
df_float_digits df_shortest_digits(double value);

/* The nearest float, which is infinity if the number is too large. */
double df_float_from_digits(df_float_digits number);
