/* The checkpoints in one place. Checkpoint N is the objects `checkpoint-N/state` and `checkpoint-N/manifest`, and the
 * files in `shared/` that its manifest names. It exists once its manifest does. */
#pragma once

#include "runtime/checkpoint/manifest.h"
#include "runtime/storage/storage.h"

typedef struct df_catalog {
    df_storage *storage;
    df_arena arena;
    df_objects objects;
    df_list numbers; /* Of int64_t, ascending: the checkpoints that exist. */
} df_catalog;

/* Whatever it returns, it is matched by `free`. */
bool df_catalog_list(df_catalog *catalog, df_storage *storage, df_status *status);
void df_catalog_free(df_catalog *catalog);

/* 0 if there is none. */
int64_t df_catalog_newest(const df_catalog *catalog);
/* NULL if there is none. */
const df_object *df_catalog_find(const df_catalog *catalog, const char *name);

/* Whether a job on Flink keeps its checkpoints here: see Checkpoints.java. */
bool df_catalog_is_flinks(const df_catalog *catalog);

/* `part` is "state", "manifest", or "committed", which says that a finished job's output is all in place. */
const char *df_checkpoint_object(df_arena *arena, int64_t number, const char *part);
const char *df_shared_object(df_arena *arena, const char *name);
/* The number in a name that starts `checkpoint-N`, or 0. */
int64_t df_checkpoint_number(const char *name);
/* Takes a last `/checkpoint-N` off the path, and sets `*number` to N, or to 0 if it has none. */
const char *df_checkpoint_place(df_arena *arena, const char *path, int64_t *number);

/* Removes all but the newest so many checkpoints, and whatever none of those needs. Nothing may be being written. */
bool df_catalog_prune(df_storage *storage, int64_t kept_count, df_status *status);
