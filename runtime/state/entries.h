/* Entries in memory, with the times at which they are due: all of a store's, or those in front of its database. */
#pragma once

#include <dflow/table.h>

#include "runtime/state/alarms.h"
#include "runtime/state/entry.h"

enum { DF_ALARMS_AT_ONCE = 16 };

/* Alarms that have been taken from their queue together, so that their entries are fetched from memory together. */
typedef struct df_ringing {
    df_alarm alarms[DF_ALARMS_AT_ONCE];
    size_t next, count;
} df_ringing;

typedef struct df_entries {
    const df_type *type; /* Of a state. */
    size_t entry_size;
    df_table table;
    df_alarms alarms[DF_TIME_KINDS];
    df_ringing ringing[DF_TIME_KINDS];
    df_arena arena;
    size_t compact_at_bytes;
    uint64_t generation; /* It changes whenever what states point to has moved, and is never 0. */
} df_entries;

void df_entries_open(df_entries *entries, const df_type *type);
void df_entries_close(df_entries *entries);
/* Forgets the entries, but what they point to stays until `compact`. */
void df_entries_clear(df_entries *entries);

static inline df_entry *df_entries_at(const df_entries *entries, size_t index) {
    return df_table_entry(&entries->table, entries->entry_size, index);
}

/* Starts fetching the entries of these hashes, of which there are at most DF_ALARMS_AT_ONCE, and the ends of the
 * timelines that their states start with. */
void df_entries_prefetch(const df_entries *entries, const uint64_t *hashes, size_t count);

df_entry *df_entries_find(const df_entries *entries, df_key key);
df_entry *df_entries_add(df_entries *entries, df_key key);
/* Gives it a zeroed state, and makes it never due. */
void df_entries_reset(const df_entries *entries, df_entry *entry);
/* Reads one, as stored, whose key has none. */
df_entry *df_entries_read(df_entries *entries, df_cursor *stored);
/* Appends each, as stored, to the buffer of its key group. */
void df_entries_save(const df_entries *entries, df_buffer *key_groups);

void df_entries_wake_at(df_entries *entries, df_entry *entry, df_time_kind kind, int64_t at);
int64_t df_entries_next_due(const df_entries *entries, df_time_kind kind);
/* One that is due by `now`, or NULL. Its time is the caller's to clear. */
df_entry *df_entries_find_due(df_entries *entries, df_time_kind kind, int64_t now);

/* Frees what states no longer point to, if there is enough of it, or in any case. */
void df_entries_compact_if_due(df_entries *entries);
void df_entries_compact(df_entries *entries);
size_t df_entries_bytes(const df_entries *entries);
