#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/state/rocksdb/library.h"

#define FOLDER_PREFIX "dflow-state-"

/* The library's code, and the buffers of a compaction and of a checkpoint. */
enum { FIXED_BYTES = 56 << 20 };
/* Shares of what that leaves of the budget. The rest is for batches, for copying and for what the allocator wastes. */
enum { CACHE_PERCENT = 40, FILTER_PERCENT = 3, MEMTABLE_PERCENT = 20, BLOCK_CACHE_PERCENT = 10, COMBINER_PERCENT = 6 };

#define SYMBOL(name) DF_SYMBOL(df_rocksdb, rocksdb_, name),

static const df_shared_library library = {
    .needed_for = "state in RocksDB",
    .package = "librocksdb-dev",
    .sonames =
        (const char *const[]){"librocksdb.so.7.8", "librocksdb.so", "librocksdb.so.9.10", "librocksdb.so.8.9", NULL},
    .symbols = (const df_symbol[]){DF_ROCKSDB_FUNCTIONS(SYMBOL){0}},
};

#ifdef __SANITIZE_THREAD__
/* The library is not built with the sanitizer, which therefore misses the atomics that order its threads. */
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void) { return "race:librocksdb.so"; }
#endif

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void df_remove_folder(const char *folder) { nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS); }

/* Returns a descriptor that holds the lock, or -1. */
static int lock_folder(const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0) return descriptor;
    close(descriptor);
    return -1;
}

/* A folder gets its `used` only once it is locked, so one that has it and is not locked has no job. */
static void clear_abandoned(df_arena *arena, const char *parent) {
    for (const char **name = df_folder_names(arena, parent); name && *name; name++) {
        if (strncmp(*name, FOLDER_PREFIX, strlen(FOLDER_PREFIX)) != 0) continue;
        const char *folder = df_path_join(arena, parent, *name);
        int lock = access(df_path_join(arena, folder, "used"), F_OK) == 0 ? lock_folder(folder) : -1;
        if (lock < 0) continue;
        df_remove_folder(folder);
        close(lock);
    }
}

static bool make_folder(df_disk_site *site, const char *parent, df_status *status) {
    df_arena arena = {0};
    clear_abandoned(&arena, parent);
    site->folder = df_copy_text(df_path_join(&arena, parent, FOLDER_PREFIX "XXXXXX"));
    bool is_made = df_make_folders(parent, 0777) && mkdtemp(site->folder) &&
                   (site->lock = lock_folder(site->folder)) >= 0 &&
                   df_make_folders(df_path_join(&arena, site->folder, "used"), 0700);
    if (!is_made) df_fail(status, DF_OUTSIDE, "cannot make a folder for RocksDB in %s: %s", parent, strerror(errno));
    df_arena_free(&arena);
    return is_made;
}

df_disk_site *df_disk_site_open(const char *parent, df_disk_budget budget, df_status *status) {
    df_disk_site *site = df_allocate(sizeof *site);
    size_t percent = (budget.bytes > 2 * FIXED_BYTES ? budget.bytes - FIXED_BYTES : budget.bytes / 2) / 100;
    size_t store_count = budget.store_count, combiner_count = budget.combiner_count ? budget.combiner_count : 1;
    site->lock = -1;
    site->share = (df_disk_share){CACHE_PERCENT * percent / store_count, FILTER_PERCENT * percent / store_count,
                                  COMBINER_PERCENT * percent / combiner_count, &site->emptying};
    df_rocksdb_report_failures();
    if (df_shared_library_load(&library, &site->calls, status) &&
        make_folder(site, parent ? parent : df_temporary_folder(), status)) {
        site->options =
            df_rocksdb_options(&site->calls, BLOCK_CACHE_PERCENT * percent, MEMTABLE_PERCENT * percent / store_count);
        return site;
    }
    df_disk_site_close(site);
    return NULL;
}

void df_disk_site_close(df_disk_site *site) {
    if (!site) return;
    if (site->options) site->calls.options_destroy(site->options);
    if (site->lock >= 0) {
        df_remove_folder(site->folder);
        close(site->lock);
    }
    df_free(site->folder);
    df_free(site);
}

df_disk_share df_disk_site_share(const df_disk_site *site) { return site->share; }

const char *df_disk_site_new_folder(df_disk_site *site, df_arena *arena) {
    return df_arena_printf(arena, "%s/%u", site->folder, ++site->folder_count);
}
