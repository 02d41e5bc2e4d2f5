/* The rows that reached a probe. It is the codec of `df_format_probe`: where other formats write a row as text, which
 * would lose its type, this one keeps a copy. */
#pragma once

#include <dflow/testing.h>
#include <pthread.h>

typedef struct df_probe {
    pthread_mutex_t lock;
    const df_type *row;
    size_t count;
    df_buffer rows;
    df_arena arena; /* What they point to. */
} df_probe;

/* NULL if the stage is not a probe. Its rows may be read while no stage runs. */
df_probe *df_probe_of(const df_stage_plan *stage);
void df_probe_free(df_probe *probe);
