#include "runtime/files/glob.h"

#include <fnmatch.h>
#include <string.h>

bool df_has_wildcard(const char *path) { return strpbrk(path, "*?[") != NULL; }

bool df_is_passed_over(const char *name) { return name[0] == '.' || name[0] == '_'; }

bool df_glob_matches_name(const char *pattern, const char *name) {
    if (!df_has_wildcard(pattern)) return !strcmp(pattern, name);
    return (!df_is_passed_over(name) || *pattern == *name) && fnmatch(pattern, name, 0) == 0;
}

static const char *take_part(df_arena *arena, const char **path) {
    size_t size = strcspn(*path, "/");
    const char *part = df_arena_text(arena, *path, size);
    *path += size + strspn(*path + size, "/");
    return part;
}

bool df_glob_reaches(df_arena *scratch, const char *pattern, const char *path) {
    if (!*path) return !*pattern;
    const char *pattern_rest = pattern, *path_rest = path;
    const char *part = take_part(scratch, &pattern_rest), *name = take_part(scratch, &path_rest);
    if (*pattern && strcmp(part, "**") != 0)
        return df_glob_matches_name(part, name) && df_glob_reaches(scratch, pattern_rest, path_rest);
    if (*pattern && df_glob_reaches(scratch, pattern_rest, path)) return true;
    return !df_is_passed_over(name) && df_glob_reaches(scratch, pattern, path_rest);
}
