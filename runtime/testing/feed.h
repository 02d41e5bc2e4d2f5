/* What one test gives one source, bit by bit. The source reads it as one split, which is named after it. */
#pragma once

#include <dflow/testing.h>

#include "runtime/connectors/input/stored_input.h"

typedef struct df_feed {
    const char *name;
    df_buffer rows, deletes;
    size_t row_count;
    df_growing_file text;
    bool has_text, has_ended;
    struct df_fed_split *split; /* It outlasts a `restart`, which comes only when all has been read. */
} df_feed;

/* Makes the source read the feed. */
void df_feed_connect(df_feed *feed, df_stage_plan *stage, df_arena *arena);
void df_feed_free(df_feed *feed);

/* The source must have read all that was added before. */
void df_feed_add_row(df_feed *feed, const df_type *type, const void *row, bool deletes);
bool df_feed_add_lines(df_feed *feed, df_list lines, df_status *status);
void df_feed_end(df_feed *feed);
