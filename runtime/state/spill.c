#include "runtime/state/spill.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/any.h>

#include "runtime/state/hash_filter.h"

enum { DUE_AT_ONCE = 1024, DRAINED_AT_ONCE = 4096, USUAL_MOST_PARTS = 8 };

struct df_spill {
    df_disk *disk;
    df_store *store;
    df_entries *cache;
    size_t cache_bytes;
    atomic_uint *emptying;
    df_status *status;
    df_buffer key, value;
    df_arena scratch;
    df_hash_filter written; /* Of all entries that have been, so that a new key costs no read. */
    uint64_t write_back_count;
    /* Nothing on disk is due before this. A scan starts at its key, which passes over all that has been deleted. */
    int64_t next_due[DF_TIME_KINDS];
    df_buffer scan_from[DF_TIME_KINDS + 1];
};

df_spill *df_spill_open(df_disk_site *site, df_store *store) {
    df_disk *disk = df_disk_open(site, NULL, &store->stage->status);
    if (!disk) return NULL;
    df_disk_share share = df_disk_site_share(site);
    df_spill *spill = df_allocate(sizeof *spill);
    *spill = (df_spill){
        .disk = disk,
        .store = store,
        .cache = &store->entries,
        .cache_bytes = share.cache_bytes,
        .emptying = share.emptying,
        .status = &store->stage->status,
        .written.word_count = (uint32_t)df_least((int64_t)(share.filter_bytes / sizeof(uint64_t)) + 1, UINT32_MAX),
        .next_due = {DF_END_OF_TIME, DF_END_OF_TIME},
    };
    return spill;
}

void df_spill_close(df_spill *spill) {
    df_disk_close(spill->disk);
    df_buffer_free(&spill->key);
    df_buffer_free(&spill->value);
    df_arena_free(&spill->scratch);
    df_hash_filter_clear(&spill->written);
    for (size_t i = 0; i < DF_COUNT(spill->scan_from); i++) df_buffer_free(&spill->scan_from[i]);
    df_free(spill);
}

size_t df_spill_bytes(const df_spill *spill) { return df_disk_bytes(spill->disk); }

static bool has_written(const df_spill *spill) { return spill->written.words; }

static df_str text_of(const df_buffer *buffer) { return (df_str){buffer->data, buffer->size}; }

static void put_big_endian(df_buffer *buffer, uint64_t number) {
    df_buffer_append(buffer, &(uint64_t){htobe64(number)}, sizeof number);
}

/* `at` is left out for an entry. */
static df_str make_key(df_buffer *buffer, size_t kind, int64_t at, df_key key) {
    buffer->size = 0;
    df_buffer_append(buffer, &(char){(char)kind}, 1);
    if (kind != DF_DISK_ENTRY) put_big_endian(buffer, (uint64_t)at ^ (uint64_t)INT64_MIN);
    put_big_endian(buffer, key.hash);
    df_buffer_append(buffer, key.bytes.data, key.bytes.size);
    return text_of(buffer);
}

/* Reading. */

void df_spill_prefetch(const df_spill *spill, const uint64_t *hashes, size_t count) {
    for (size_t i = 0; i < count; i++) df_hash_filter_prefetch(&spill->written, hashes[i]);
}

static bool is_draining_disk(const df_spill *spill) { return spill->scan_from[DF_DISK_ENTRY].size; }

/* The times of an entry that is about to change are written again with it. */
static void delete_times(df_spill *spill, df_key key, const int64_t *due) {
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++)
        if (due[kind] != DF_END_OF_TIME)
            df_disk_delete(spill->disk, make_key(&spill->key, kind, due[kind], key), spill->status);
}

/* Whether the key has a value, which is then in `spill->value`. */
static bool fetch(df_spill *spill, df_key key) {
    return df_hash_filter_may_have(&spill->written, key.hash) &&
           df_disk_get(spill->disk, make_key(&spill->key, DF_DISK_ENTRY, 0, key), &spill->value, spill->status) &&
           spill->value.size;
}

