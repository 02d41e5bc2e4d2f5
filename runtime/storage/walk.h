/* Finding the objects in a directory. A list is whole or it fails, since checkpoints are chosen and removed by it. */
#pragma once

#include "runtime/storage/storage.h"

/* Each file and empty folder whose name is `wanted`. `root` ends in a slash. It follows links, and passes over what
 * vanishes meanwhile and what is in another storage. */
bool df_walk_directory(const char *root, bool (*wanted)(const char *name), df_arena *arena, df_objects *objects,
                       df_status *status);
