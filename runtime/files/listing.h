/* The files that a source's path names. */
#pragma once

#include <dflow/arena.h>
#include <dflow/status.h>

#include "runtime/files/glob.h"

typedef struct df_listing {
    const char **paths; /* In byte order. */
    size_t count;
} df_listing;

/* `path` is "-", a file, a directory (with all below it, but for names that start with `.` or `_`) or a glob of
 * `*`, `?`, `[a-z]` and `**`. A file that exists is never taken as a glob. Naming nothing is a failure; an empty
 * directory is not. It may be on S3. */
bool df_list_files(df_arena *arena, const char *path, df_listing *listing, df_status *status);
/* The same while files come and go: what is not there is passed over. */
bool df_list_present_files(df_arena *arena, const char *path, df_listing *listing, df_status *status);
