/* What the files of the AVX2 kernels share. Only for x86-64. */
#pragma once

#include <immintrin.h>

#include "runtime/formats/scan/scan.h"

#define SCAN_TARGET __attribute__((target("avx2,bmi,bmi2,pclmul,popcnt")))

SCAN_TARGET void df_avx2_parse_numbers(df_column column, const df_type *type, bool decimal_comma, int64_t *numbers);
