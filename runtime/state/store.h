/* The keyed state of one operator instance: an entry for each key, and the times at which entries need attention. It is
 * all in memory, or in RocksDB behind a cache.
 *
 * A key is its hash and its bytes, and a state is a struct of the type that the store was opened with. What a state
 * points to lives in the store's arena, and may move only in `df_store_tidy`. Entries move whenever one is found, added
 * or removed. Only the owning task calls in.
 *
 * If the disk fails, the cause goes to the stage's status and calls find nothing. So a stage calls `df_store_tidy`
 * before it lets any output go. */
#pragma once

#include <dflow/stage.h>

#include "runtime/state/entries.h"

/* Adds a later state of the same key, from which it copies what it keeps. A zeroed state adds nothing. */
typedef bool df_store_merge(df_stage *stage, void *state, const void *later);

/* Where a store is kept. A zeroed site is memory. */
typedef struct df_store_site {
    struct df_disk_site *disk;
    const char *run_name; /* For the files that it attaches to snapshots. */
} df_store_site;

typedef struct df_store {
    df_stage *stage;
    df_store_site site;
    df_entries entries;
    struct df_spill *spill; /* NULL if all is in memory. */
    df_store_merge *merge;  /* Its owner sets this, to use `df_store_part`. */
    bool is_draining;
    size_t next_to_drain;
} df_store;

/* Whatever it returns, it is matched by `close`. */
bool df_store_open(df_store *store, df_stage *stage, const df_type *type, df_store_site site);
void df_store_close(df_store *store);

static inline df_arena *df_store_arena(df_store *store) { return &store->entries.arena; }
/* A cache in a state is good only while this is what it was when the cache was filled. It is never 0. */
static inline uint64_t df_store_generation(const df_store *store) { return store->entries.generation; }

/* Starts fetching what `find` will read for up to DF_ALARMS_AT_ONCE keys. */
void df_store_prefetch(const df_store *store, const uint64_t *hashes, size_t count);

/* NULL if the key has no entry. */
df_entry *df_store_find(df_store *store, df_key key);
/* For a key that has none. Its state is zeroed. */
df_entry *df_store_add(df_store *store, df_key key);
/* In RocksDB, an entry to merge more into, which spares a read: it may lack what came before, until it is found or is
 * due. It must not be removed or made to expire. NULL after a failure. */
df_entry *df_store_part(df_store *store, df_key key);
void df_store_remove(df_store *store, df_entry *entry);

/* Makes the entry due at that time, unless it is due sooner. Nothing puts an entry off: whoever finds it due too early
 * sets its time again, which costs less than following every change. */
static inline void df_store_wake_at(df_store *store, df_entry *entry, df_time_kind kind, int64_t at) {
    if (at < entry->due[kind]) df_entries_wake_at(&store->entries, entry, kind, at);
}

/* The time from which `df_store_take_due` may give an entry, or DF_END_OF_TIME. */
int64_t df_store_next_due(const df_store *store, df_time_kind kind);
/* An entry that is due by `now`, and then no longer is; or NULL. At DF_END_OF_TIME it gives every entry once, and then
 * the store is empty. */
df_entry *df_store_take_due(df_store *store, df_time_kind kind, int64_t now);
/* In place of that, for an owner that has no use for its entries at the end. */
void df_store_discard(df_store *store);

/* Frees memory if it is time to. An entry that is `in_use` stays where it is; it may be NULL. */
bool df_store_tidy(df_store *store, const df_entry *in_use);

/* An estimate of what it takes, in memory and on disk. */
size_t df_store_bytes(const df_store *store);

bool df_store_snapshot(df_store *store, df_snapshot *snapshot);
bool df_store_restore(df_store *store, df_cursor entries);
