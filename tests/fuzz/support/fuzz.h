/* What a fuzzing target is, and how it takes its input apart. The scripts in ../seeds/ put inputs together.
 *
 * In every target each checksum is 0, so that damaged bytes get past it. */
#pragma once

#include <dflow/arena.h>
#include <dflow/strings.h>

/* Each target defines this. It says whether the input was sound to its end, as its seeds must be. */
bool fuzz(df_arena *arena, df_str input);

/* What must hold for any input. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail("%s:%d: %s", __FILE__, __LINE__, #condition))
DF_PRINTF(1) _Noreturn void fuzz_fail(const char *format, ...);

/* Takes the first byte, as a number below `count`. */
size_t take_choice(df_str *input, size_t count);
#define TAKE_ONE_OF(input, array) ((array)[take_choice(input, DF_COUNT(array))])

/* Takes all up to the next line `~~`, so that a part can change its size and leave the others whole. It is a copy with
 * only the padding that a df_str promises, and lasts as long as the arena. */
df_str take_part(df_str *input);

/* For what a target sets up once. */
extern df_arena lasting;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* The same, with what `fuzz` said. */
bool fuzz_once(const void *data, size_t size);
