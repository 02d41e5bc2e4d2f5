/* Numbers and users' text, for people and for JSON. Results live in the arena. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>

#include "runtime/monitor/sample.h"

/* `1,234,567` */
const char *df_whole_count(df_arena *arena, uint64_t count);
/* `999`, `1.23k`, `45.6M` */
const char *df_rough_count(df_arena *arena, double count);
/* `350ms`, `12s`, `3m05s`, `2h10m`, `4d03h` */
const char *df_rough_duration(df_arena *arena, int64_t micros);
/* The closing line of a job. */
const char *df_summary_text(df_arena *arena, df_totals rows, int64_t took, bool has_finished);
/* From 0 to 100. */
int df_percent(double share);

/* Valid UTF-8 that a terminal shows rather than obeys: all else becomes `\xNN`. Beyond `most` bytes it ends in `...`.
 */
const char *df_printable(df_arena *arena, const char *text, size_t most);
/* Any bytes as a JSON string, with its quotes. */
const char *df_json_quoted(df_arena *arena, const char *text);