static void read_head(df_spill *spill, df_entry *entry, df_cursor *stored) {
    df_entry_head head = df_get_entry_head(stored);
    if (!is_draining_disk(spill)) delete_times(spill, head.key, head.due);
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++) df_entries_wake_at(spill->cache, entry, kind, head.due[kind]);
    entry->expires = head.expires;
}

/* Replaces the entry's state with that in `spill->value`, whose parts are merged from the oldest on. */
static bool read_value(df_spill *spill, df_entry *entry) {
    const df_type *type = spill->cache->type;
    df_cursor stored = df_cursor_over(&spill->value);
    entry->flags = DF_IS_ON_DISK | DF_IS_CHANGED;
    read_head(spill, entry, &stored);
    df_any_get_kept(&spill->cache->arena, &stored, type, entry->state);
    while (df_cursor_more(&stored)) {
        df_arena_reset(&spill->scratch);
        void *part = df_arena_zeroed(&spill->scratch, type->size);
        read_head(spill, entry, &stored);
        df_any_get(&spill->scratch, &stored, type, part);
        if (!spill->store->merge(spill->store->stage, entry->state, part)) return false;
    }
    return true;
}

static bool complete(df_spill *spill, df_entry *entry) {
    entry->flags = DF_IS_CHANGED;
    if (!fetch(spill, df_key_of(entry))) return !spill->status->code;
    size_t size = spill->cache->type->size;
    void *newest = memcpy(df_arena_allocate(&spill->cache->arena, size), entry->state, size);
    memset(entry->state, 0, size);
    return read_value(spill, entry) && spill->store->merge(spill->store->stage, entry->state, newest);
}

bool df_spill_claim(df_spill *spill, df_entry *entry) {
    if (entry->flags & DF_IS_PART) return complete(spill, entry);
    if (!(entry->flags & DF_IS_CHANGED)) delete_times(spill, df_key_of(entry), entry->due);
    entry->flags |= DF_IS_CHANGED;
    return true;
}

df_entry *df_spill_whole(df_spill *spill, df_key key) {
    df_entry *entry = df_entries_find(spill->cache, key);
    if (entry) return df_spill_claim(spill, entry) ? entry : NULL;
    if (!fetch(spill, key)) return NULL;
    entry = df_entries_add(spill->cache, key);
    return read_value(spill, entry) ? entry : NULL;
}

/* A key's parts must not pile up, so now and then they are merged rather than added to. Chance decides, since a count
 * would have to be read. */
static bool is_turn_to_merge(const df_spill *spill, uint64_t hash) {
    return df_hash_int((int64_t)(hash + spill->write_back_count)) % USUAL_MOST_PARTS == 0;
}

df_entry *df_spill_part(df_spill *spill, df_key key) {
    df_entry *entry = df_entries_find(spill->cache, key);
    if (!entry) {
        entry = df_entries_add(spill->cache, key);
        if (df_hash_filter_may_have(&spill->written, key.hash)) entry->flags = DF_IS_PART;
    }
    bool stays_part = entry->flags & DF_IS_PART && !is_turn_to_merge(spill, key.hash);
    if (!stays_part && !df_spill_claim(spill, entry)) return NULL;
    entry->flags = (entry->flags & ~DF_IS_REMOVED) | DF_IS_CHANGED;
    return entry;
}

/* Writing. */

static void write_times(df_spill *spill, const df_entry *entry) {
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++) {
        if (entry->due[kind] == DF_END_OF_TIME) continue;
        df_disk_put(spill->disk, make_key(&spill->key, kind, entry->due[kind], df_key_of(entry)), DF_STR(""),
                    spill->status);
        spill->next_due[kind] = df_least(spill->next_due[kind], entry->due[kind]);
    }
}

