/* The keyed state of one operator instance: an entry for each key, and the times at which entries need attention.
 *
 * A key is its hash and its bytes, and a state is a struct of the type that the store was opened with. What a state
 * points to lives in the store's arena, and may move only in `df_store_tidy`. Entries move whenever one is added or
 * removed. Only the owning task calls in. */
#pragma once

#include <dflow/stage.h>
#include <dflow/table.h>

#include "runtime/state/alarms.h"

typedef enum df_time_kind { DF_EVENT_TIME, DF_CLOCK_TIME, DF_TIME_KINDS } df_time_kind;

typedef struct df_key {
    uint64_t hash;
    df_str bytes;
} df_key;

enum { DF_SHORT_KEY_BYTES = 31, DF_LONG_KEY = 255 };

typedef struct df_entry {
    uint64_t hash;
    union {
        df_str long_key;
        struct {
            char short_key[DF_SHORT_KEY_BYTES];
            uint8_t key_size; /* Or DF_LONG_KEY. */
        };
    };
    /* These are DF_END_OF_TIME for never. */
    int64_t due[DF_TIME_KINDS];
    int64_t expires;
    _Alignas(DF_ARENA_ALIGNMENT) char state[];
} df_entry;

typedef struct df_store {
    const df_type *type;
    size_t entry_size;
    df_table entries;
    df_alarms alarms[DF_TIME_KINDS];
    df_arena arena;
    size_t tidy_at_bytes;
    /* A cache in a state is good only while this is what it was when the cache was filled. It is never 0. */
    uint64_t generation;
    bool is_draining;
    size_t drained_count;
} df_store;

void df_store_open(df_store *store, const df_type *type);
void df_store_close(df_store *store);

/* Starts fetching what `find` will read. The second call is useful only a while after the first. */
static inline void df_store_prefetch_slot(const df_store *store, uint64_t hash) {
    df_table_prefetch_slot(&store->entries, hash);
}
void df_store_prefetch_entry(const df_store *store, uint64_t hash);

/* NULL if the key has no entry. */
df_entry *df_store_find(df_store *store, df_key key);
/* For a key that has none. Its state is zeroed. */
df_entry *df_store_add(df_store *store, df_key key);
void df_store_remove(df_store *store, df_entry *entry);

static inline void *df_entry_state(df_entry *entry) { return entry->state; }
/* A copy in the arena. */
df_str df_entry_key(df_arena *arena, const df_entry *entry);

/* Makes the entry due at that time, unless it is due sooner. Nothing puts an entry off: whoever finds it due too early
 * sets its time again, which costs less than following every change. */
void df_store_wake_at(df_store *store, df_entry *entry, df_time_kind kind, int64_t at);
/* The time from which `df_store_take_due` may give an entry, or DF_END_OF_TIME. */
int64_t df_store_next_due(const df_store *store, df_time_kind kind);
/* An entry that is due by `now`, and then no longer is; or NULL. At DF_END_OF_TIME it gives every entry once, and then
 * the store is empty. */
df_entry *df_store_take_due(df_store *store, df_time_kind kind, int64_t now);

/* Frees what states no longer point to, if there is enough of it. */
void df_store_tidy(df_store *store);

/* Appends each entry to the buffer of its key group, and reads one such buffer back. */
void df_store_snapshot(df_store *store, df_buffer *key_groups);
void df_store_restore(df_store *store, df_cursor entries);
