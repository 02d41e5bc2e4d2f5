/* Finds the commonest key of one stage, from the samples that its instances take. A zeroed tally is ready. */
#pragma once

#include <dflow/table.h>

#include "runtime/engine/meter.h"
#include "runtime/monitor/sample.h"

typedef struct df_key_tally {
    df_table keys; /* Of the present round. */
    df_arena arena;
    uint64_t row_count;
    int64_t started_at;
    df_key_share last; /* Of the round before. */
    df_arena last_arena;
} df_key_tally;

/* Takes the instance's sample if it is ready, and asks for another. */
void df_key_tally_collect(df_key_tally *tally, df_key_sample *sample);
/* Ends the round if it is time to. The result lasts until the next call. */
df_key_share df_key_tally_result(df_key_tally *tally, const df_type *key, int64_t now);
void df_key_tally_free(df_key_tally *tally);
