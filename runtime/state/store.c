#include "runtime/state/store.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/wire.h>

#include "runtime/state/layout.h"

enum { LEAST_BYTES_TO_TIDY = 1 << 20, SPARE_ALARMS = 1024 };

void df_store_open(df_store *store, const df_type *type) {
    *store = (df_store){
        .type = type,
        .entry_size = sizeof(df_entry) + df_aligned_size(type->size),
        .tidy_at_bytes = LEAST_BYTES_TO_TIDY,
        .generation = 1,
    };
}

void df_store_close(df_store *store) {
    df_table_free(&store->entries);
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++) df_buffer_free(&store->alarms[kind].heap);
    df_arena_free(&store->arena);
}

static df_entry *entry_at(const df_store *store, size_t index) {
    return df_table_entry(&store->entries, store->entry_size, index);
}

static df_str key_of(const df_entry *entry) {
    return entry->key_size == DF_LONG_KEY ? entry->long_key : (df_str){entry->short_key, entry->key_size};
}

df_str df_entry_key(df_arena *arena, const df_entry *entry) { return df_str_keep(arena, key_of(entry)); }

static bool has_key(const void *entry, const void *wanted) {
    const df_key *key = wanted;
    return df_entry_hash(entry) == key->hash && df_str_equal(key_of(entry), key->bytes);
}

static bool has_any_key(const void *entry, const void *wanted) {
    (void)entry, (void)wanted;
    return true;
}

void df_store_prefetch_entry(const df_store *store, uint64_t hash) {
    const df_entry *likely = df_table_find(&store->entries, store->entry_size, hash, has_any_key, NULL);
    if (!likely) return;
    __builtin_prefetch(likely);
    __builtin_prefetch(likely->state);
}

df_entry *df_store_find(df_store *store, df_key key) {
    return df_table_find(&store->entries, store->entry_size, key.hash, has_key, &key);
}

df_entry *df_store_add(df_store *store, df_key key) {
    df_entry *entry = memset(df_table_add(&store->entries, store->entry_size, key.hash), 0, store->entry_size);
    entry->hash = key.hash;
    entry->due[DF_EVENT_TIME] = entry->due[DF_CLOCK_TIME] = entry->expires = DF_END_OF_TIME;
    if (key.bytes.size > DF_SHORT_KEY_BYTES) {
        entry->long_key = df_str_keep(&store->arena, key.bytes);
        entry->key_size = DF_LONG_KEY;
    } else {
        memcpy(entry->short_key, key.bytes.data, DF_SHORT_KEY_BYTES);
        entry->key_size = (uint8_t)key.bytes.size;
    }
    return entry;
}

void df_store_remove(df_store *store, df_entry *entry) {
    if (!store->is_draining) df_table_remove(&store->entries, store->entry_size, entry);
}

/* An alarm stays in its queue when its entry goes or gets an earlier one, so those are cleared out now and then. */
static void requeue_all(df_store *store, df_time_kind kind) {
    store->alarms[kind].heap.size = 0;
    for (size_t i = 0; i < store->entries.count; i++) {
        const df_entry *entry = entry_at(store, i);
        if (entry->due[kind] != DF_END_OF_TIME)
            df_alarms_add(&store->alarms[kind], (df_alarm){entry->due[kind], entry->hash});
    }
}

void df_store_wake_at(df_store *store, df_entry *entry, df_time_kind kind, int64_t at) {
    if (at >= entry->due[kind]) return;
    entry->due[kind] = at;
    df_alarms_add(&store->alarms[kind], (df_alarm){at, entry->hash});
    if (df_alarms_count(&store->alarms[kind]) > 3 * (size_t)store->entries.count + SPARE_ALARMS)
        requeue_all(store, kind);
}

int64_t df_store_next_due(const df_store *store, df_time_kind kind) {
    const df_alarm *first = df_alarms_first(&store->alarms[kind]);
    return first ? first->at : DF_END_OF_TIME;
}

typedef struct ringing {
    df_alarm alarm;
    df_time_kind kind;
} ringing;

