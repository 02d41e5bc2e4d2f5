/* The rows that reached a probe. It is the codec of `df_format_probe`: where other formats write a row as text, which
 * would lose its type, this one keeps a copy. */
#pragma once

#include <dflow/testing.h>

typedef struct df_probe {
    const df_type *row;
    size_t count;
    df_buffer rows;
    df_arena arena; /* What they point to. */
} df_probe;

/* NULL if the stage is not a probe. */
df_probe *df_probe_of(const df_stage_plan *stage);
void df_probe_free(df_probe *probe);

typedef struct df_probed_rows {
    const df_type *type;
    const void **items;
    size_t count;
} df_probed_rows;

/* All its rows so far, or with `has_changes` what they have left in their table. Good until the job runs again. */
df_probed_rows df_probe_contents(const df_probe *probe, bool has_changes, df_arena *arena);
