/* The functions of RocksDB's C interface, and what its databases share. */
#pragma once

#include <rocksdb/c.h>
#include <stdatomic.h>

#include "runtime/base/shared_library.h"
#include "runtime/state/disk.h"

// clang-format off
#define DF_ROCKSDB_FUNCTIONS(EACH) \
    EACH(cache_create_lru) \
    EACH(cache_destroy) \
    EACH(options_create) \
    EACH(get_options_from_string) \
    EACH(options_destroy) \
    EACH(options_set_create_if_missing) \
    EACH(options_set_write_buffer_size) \
    EACH(options_set_max_write_buffer_number) \
    EACH(options_set_block_based_table_factory) \
    EACH(options_set_info_log_level) \
    EACH(options_set_stats_dump_period_sec) \
    EACH(block_based_options_create) \
    EACH(block_based_options_destroy) \
    EACH(block_based_options_set_block_cache) \
    EACH(block_based_options_set_filter_policy) \
    EACH(block_based_options_set_cache_index_and_filter_blocks) \
    EACH(block_based_options_set_cache_index_and_filter_blocks_with_high_priority) \
    EACH(block_based_options_set_pin_l0_filter_and_index_blocks_in_cache) \
    EACH(block_based_options_set_block_size) \
    EACH(block_based_options_set_index_type) \
    EACH(block_based_options_set_partition_filters) \
    EACH(filterpolicy_create_bloom_full) \
    EACH(mergeoperator_create) \
    EACH(options_set_merge_operator) \
    EACH(readoptions_create) \
    EACH(readoptions_destroy) \
    EACH(writeoptions_create) \
    EACH(writeoptions_destroy) \
    EACH(writeoptions_disable_WAL) \
    EACH(open) \
    EACH(open_for_read_only) \
    EACH(close) \
    EACH(free) \
    EACH(property_int) \
    EACH(get_pinned) \
    EACH(pinnableslice_value) \
    EACH(pinnableslice_destroy) \
    EACH(write) \
    EACH(writebatch_create) \
    EACH(writebatch_destroy) \
    EACH(writebatch_clear) \
    EACH(writebatch_put) \
    EACH(writebatch_merge) \
    EACH(writebatch_delete) \
    EACH(create_iterator) \
    EACH(iter_destroy) \
    EACH(iter_seek) \
    EACH(iter_valid) \
    EACH(iter_next) \
    EACH(iter_key) \
    EACH(iter_value) \
    EACH(iter_get_error) \
    EACH(checkpoint_object_create) \
    EACH(checkpoint_create) \
    EACH(checkpoint_object_destroy)
// clang-format on

typedef struct df_rocksdb {
#define DF_DECLARE(name) DF_FUNCTION(rocksdb_, name);
    DF_ROCKSDB_FUNCTIONS(DF_DECLARE)
#undef DF_DECLARE
} df_rocksdb;

struct df_disk_site {
    df_rocksdb calls;
    char *folder;
    int lock;
    atomic_uint folder_count, emptying;
    df_disk_share share;
    rocksdb_options_t *options;
};

/* Before the library is loaded: makes its want of memory or threads end the job as the job's own would. */
void df_rocksdb_report_failures(void);

/* For each database. The block cache is one for all of them. */
rocksdb_options_t *df_rocksdb_options(const df_rocksdb *calls, size_t block_cache_bytes, size_t memtable_bytes);

/* With all that is in it, as far as it can. */
void df_remove_folder(const char *folder);
