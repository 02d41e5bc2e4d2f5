#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/cli/front_end.h"

static int by_name(const FTSENT **a, const FTSENT **b) { return strcmp((*a)->fts_name, (*b)->fts_name); }

static bool is_source(const FTSENT *entry) {
    const char *extension = strrchr(entry->fts_name, '.');
    return (entry->fts_info == FTS_F || entry->fts_info == FTS_SL) && extension && strcmp(extension, ".dflow") == 0;
}

static int visit(df_arena *arena, FTS *walk, FTSENT *entry, Words *files) {
    if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
        fts_set(walk, entry, FTS_SKIP);
    } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
        return command_fail(DF_BAD_USAGE, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    } else if (is_source(entry)) {
        const char *path =
            entry->fts_path + (strncmp(entry->fts_path, "./", 2) == 0 ? strspn(entry->fts_path + 1, "/") + 1 : 0);
        vec_push(arena, files, df_arena_text(arena, path, strlen(path)));
    }
    return DF_OK;
}

/* Links to folders are not followed, so the walk ends. */
static int find_in_folder(df_arena *arena, const char *folder, Words *files) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk) return command_fail(DF_OUTSIDE, "cannot read %s: %s", folder, strerror(errno));
    size_t count_before = files->count;
    int exit_status = DF_OK;
    for (FTSENT *entry; exit_status == DF_OK && (entry = fts_read(walk));)
        exit_status = visit(arena, walk, entry, files);
    fts_close(walk);
    if (exit_status == DF_OK && files->count == count_before)
        return command_fail(DF_BAD_USAGE, "there is no .dflow file in %s", folder);
    return exit_status;
}

int front_end_find_files(df_arena *arena, Words paths, Words *files) {
    vec_each (path, paths) {
        struct stat facts;
        if (stat(*path, &facts) != 0) return command_fail(DF_BAD_USAGE, "cannot read %s: %s", *path, strerror(errno));
        if (!S_ISDIR(facts.st_mode)) {
            vec_push(arena, files, *path);
            continue;
        }
        int exit_status = find_in_folder(arena, *path, files);
        if (exit_status != DF_OK) return exit_status;
    }
    return DF_OK;
}
