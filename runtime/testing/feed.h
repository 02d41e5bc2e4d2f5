/* What one test gives one source. A zeroed feed gives nothing. */
#pragma once

#include <dflow/testing.h>

typedef struct df_feed {
    df_buffer contents; /* Rows, or text. */
    int64_t row_count;
    bool is_raw, keeps_unreadable;
} df_feed;

void df_feed_add_rows(df_feed *feed, const df_type *row, df_list rows);
void df_feed_add_lines(df_feed *feed, df_list lines);

/* Makes the source read the feed, as one split that is named after the source. */
bool df_feed_connect(const df_feed *feed, df_source_plan *source, df_arena *arena, df_status *status);
