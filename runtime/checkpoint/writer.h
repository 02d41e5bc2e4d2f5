/* Writing one checkpoint. After a failure every call does nothing, and `finish` is false. */
#pragma once

#include <dflow/snapshot.h>

#include "runtime/checkpoint/catalog.h"

typedef struct df_checkpoint_writer {
    df_storage *storage;
    const df_manifest
        *previous;         /* One that is kept in the same place, whose files need not be stored again; or NULL. */
    df_arena *arena;       /* Of the manifest. */
    df_manifest *manifest; /* With its number set. */
    df_status *status;
    df_upload *state;
    int64_t state_size;
    df_list previous_files; /* By name, in place of `previous` once they are wanted. */
} df_checkpoint_writer;

/* Stores the bytes, unless there are none, and adds a df_section to the list. */
void df_checkpoint_add_section(df_checkpoint_writer *writer, df_list *sections, int64_t index, const df_buffer *bytes);
void df_checkpoint_add_snapshot(df_checkpoint_writer *writer, df_stored_instance *instance,
                                const df_snapshot *snapshot);
/* Stores the manifest, last of all. */
bool df_checkpoint_finish(df_checkpoint_writer *writer);
