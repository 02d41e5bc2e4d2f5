/* Guesses the `timeFormat` of a time that is not in ISO 8601, for messages and for `dflow infer`. */
#pragma once

#include <dflow/arena.h>
#include <dflow/value.h>

/* There are two where the day may come before the month or after it, in that order. */
typedef struct df_time_guesses {
    const char *patterns[2];
    size_t count;
} df_time_guesses;

/* For a date of three parts, perhaps with a weekday before it and a time of day after. Each pattern reads the text. */
df_time_guesses df_guess_time_patterns(df_arena *arena, df_str text);

/* For a number that is unlikely to count milliseconds: what else it may be and what to do then, in words. Or NULL. */
const char *df_other_reading_of_time(df_arena *arena, df_str text);
