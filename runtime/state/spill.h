/* A database behind a store's entries, which are then a cache that is written back whole when it is full.
 *
 * An entry's key on disk is DF_DISK_ENTRY, its hash and its bytes, so a key group is one range. For each time at which
 * it is due there is also a key of that kind of time, the time, the hash and the bytes, with no value. Numbers are
 * big-endian.
 *
 * Where states merge, an entry in the cache may be only a part, which is appended to the key's value without reading
 * that. The parts are merged when the entry is needed whole.
 *
 * A failure goes to the stage's status, and the call then finds nothing. */
#pragma once

#include "runtime/state/disk.h"
#include "runtime/state/store.h"

enum { DF_DISK_ENTRY = DF_TIME_KINDS };

typedef struct df_spill df_spill;

/* NULL after a failure. */
df_spill *df_spill_open(df_disk_site *site, df_store *store);
void df_spill_close(df_spill *spill);
size_t df_spill_bytes(const df_spill *spill);

void df_spill_prefetch(const df_spill *spill, const uint64_t *hashes, size_t count);
/* Each gives the key's entry in the cache, to be changed: all of it, or NULL if there is none; or perhaps only a part,
 * or NULL after a failure. It may be one that has been removed. */
df_entry *df_spill_whole(df_spill *spill, df_key key);
df_entry *df_spill_part(df_spill *spill, df_key key);
/* Makes an entry in the cache whole, before it is changed. False after a failure. */
bool df_spill_claim(df_spill *spill, df_entry *entry);

int64_t df_spill_next_due(const df_spill *spill, df_time_kind kind);
/* Brings in some entries that are due by `now`. */
void df_spill_load_due(df_spill *spill, df_time_kind kind, int64_t now);

/* To go through all entries once. After `begin`, the cache holds those that the disk has nothing of. Each `load_next`
 * replaces them with some of the rest, and is false at the end. */
void df_spill_begin_drain(df_spill *spill);
bool df_spill_load_next(df_spill *spill);
/* From now on, as if the disk had nothing. No more may be written. */
void df_spill_forget(df_spill *spill);

/* Keeps the cache within its share: by writing it back and emptying it, if that is allowed, or by compacting it. */
void df_spill_make_room(df_spill *spill, bool may_empty);
void df_spill_snapshot(df_spill *spill, df_snapshot *snapshot, const char *prefix);
