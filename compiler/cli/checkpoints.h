/* The checkpoints that a command was pointed at: a place, or one `checkpoint-N` in it. */
#pragma once

#include "runtime/checkpoint/reader.h"

typedef struct Checkpoints {
    df_storage *storage;
    df_catalog catalog;
    int64_t chosen; /* The one that was named, or else the newest. */
    bool was_named;
} Checkpoints;

/* Fails if there is none. Whatever it returns, it is matched by `close`. */
bool checkpoints_open(df_arena *arena, Checkpoints *checkpoints, const char *path, df_status *status);
void checkpoints_close(Checkpoints *checkpoints);
