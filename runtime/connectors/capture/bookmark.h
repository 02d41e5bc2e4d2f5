/* What a job has been given of a table, as checkpoints keep it: the rows up to some key, or all of them, as they were
 * at one place in the log. docs/checkpoint-format.md has the stored form. */
#pragma once

#include <dflow/buffer.h>

#include "runtime/connectors/capture/driver.h"

typedef struct df_known_column {
    df_str name, definition;
    int64_t key_rank, revision;
} df_known_column;

typedef struct df_bookmark {
    df_str id;

    /* The table that the rows came from. */
    df_str origin;
    int64_t storage;
    df_list columns; /* Of df_known_column. */

    bool has_all_keys;
    df_list last_key; /* Otherwise its cells, or none if no row has been given. */
    df_log_place place;
    int64_t changes_past; /* The place, in a transaction that was too large to give at once. */
} df_bookmark;

static inline bool df_bookmark_has_begun(const df_bookmark *bookmark) {
    return bookmark->has_all_keys || bookmark->last_key.count;
}

const df_type *df_bookmark_type(df_arena *arena);

/* Gives up unless the link's table still means by its columns what it did. */
bool df_bookmark_check_table(const df_bookmark *bookmark, df_cdc_link *link);
/* Takes note of the table as it is now, in memory of the arena. */
void df_bookmark_note_table(df_bookmark *bookmark, df_arena *arena, const df_cdc_table *table);
