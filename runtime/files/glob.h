/* Which names a source's path stands for, on disk and on S3 alike. */
#pragma once

#include <dflow/arena.h>

bool df_has_wildcard(const char *path);
/* Other tools keep unfinished files and markers, such as `_SUCCESS`, under names that start with `.` or `_`. */
bool df_is_passed_over(const char *name);
/* For one part between slashes. A name that is passed over matches only a pattern that starts as it does. */
bool df_glob_matches_name(const char *pattern, const char *name);
/* True if the pattern matches the path, or a folder that leads to it by names that are not passed over. */
bool df_glob_reaches(df_arena *scratch, const char *pattern, const char *path);
