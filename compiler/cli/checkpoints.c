#include "compiler/cli/checkpoints.h"

bool checkpoints_open(df_arena *arena, Checkpoints *checkpoints, const char *path, df_status *status) {
    *checkpoints = (Checkpoints){0};
    checkpoints->storage = df_storage_open(df_checkpoint_place(arena, path, &checkpoints->chosen), status);
    if (!checkpoints->storage || !df_catalog_list(&checkpoints->catalog, checkpoints->storage, status)) return false;
    checkpoints->was_named = checkpoints->chosen;
    if (!checkpoints->was_named) checkpoints->chosen = df_catalog_newest(&checkpoints->catalog);
    return df_catalog_find(&checkpoints->catalog, df_checkpoint_object(arena, checkpoints->chosen, "manifest")) ||
           df_fail(status, DF_BAD_USAGE, "there is no checkpoint at %s", path);
}

void checkpoints_close(Checkpoints *checkpoints) {
    df_catalog_free(&checkpoints->catalog);
    if (checkpoints->storage) checkpoints->storage->calls->close(checkpoints->storage);
}