static void write_entry(df_spill *spill, df_entry *entry) {
    df_str key = make_key(&spill->key, DF_DISK_ENTRY, 0, df_key_of(entry));
    if (entry->flags & DF_IS_REMOVED) {
        df_disk_delete(spill->disk, key, spill->status);
        entry->flags = DF_IS_REMOVED;
        return;
    }
    spill->value.size = 0;
    df_put_entry(&spill->value, spill->cache->type, entry);
    df_hash_filter_add(&spill->written, entry->hash);
    if (entry->flags & DF_IS_PART) {
        df_disk_append(spill->disk, key, text_of(&spill->value), spill->status);
        df_entries_reset(spill->cache, entry); /* What it held must not be appended again. */
        entry->flags = DF_IS_PART;
    } else {
        df_disk_put(spill->disk, key, text_of(&spill->value), spill->status);
        entry->flags = DF_IS_ON_DISK;
    }
}

/* An entry's index, under the upper half of its hash, so that sorting need not look at entries. */
typedef struct ranked {
    uint32_t rank, index;
} ranked;

static int by_rank(const void *left, const void *right) {
    return df_int_compare(((const ranked *)left)->rank, ((const ranked *)right)->rank);
}

/* Of the changed entries, those that have any of `flags`. RocksDB takes keys much faster in their order. */
static void write_back(df_spill *spill, unsigned flags) {
    enum { AHEAD = 8 };
    df_entries *cache = spill->cache;
    ranked *order = df_allocate(cache->table.count * sizeof *order);
    size_t count = 0;
    for (uint32_t i = 0; i < cache->table.count; i++) {
        const df_entry *entry = df_entries_at(cache, i);
        if (entry->flags & DF_IS_CHANGED && entry->flags & flags) order[count++] = (ranked){entry->hash >> 32, i};
    }
    qsort(order, count, sizeof *order, by_rank);
    for (size_t i = 0; i < count && !spill->status->code; i++) write_times(spill, df_entries_at(cache, order[i].index));
    for (size_t i = 0; i < count && !spill->status->code; i++) {
        if (i + AHEAD < count) __builtin_prefetch(df_entries_at(cache, order[i + AHEAD].index));
        write_entry(spill, df_entries_at(cache, order[i].index));
    }
    df_free(order);
    df_disk_apply(spill->disk, spill->status);
    spill->write_back_count++;
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++)
        make_key(&spill->scan_from[kind], kind, spill->next_due[kind], (df_key){0});
}

/* A store that writes back soon holds up all others, through its full inputs. Those that are nearly full do the same
 * meanwhile, rather than each in its turn. */
static bool is_time_to_empty(const df_spill *spill, size_t bytes) {
    return bytes > spill->cache_bytes || (bytes > spill->cache_bytes / 4 * 3 && *spill->emptying);
}

void df_spill_make_room(df_spill *spill, bool may_empty) {
    size_t bytes = df_entries_bytes(spill->cache);
    if (may_empty && is_time_to_empty(spill, bytes)) {
        ++*spill->emptying;
        write_back(spill, DF_IS_CHANGED);
        --*spill->emptying;
        df_entries_clear(spill->cache);
        df_entries_compact(spill->cache);
    } else if (bytes + bytes / 2 <= spill->cache_bytes || bytes > spill->cache_bytes || is_draining_disk(spill)) {
        /* That copies up to half of it, so a cache that is nearly full waits to be emptied. */
        df_entries_compact_if_due(spill->cache);
    }
}

void df_spill_snapshot(df_spill *spill, df_snapshot *snapshot, const char *prefix) {
    write_back(spill, DF_IS_CHANGED);
    if (has_written(spill) && !spill->status->code) df_disk_attach(spill->disk, snapshot, prefix, spill->status);
}

/* Scanning. */

int64_t df_spill_next_due(const df_spill *spill, df_time_kind kind) { return spill->next_due[kind]; }

typedef struct scan {
    df_spill *spill;
    size_t kind;
    int64_t now;
    size_t count, most;
    size_t most_bytes; /* That the cache may grow to. */
} scan;