static bool has_alarm(const void *candidate, const void *wanted) {
    const df_entry *entry = candidate;
    const ringing *rung = wanted;
    return entry->hash == rung->alarm.hash && entry->due[rung->kind] == rung->alarm.at;
}

static df_entry *drain(df_store *store) {
    store->is_draining = true;
    if (store->drained_count < store->entries.count) return entry_at(store, store->drained_count++);
    df_table_free(&store->entries);
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++) df_buffer_free(&store->alarms[kind].heap);
    store->is_draining = false;
    store->drained_count = store->tidy_at_bytes = 0;
    return NULL;
}

df_entry *df_store_take_due(df_store *store, df_time_kind kind, int64_t now) {
    if (now == DF_END_OF_TIME) return drain(store);
    while (df_store_next_due(store, kind) <= now) {
        ringing rung = {df_alarms_take_first(&store->alarms[kind]), kind};
        df_entry *entry = df_table_find(&store->entries, store->entry_size, rung.alarm.hash, has_alarm, &rung);
        if (!entry) continue;
        entry->due[kind] = DF_END_OF_TIME;
        return entry;
    }
    return NULL;
}

static size_t measure(const df_store *store) {
    size_t size = 0;
    for (size_t i = 0; i < store->entries.count; i++) {
        const df_entry *entry = entry_at(store, i);
        size += df_any_measure(store->type, entry->state) + (entry->key_size == DF_LONG_KEY ? entry->long_key.size : 0);
    }
    return size;
}

static void move_to_fresh_arena(df_store *store) {
    df_arena fresh = {0};
    for (size_t i = 0; i < store->entries.count; i++) {
        df_entry *entry = entry_at(store, i);
        if (entry->key_size == DF_LONG_KEY) entry->long_key = df_str_keep(&fresh, entry->long_key);
        df_any_keep(&fresh, store->type, entry->state);
    }
    df_arena_free(&store->arena);
    store->arena = fresh;
    store->generation++;
}

/* Nothing in the arena is freed on its own. Each time it has grown enough to pay for a look, what is still used moves
 * out, unless that is most of it. */
void df_store_tidy(df_store *store) {
    size_t used = df_arena_used_bytes(&store->arena);
    if (used < store->tidy_at_bytes || store->is_draining) return;
    if (measure(store) < used / 2) move_to_fresh_arena(store);
    store->tidy_at_bytes =
        2 * df_arena_used_bytes(&store->arena) + store->entries.count * store->entry_size / 2 + LEAST_BYTES_TO_TIDY;
}

void df_store_snapshot(df_store *store, df_buffer *key_groups) {
    for (size_t i = 0; i < store->entries.count; i++) {
        const df_entry *entry = entry_at(store, i);
        df_buffer *buffer = &key_groups[df_key_group(entry->hash)];
        char *to = df_buffer_reserve(buffer, sizeof *entry + DF_MOST_SIZE_BYTES + key_of(entry).size);
        to = df_put_str(df_put_int(to, (int64_t)entry->hash), key_of(entry));
        to = df_put_int(df_put_int(to, entry->due[DF_EVENT_TIME]), entry->due[DF_CLOCK_TIME]);
        df_put_end(buffer, df_put_int(to, entry->expires));
        df_any_put(buffer, store->type, entry->state);
    }
}

void df_store_restore(df_store *store, df_cursor entries) {
    df_arena scratch = {0};
    while (df_cursor_more(&entries)) {
        df_key key = {.hash = (uint64_t)df_get_int(&entries)};
        key.bytes = df_get_str(&entries);
        df_entry *entry = df_store_add(store, key);
        for (size_t kind = 0; kind < DF_TIME_KINDS; kind++) df_store_wake_at(store, entry, kind, df_get_int(&entries));
        entry->expires = df_get_int(&entries);
        df_any_get(&scratch, &entries, store->type, entry->state);
        df_any_keep(&store->arena, store->type, entry->state);
        df_arena_reset(&scratch);
    }
    df_arena_free(&scratch);
}
