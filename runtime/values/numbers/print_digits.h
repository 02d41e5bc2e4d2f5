#pragma once

#include <dflow/print.h>

/* Exactly `count` digits, 1 to 8, of a number that has no more. Needs room for 8. */
DF_INLINE char *df_print_digits(char *to, uint32_t number, int count) {
    df_store64(to, (df_number_to_digits(number) | DF_EACH_BYTE('0')) >> (64 - 8 * count));
    return to + count;
}
