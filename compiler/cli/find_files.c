#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/base/find_sources.h"
#include "compiler/cli/front_end.h"
#include "runtime/base/secrets.h"

static int find_in_folder(df_arena *arena, const char *folder, Words *files) {
    size_t count_before = files->count;
    df_status status = {0};
    find_sources(arena, folder, files, &status);
    if (files->count == count_before) df_fail(&status, DF_BAD_USAGE, "there is no .dflow file in %s", folder);
    return command_finish(&status);
}

int front_end_find_files(df_arena *arena, Words paths, Words *files) {
    vec_each (path, paths) {
        struct stat facts;
        if (stat(*path, &facts) != 0)
            return command_fail(DF_BAD_USAGE, "cannot read %s: %s", df_without_password(arena, *path), strerror(errno));
        if (!S_ISDIR(facts.st_mode)) {
            vec_push(arena, files, *path);
            continue;
        }
        int exit_status = find_in_folder(arena, *path, files);
        if (exit_status != DF_OK) return exit_status;
    }
    return DF_OK;
}
