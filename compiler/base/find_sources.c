#include "compiler/base/find_sources.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

static int by_name(const FTSENT **a, const FTSENT **b) { return strcmp((*a)->fts_name, (*b)->fts_name); }

static bool is_source(const FTSENT *entry) {
    const char *extension = strrchr(entry->fts_name, '.');
    return (entry->fts_info == FTS_F || entry->fts_info == FTS_SL) && extension && strcmp(extension, ".dflow") == 0;
}

static void visit(df_arena *arena, FTS *walk, FTSENT *entry, Words *files, df_status *status) {
    if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
        fts_set(walk, entry, FTS_SKIP);
    } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
        df_fail(status, DF_BAD_USAGE, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    } else if (is_source(entry)) {
        const char *path =
            entry->fts_path + (strncmp(entry->fts_path, "./", 2) == 0 ? strspn(entry->fts_path + 1, "/") + 1 : 0);
        vec_push(arena, files, df_arena_text(arena, path, strlen(path)));
    }
}

/* Links to folders are not followed, so the walk ends. */
void find_sources(df_arena *arena, const char *folder, Words *files, df_status *status) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk) {
        df_fail(status, DF_OUTSIDE, "cannot read %s: %s", folder, strerror(errno));
        return;
    }
    for (FTSENT *entry; (entry = fts_read(walk));) visit(arena, walk, entry, files, status);
    fts_close(walk);
}
