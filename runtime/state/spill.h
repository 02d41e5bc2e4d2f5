/* A database behind a store's entries, which are then a cache that is written back whole when it is full.
 *
 * An entry's key on disk is DF_DISK_ENTRY, its hash and its bytes, so a key group is one range. For each time at which
 * it is due there is also a key of that kind of time, the time, the hash and the bytes, with no value. Numbers are
 * big-endian.
 *
 * A failure goes to the status that it was opened with, and the call then finds nothing. */
#pragma once

#include "runtime/state/disk.h"
#include "runtime/state/entries.h"

enum { DF_DISK_ENTRY = DF_TIME_KINDS };

typedef struct df_spill df_spill;

/* NULL after a failure. */
df_spill *df_spill_open(df_disk_site *site, df_entries *cache, df_status *status);
void df_spill_close(df_spill *spill);

/* Brings the key's entry into the cache, which does not have it. NULL if there is none. */
df_entry *df_spill_load(df_spill *spill, df_key key);
/* Before an entry in the cache is changed. */
void df_spill_note_change(df_spill *spill, df_entry *entry);

int64_t df_spill_next_due(const df_spill *spill, df_time_kind kind);
/* Brings in some entries that are due by `now`. */
void df_spill_load_due(df_spill *spill, df_time_kind kind, int64_t now);

size_t df_spill_bytes(const df_spill *spill);
bool df_spill_has_entries(const df_spill *spill);
/* Replaces the cache with the next entries, to go through all of them once. False, and it is then empty, at the end. */
bool df_spill_load_next(df_spill *spill);

/* Writes the cache back and empties it, if it has outgrown its share. */
void df_spill_make_room(df_spill *spill);
void df_spill_snapshot(df_spill *spill, df_snapshot *snapshot, const char *prefix);