/* Notes where to go on from, if this key is one too many. */
static bool has_had_enough(scan *self, df_str key) {
    df_buffer *from = &self->spill->scan_from[self->kind];
    from->size = 0;
    df_buffer_append(from, key.data, key.size);
    return self->count == self->most || (self->count && df_entries_bytes(self->spill->cache) > self->most_bytes);
}

static bool visit_due(void *context, df_str index_key, df_str value) {
    (void)value;
    enum { KEY_START = 1 + 2 * sizeof(uint64_t) };
    scan *self = context;
    df_spill *spill = self->spill;
    if ((size_t)index_key.data[0] != self->kind) return false;
    int64_t at = (int64_t)(be64toh(df_load64(index_key.data + 1)) ^ (uint64_t)INT64_MIN);
    if (has_had_enough(self, index_key) || at > self->now) {
        spill->next_due[self->kind] = at;
        return false;
    }
    const char *padded = spill->scan_from[self->kind].data;
    df_key key = {be64toh(df_load64(padded + 1 + sizeof at)), {padded + KEY_START, index_key.size - KEY_START}};
    /* The scan has passed its key, so it must be written again even if the cache is emptied before its turn. */
    df_spill_whole(spill, key);
    self->count++;
    return !spill->status->code;
}

/* It takes a quarter of the cache at most. Were it to fill it, all but the first would be written back unhandled. */
void df_spill_load_due(df_spill *spill, df_time_kind kind, int64_t now) {
    spill->next_due[kind] = DF_END_OF_TIME;
    size_t most_bytes = df_entries_bytes(spill->cache) + spill->cache_bytes / 4;
    scan due = {spill, kind, now, .most = DUE_AT_ONCE,
                .most_bytes = most_bytes < spill->cache_bytes ? most_bytes : spill->cache_bytes};
    df_disk_scan(spill->disk, text_of(&spill->scan_from[kind]), visit_due, &due, spill->status);
}

void df_spill_begin_drain(df_spill *spill) {
    if (!has_written(spill)) return;
    write_back(spill, DF_IS_ON_DISK | DF_IS_PART);
    for (size_t i = spill->cache->table.count; i-- > 0;) {
        df_entry *entry = df_entries_at(spill->cache, i);
        if (entry->flags != DF_IS_CHANGED) df_table_remove(&spill->cache->table, spill->cache->entry_size, entry);
    }
    spill->next_due[DF_EVENT_TIME] = spill->next_due[DF_CLOCK_TIME] = DF_END_OF_TIME;
}

static bool visit_entry(void *context, df_str key, df_str value) {
    scan *self = context;
    df_spill *spill = self->spill;
    if (has_had_enough(self, key)) return false;
    spill->value.size = 0;
    df_buffer_append(&spill->value, value.data, value.size);
    df_cursor first = df_cursor_over(&spill->value);
    self->count++;
    /* No key comes between this one and itself with a zero byte after it. */
    df_buffer_append(&spill->scan_from[DF_DISK_ENTRY], "", 1);
    return read_value(spill, df_entries_add(spill->cache, df_get_entry_head(&first).key));
}

bool df_spill_load_next(df_spill *spill) {
    if (!has_written(spill)) return false;
    df_buffer *from = &spill->scan_from[DF_DISK_ENTRY];
    if (!from->size) make_key(from, DF_DISK_ENTRY, 0, (df_key){0});
    df_entries_clear(spill->cache);
    scan next = {spill, DF_DISK_ENTRY, .most = DRAINED_AT_ONCE, .most_bytes = spill->cache_bytes};
    df_disk_scan(spill->disk, text_of(from), visit_entry, &next, spill->status);
    if (df_entries_bytes(spill->cache) > spill->cache_bytes) spill->cache->compact_at_bytes = 0;
    return next.count && !spill->status->code;
}

void df_spill_forget(df_spill *spill) {
    df_hash_filter_clear(&spill->written);
    spill->next_due[DF_EVENT_TIME] = spill->next_due[DF_CLOCK_TIME] = DF_END_OF_TIME;
}
