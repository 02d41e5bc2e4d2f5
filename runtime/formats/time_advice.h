/* Suggests a `timeFormat` for a timestamp that could not be read without one. */
#pragma once

#include <dflow/arena.h>
#include <dflow/value.h>

/* The end of a message, from its `;` on. Where the day may come before the month or after it, both are offered. */
const char *df_time_format_advice(df_arena *arena, df_str text);
