#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/state/rocksdb/library.h"

#define FOLDER_PREFIX "dflow-state-"

enum { LIBRARY_BYTES = 24 << 20, BLOOM_BITS_PER_KEY = 10, LEAST_MEMTABLE_BYTES = 64 << 10, LOG_ONLY_ERRORS = 3 };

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
    glob_t found;
    if (glob(df_path_join(arena, parent, FOLDER_PREFIX "*/used"), GLOB_NOSORT, NULL, &found) != 0) return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *folder = df_path_folder(arena, found.gl_pathv[i]);
        int lock = lock_folder(folder);
        if (lock < 0) continue;
        df_remove_folder(folder);
        close(lock);
    }
    globfree(&found);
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

/* Indexes and filters live in the block cache, in parts, so that they count towards the budget too. */
static rocksdb_options_t *new_options(const df_rocksdb *calls, size_t block_cache_bytes, size_t memtable_bytes) {
    rocksdb_cache_t *cache = calls->cache_create_lru(block_cache_bytes);
    rocksdb_block_based_table_options_t *tables = calls->block_based_options_create();
    calls->block_based_options_set_block_cache(tables, cache);
    calls->block_based_options_set_filter_policy(tables, calls->filterpolicy_create_bloom_full(BLOOM_BITS_PER_KEY));
    calls->block_based_options_set_cache_index_and_filter_blocks(tables, true);
    calls->block_based_options_set_cache_index_and_filter_blocks_with_high_priority(tables, true);
    calls->block_based_options_set_index_type(tables, rocksdb_block_based_table_index_type_two_level_index_search);
    calls->block_based_options_set_partition_filters(tables, true);

    rocksdb_options_t *options = calls->options_create();
    char *error = NULL; /* A version without the option only closes more slowly. */
    calls->get_options_from_string(options, "avoid_flush_during_shutdown=true", options, &error);
    calls->free(error);
    calls->options_set_block_based_table_factory(options, tables);
    calls->options_set_create_if_missing(options, true);
    calls->options_set_write_buffer_size(options,
                                         (size_t)df_greatest((int64_t)memtable_bytes / 2, LEAST_MEMTABLE_BYTES));
    calls->options_set_max_write_buffer_number(options, 2);
    calls->options_set_compression(options, rocksdb_lz4_compression);
    calls->options_set_level_compaction_dynamic_level_bytes(options, true);
    calls->options_set_info_log_level(options, LOG_ONLY_ERRORS);
    calls->options_set_stats_dump_period_sec(options, 0);
    calls->block_based_options_destroy(tables);
    calls->cache_destroy(cache);
    return options;
}

/* Of what the library's own code leaves of the budget, our cache, the block cache and the memtables get a fifth each.
 * The rest is for batches, compactions and what the allocator wastes. */
df_disk_site *df_disk_site_open(const char *parent, size_t budget_bytes, size_t store_count, df_status *status) {
    df_disk_site *site = df_allocate(sizeof *site);
    size_t fifth = (budget_bytes > 2 * LIBRARY_BYTES ? budget_bytes - LIBRARY_BYTES : budget_bytes / 2) / 5;
    site->lock = -1;
    site->cache_bytes = fifth / store_count;
    if (df_shared_library_load(&library, &site->calls, status) &&
        make_folder(site, parent ? parent : df_temporary_folder(), status)) {
        site->options = new_options(&site->calls, fifth, fifth / store_count);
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

size_t df_disk_site_cache_bytes(const df_disk_site *site) { return site->cache_bytes; }

const char *df_disk_site_new_folder(df_disk_site *site, df_arena *arena) {
    return df_arena_printf(arena, "%s/%u", site->folder, ++site->folder_count);
}
