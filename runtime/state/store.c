#include "runtime/state/store.h"

#include "runtime/state/spill.h"

bool df_store_open(df_store *store, df_stage *stage, const df_type *type, df_store_site site) {
    *store = (df_store){.stage = stage, .site = site};
    df_entries_open(&store->entries, type);
    if (site.disk) store->spill = df_spill_open(site.disk, store);
    return store->spill || !site.disk;
}

void df_store_close(df_store *store) {
    if (store->spill) df_spill_close(store->spill);
    df_entries_close(&store->entries);
}

void df_store_prefetch(const df_store *store, const uint64_t *hashes, size_t count) {
    if (store->spill) df_spill_prefetch(store->spill, hashes, count);
    df_entries_prefetch(&store->entries, hashes, count);
}

/* Nothing tells the store when a state is changed, so each that it hands out counts as changed. */
df_entry *df_store_find(df_store *store, df_key key) {
    if (!store->spill) return df_entries_find(&store->entries, key);
    df_entry *entry = df_spill_whole(store->spill, key);
    return entry && !(entry->flags & DF_IS_REMOVED) ? entry : NULL;
}

df_entry *df_store_part(df_store *store, df_key key) { return df_spill_part(store->spill, key); }

df_entry *df_store_add(df_store *store, df_key key) {
    df_entry *entry = store->spill ? df_entries_find(&store->entries, key) : NULL;
    if (!entry) entry = df_entries_add(&store->entries, key);
    entry->flags = (entry->flags & DF_IS_ON_DISK) | DF_IS_CHANGED;
    return entry;
}

void df_store_remove(df_store *store, df_entry *entry) {
    if (store->is_draining) return;
    if (entry->flags & DF_IS_ON_DISK) {
        df_entries_reset(&store->entries, entry);
        entry->flags |= DF_IS_REMOVED;
    } else {
        df_table_remove(&store->entries.table, store->entries.entry_size, entry);
    }
}

int64_t df_store_next_due(const df_store *store, df_time_kind kind) {
    int64_t in_memory = df_entries_next_due(&store->entries, kind);
    return store->spill ? df_least(in_memory, df_spill_next_due(store->spill, kind)) : in_memory;
}

void df_store_discard(df_store *store) {
    if (store->spill) df_spill_forget(store->spill);
    df_entries_clear(&store->entries);
    df_table_free(&store->entries.table);
    store->entries.compact_at_bytes = 0;
    store->is_draining = false;
    store->next_to_drain = 0;
}

static df_entry *drain(df_store *store) {
    if (store->spill && !store->is_draining) df_spill_begin_drain(store->spill);
    store->is_draining = true;
    if (store->next_to_drain == store->entries.table.count) {
        store->next_to_drain = 0;
        if (!store->spill || !df_spill_load_next(store->spill)) {
            df_store_discard(store);
            return NULL;
        }
    }
    return df_entries_at(&store->entries, store->next_to_drain++);
}

df_entry *df_store_take_due(df_store *store, df_time_kind kind, int64_t now) {
    if (now == DF_END_OF_TIME) return drain(store);
    df_entry *entry;
    while (!(entry = df_entries_find_due(&store->entries, kind, now))) {
        if (!store->spill || df_spill_next_due(store->spill, kind) > now) return NULL;
        df_spill_load_due(store->spill, kind, now);
        if (store->stage->status.code) return NULL;
    }
    if (store->spill && !df_spill_claim(store->spill, entry)) return NULL;
    entry->due[kind] = DF_END_OF_TIME;
    return entry;
}

bool df_store_tidy(df_store *store, const df_entry *in_use) {
    if (store->spill)
        df_spill_make_room(store->spill, !in_use && !store->is_draining);
    else if (!store->is_draining)
        df_entries_compact_if_due(&store->entries);
    return !store->stage->status.code;
}

size_t df_store_bytes(const df_store *store) {
    return df_entries_bytes(&store->entries) + (store->spill ? df_spill_bytes(store->spill) : 0);
}

bool df_store_snapshot(df_store *store, df_snapshot *snapshot) {
    if (store->spill) df_spill_snapshot(store->spill, snapshot, store->site.run_name);
    if (!store->spill) df_entries_save(&store->entries, snapshot->key_groups);
    return !store->stage->status.code;
}

bool df_store_restore(df_store *store, df_cursor entries) {
    while (df_cursor_more(&entries)) {
        df_entries_read(&store->entries, &entries)->flags = DF_IS_CHANGED;
        if (store->spill) df_spill_make_room(store->spill, true);
    }
    return !store->stage->status.code;
}
