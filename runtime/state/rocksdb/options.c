/* How RocksDB is tuned: for large sorted writes from a cache that takes most of the reads. */
#include <string.h>

#include "runtime/state/rocksdb/library.h"

enum { BLOCK_BYTES = 8 << 10, BLOOM_BITS_PER_KEY = 10, LEAST_MEMTABLE_BYTES = 64 << 10 };
/* Above all levels. Failures reach us anyway, and Debian's build aborts if it logs once more after a full disk. */
enum { LOG_NOTHING = 6 };

/* Keys come in order of hash, so each write-back overlaps all the others. Levels would rewrite a row many times, where
 * universal compaction lets runs gather and merges them in one go. Only what has lasted that long is compressed. */
static const char tuning[] = "compaction_style=kCompactionStyleUniversal;"
                             "num_levels=16;"
                             "level0_file_num_compaction_trigger=24;"
                             "level0_slowdown_writes_trigger=48;"
                             "level0_stop_writes_trigger=64;"
                             "compression=kNoCompression;"
                             "bottommost_compression=kLZ4Compression;"
                             "compaction_readahead_size=0;"
                             "bytes_per_sync=1048576;"
                             "max_background_flushes=2;"
                             "max_manifest_file_size=16384;" /* It lists every flush, and each checkpoint has a copy. */
                             "allow_concurrent_memtable_write=false;"
                             "avoid_flush_during_shutdown=true";

/* The merge operator, which puts values one after another. RocksDB calls it from any thread. */
static char *append_all(void *state, const char *key, size_t key_size, const char *first, size_t first_size,
                        const char *const *values, const size_t *sizes, int count, unsigned char *succeeded,
                        size_t *size) {
    (void)state, (void)key, (void)key_size;
    *size = first_size;
    for (int i = 0; i < count; i++) *size += sizes[i];
    char *all = df_reallocate(NULL, *size), *next = first ? mempcpy(all, first, first_size) : all;
    for (int i = 0; i < count; i++) next = mempcpy(next, values[i], sizes[i]);
    *succeeded = true;
    return all;
}

static char *append_operands(void *state, const char *key, size_t key_size, const char *const *values,
                             const size_t *sizes, int count, unsigned char *succeeded, size_t *size) {
    return append_all(state, key, key_size, NULL, 0, values, sizes, count, succeeded, size);
}

static void free_value(void *state, const char *value, size_t size) {
    (void)state, (void)size;
    df_free((char *)value);
}

static void keep(void *state) { (void)state; }

static const char *name_of_append(void *state) {
    (void)state;
    return "dflow.append";
}

/* Indexes and filters live in the block cache, in parts, so that they count towards the budget too. */
rocksdb_options_t *df_rocksdb_options(const df_rocksdb *calls, size_t block_cache_bytes, size_t memtable_bytes) {
    rocksdb_cache_t *cache = calls->cache_create_lru(block_cache_bytes);
    rocksdb_block_based_table_options_t *tables = calls->block_based_options_create();
    calls->block_based_options_set_block_cache(tables, cache);
    calls->block_based_options_set_filter_policy(tables, calls->filterpolicy_create_bloom_full(BLOOM_BITS_PER_KEY));
    calls->block_based_options_set_cache_index_and_filter_blocks(tables, true);
    calls->block_based_options_set_cache_index_and_filter_blocks_with_high_priority(tables, true);
    calls->block_based_options_set_pin_l0_filter_and_index_blocks_in_cache(tables, true);
    calls->block_based_options_set_block_size(tables, BLOCK_BYTES);
    calls->block_based_options_set_index_type(tables, rocksdb_block_based_table_index_type_two_level_index_search);
    calls->block_based_options_set_partition_filters(tables, true);

    rocksdb_options_t *options = calls->options_create();
    char *error = NULL; /* A version that refuses these is slower, and names what it cannot open. */
    calls->get_options_from_string(options, tuning, options, &error);
    calls->free(error);
    calls->options_set_block_based_table_factory(options, tables);
    calls->options_set_create_if_missing(options, true);
    calls->options_set_write_buffer_size(options,
                                         (size_t)df_greatest((int64_t)memtable_bytes / 2, LEAST_MEMTABLE_BYTES));
    calls->options_set_max_write_buffer_number(options, 2);
    calls->options_set_info_log_level(options, LOG_NOTHING);
    calls->options_set_stats_dump_period_sec(options, 0);
    calls->options_set_merge_operator(
        options, calls->mergeoperator_create(NULL, keep, append_all, append_operands, free_value, name_of_append));
    calls->block_based_options_destroy(tables);
    calls->cache_destroy(cache);
    return options;
}
