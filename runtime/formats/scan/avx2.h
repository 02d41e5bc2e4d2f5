/* What the files of the AVX2 kernels share. Only for x86-64. */
#pragma once

#include <immintrin.h>

#include "runtime/formats/scan/scan.h"

#define SCAN_TARGET __attribute__((target("avx2,bmi,bmi2,pclmul,popcnt")))
#define NIBBLE_TABLE(...) _mm256_broadcastsi128_si256(_mm_setr_epi8(__VA_ARGS__))

SCAN_TARGET void df_avx2_parse_numbers(df_column column, const df_type *type, const df_style *style, int64_t *numbers);
SCAN_TARGET void df_avx2_parse_timestamps(df_column column, const df_style *style, int64_t *numbers);
