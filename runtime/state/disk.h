/* RocksDB, as much of it as the store needs. It is loaded on first use. Its files are only working copies: what
 * outlasts the job is in checkpoints, so there is no write-ahead log. */
#pragma once

#include <stdatomic.h>

#include <dflow/arena.h>
#include <dflow/snapshot.h>

/* The folder and the memory that the databases of one job share. Any thread may call in. */
typedef struct df_disk_site df_disk_site;

/* Memory, and how many it is divided among. */
typedef struct df_disk_budget {
    size_t bytes, store_count, combiner_count;
} df_disk_budget;

/* Makes a folder of its own in `parent`, or in TMPDIR if that is NULL, and clears away those of jobs that have died.
 * NULL after a failure. */
df_disk_site *df_disk_site_open(const char *parent, df_disk_budget budget, df_status *status);
/* After its databases. Takes NULL too. */
void df_disk_site_close(df_disk_site *site);

/* What one store may keep in front of its database: entries, and a filter of the keys that it has written. */
typedef struct df_disk_share {
    size_t cache_bytes, filter_bytes;
    size_t combiner_bytes; /* What each combiner may hold on the way to a store. */
    atomic_uint *emptying; /* How many of the site's stores are writing back a full cache. */
} df_disk_share;

df_disk_share df_disk_site_share(const df_disk_site *site);
/* A path that nothing has yet. */
const char *df_disk_site_new_folder(df_disk_site *site, df_arena *arena);

/* One database. One thread at a time calls in. */
typedef struct df_disk df_disk;

/* A new one, or with `unpacked` the one in that folder, for reading. NULL after a failure. */
df_disk *df_disk_open(df_disk_site *site, const char *unpacked, df_status *status);
/* Removes its files. Takes NULL too. */
void df_disk_close(df_disk *disk);

/* Replaces what the buffer holds with the value, which is never empty, or with nothing. */
bool df_disk_get(df_disk *disk, df_str key, df_buffer *value, df_status *status);
/* Changes wait, unseen, until `apply`, or until there are many. */
bool df_disk_put(df_disk *disk, df_str key, df_str value, df_status *status);
/* To the key's value, or to nothing, without reading it. */
bool df_disk_append(df_disk *disk, df_str key, df_str value, df_status *status);
bool df_disk_delete(df_disk *disk, df_str key, df_status *status);
bool df_disk_apply(df_disk *disk, df_status *status);

/* Visits keys in order, from one on, until told to stop. What it is given has no padding, and lasts for that call. */
typedef bool df_disk_visit(void *context, df_str key, df_str value);
bool df_disk_scan(df_disk *disk, df_str from, df_disk_visit *visit, void *context, df_status *status);

/* Of its tables, on disk and on their way there. */
size_t df_disk_bytes(df_disk *disk);

/* Attaches its files, as they now are. `prefix` sets their names apart from those of any other database. */
bool df_disk_attach(df_disk *disk, df_snapshot *snapshot, const char *prefix, df_status *status);
