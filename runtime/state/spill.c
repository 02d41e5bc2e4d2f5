#include "runtime/state/spill.h"

#include <endian.h>
#include <stdlib.h>

enum { ENTRIES_AT_ONCE = 256 };

struct df_spill {
    df_disk *disk;
    df_entries *cache;
    size_t cache_bytes;
    df_status *status;
    df_buffer key, value;
    bool has_entries;
    /* Nothing on disk is due before this. A scan starts at its key, which passes over all that has been deleted. */
    int64_t next_due[DF_TIME_KINDS];
    df_buffer scan_from[DF_TIME_KINDS + 1];
};

df_spill *df_spill_open(df_disk_site *site, df_entries *cache, df_status *status) {
    df_disk *disk = df_disk_open(site, NULL, status);
    if (!disk) return NULL;
    df_spill *spill = df_allocate(sizeof *spill);
    *spill =
        (df_spill){disk, cache, df_disk_site_cache_bytes(site), status, .next_due = {DF_END_OF_TIME, DF_END_OF_TIME}};
    return spill;
}

void df_spill_close(df_spill *spill) {
    df_disk_close(spill->disk);
    df_buffer_free(&spill->key);
    df_buffer_free(&spill->value);
    for (size_t i = 0; i < DF_COUNT(spill->scan_from); i++) df_buffer_free(&spill->scan_from[i]);
    df_free(spill);
}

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

static df_entry *read_entry(df_spill *spill) {
    df_cursor stored = df_cursor_over(&spill->value);
    df_entry *entry = df_entries_read(spill->cache, &stored);
    entry->flags = DF_IS_ON_DISK;
    return entry;
}

df_entry *df_spill_load(df_spill *spill, df_key key) {
    if (!spill->has_entries) return NULL;
    bool is_read = df_disk_get(spill->disk, make_key(&spill->key, DF_DISK_ENTRY, 0, key), &spill->value, spill->status);
    return is_read && spill->value.size ? read_entry(spill) : NULL;
}

void df_spill_note_change(df_spill *spill, df_entry *entry) {
    if (entry->flags & DF_IS_CHANGED) return;
    entry->flags |= DF_IS_CHANGED;
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++)
        if (entry->due[kind] != DF_END_OF_TIME)
            df_disk_delete(spill->disk, make_key(&spill->key, kind, entry->due[kind], df_key_of(entry)), spill->status);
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
    df_disk_put(spill->disk, key, text_of(&spill->value), spill->status);
    entry->flags = DF_IS_ON_DISK;
    spill->has_entries = true;
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++) {
        if (entry->due[kind] == DF_END_OF_TIME) continue;
        df_disk_put(spill->disk, make_key(&spill->key, kind, entry->due[kind], df_key_of(entry)), DF_STR(""),
                    spill->status);
        spill->next_due[kind] = df_least(spill->next_due[kind], entry->due[kind]);
    }
}

static int by_hash(const void *left, const void *right) {
    uint64_t one = (*(df_entry *const *)left)->hash, other = (*(df_entry *const *)right)->hash;
    return (one > other) - (one < other);
}

/* RocksDB takes keys much faster in their order. */
static void write_back(df_spill *spill) {
    df_entry **changed = df_allocate(spill->cache->table.count * sizeof *changed);
    size_t count = 0;
    for (size_t i = 0; i < spill->cache->table.count; i++)
        if (df_entries_at(spill->cache, i)->flags & DF_IS_CHANGED) changed[count++] = df_entries_at(spill->cache, i);
    qsort(changed, count, sizeof *changed, by_hash);
    for (size_t i = 0; i < count && !spill->status->code; i++) write_entry(spill, changed[i]);
    df_free(changed);
    df_disk_apply(spill->disk, spill->status);
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++)
        make_key(&spill->scan_from[kind], kind, spill->next_due[kind], (df_key){0});
}

int64_t df_spill_next_due(const df_spill *spill, df_time_kind kind) { return spill->next_due[kind]; }

typedef struct scan {
    df_spill *spill;
    size_t kind;
    int64_t now;
    size_t count;
} scan;

/* Notes where to go on from, if this key is one too many. */
static bool has_had_enough(scan *self, df_str key) {
    df_buffer *from = &self->spill->scan_from[self->kind];
    from->size = 0;
    df_buffer_append(from, key.data, key.size);
    return self->count == ENTRIES_AT_ONCE ||
           (self->count && df_entries_bytes(self->spill->cache) > self->spill->cache_bytes);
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
    df_entry *entry = df_entries_find(spill->cache, key);
    if (!entry) entry = df_spill_load(spill, key);
    /* The scan has passed its key, so it must be written again even if the cache is emptied before its turn. */
    if (entry) df_spill_note_change(spill, entry);
    self->count++;
    return true;
}

void df_spill_load_due(df_spill *spill, df_time_kind kind, int64_t now) {
    spill->next_due[kind] = DF_END_OF_TIME;
    df_disk_scan(spill->disk, text_of(&spill->scan_from[kind]), visit_due, &(scan){spill, kind, now, 0}, spill->status);
}

size_t df_spill_bytes(const df_spill *spill) { return df_disk_bytes(spill->disk); }

bool df_spill_has_entries(const df_spill *spill) { return spill->has_entries; }

static bool visit_entry(void *context, df_str key, df_str value) {
    scan *self = context;
    if (has_had_enough(self, key)) return false;
    self->spill->value.size = 0;
    df_buffer_append(&self->spill->value, value.data, value.size);
    read_entry(self->spill);
    self->count++;
    /* No key comes between this one and itself with a zero byte after it. */
    df_buffer_append(&self->spill->scan_from[DF_DISK_ENTRY], "", 1);
    return true;
}

bool df_spill_load_next(df_spill *spill) {
    df_buffer *from = &spill->scan_from[DF_DISK_ENTRY];
    if (!from->size) {
        write_back(spill);
        make_key(from, DF_DISK_ENTRY, 0, (df_key){0});
        spill->next_due[DF_EVENT_TIME] = spill->next_due[DF_CLOCK_TIME] = DF_END_OF_TIME;
    }
    df_entries_clear(spill->cache);
    scan next = {spill, .kind = DF_DISK_ENTRY};
    df_disk_scan(spill->disk, text_of(from), visit_entry, &next, spill->status);
    return spill->has_entries = next.count > 0;
}

void df_spill_make_room(df_spill *spill) {
    if (df_entries_bytes(spill->cache) <= spill->cache_bytes) return;
    write_back(spill);
    df_entries_clear(spill->cache);
    df_entries_compact(spill->cache);
}

void df_spill_snapshot(df_spill *spill, df_snapshot *snapshot, const char *prefix) {
    write_back(spill);
    if (spill->has_entries && !spill->status->code) df_disk_attach(spill->disk, snapshot, prefix, spill->status);
}
