/* Lists of strings, such as the arguments of a command. */
#pragma once

#include "compiler/base/vec.h"

typedef Vec(const char *) Words;

/* Lasts to the end of the enclosing block. */
#define WORDS(...) ((Words){.items = (const char *[]){__VA_ARGS__}, .count = DF_COUNT(((const char *[]){__VA_ARGS__}))})

void words_add(df_arena *arena, Words *words, Words more);
/* Splits at spaces; there is no quoting. NULL has no words. */
Words words_split(df_arena *arena, const char *text);
/* Whether one of the words in `spaced` is that text, in any case. */
bool words_include(const char *spaced, const char *text, size_t size);

/* With `last` as " or ": "`a`, `b` or `c`". */
const char *words_quoted(df_arena *arena, Words words, const char *last);

/* ASCII letters, digits and `_`, with no digit first. */
bool is_plain_name(const char *name);
