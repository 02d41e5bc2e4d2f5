#include "compiler/native/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/files.h"

const char *scratch_make(df_arena *arena, const char *purpose, df_status *status) {
    char *scratch = df_arena_printf(arena, "%s/dflow-%s-XXXXXX", df_temporary_folder(), purpose);
    if (mkdtemp(scratch)) return scratch;
    df_fail(status, DF_OUTSIDE, "cannot make a folder in %s (TMPDIR): %s", df_temporary_folder(), strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    remove(path);
    return 0;
}

void scratch_remove(const char *scratch) {
    enum { OPEN_FOLDERS = 16 };
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
