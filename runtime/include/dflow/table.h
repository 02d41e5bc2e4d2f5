/* An open-addressed hash table. Entries are dense, in order of arrival, and start with their uint64_t hash; slots hold
 * only an index and part of the hash. Adding or removing may move entries. */
#pragma once

#include <dflow/base.h>

typedef struct df_slot {
    uint32_t hash;
    uint32_t entry; /* Its index plus one, or 0 in an empty slot. */
} df_slot;

/* A zeroed table is empty and ready. */
typedef struct df_table {
    char *entries;
    df_slot *slots;
    uint32_t count, capacity, slot_mask;
} df_table;

/* Whether `entry` has the key at `key`. Callers pass a constant, so that it is inlined. */
typedef bool df_has_key(const void *entry, const void *key);

DF_INLINE void *df_table_entry(const df_table *table, size_t entry_size, size_t index) {
    return table->entries + index * entry_size;
}

DF_INLINE uint64_t df_entry_hash(const void *entry) { return *(const uint64_t *)entry; }

DF_INLINE void *df_table_find(const df_table *table, size_t entry_size, uint64_t hash, df_has_key *has_key,
                              const void *key) {
    if (DF_UNLIKELY(!table->slots)) return NULL;
    for (uint32_t at = (uint32_t)hash;; at++) {
        df_slot slot = table->slots[at & table->slot_mask];
        if (!slot.entry) return NULL;
        void *entry = df_table_entry(table, entry_size, slot.entry - 1);
        if (DF_LIKELY(slot.hash == (uint32_t)hash && has_key(entry, key))) return entry;
    }
}

/* The first entry whose slot has that hash, as an index plus one, or 0. It reads no entry. */
DF_INLINE uint32_t df_table_likely(const df_table *table, uint64_t hash) {
    if (DF_UNLIKELY(!table->slots)) return 0;
    for (uint32_t at = (uint32_t)hash;; at++) {
        df_slot slot = table->slots[at & table->slot_mask];
        if (slot.hash == (uint32_t)hash || !slot.entry) return slot.entry;
    }
}

/* As `df_table_find`, with a guess from `df_table_likely` since which nothing was removed. */
DF_INLINE void *df_table_find_likely(const df_table *table, size_t entry_size, uint64_t hash, uint32_t likely,
                                     df_has_key *has_key, const void *key) {
    if (likely && DF_LIKELY(has_key(df_table_entry(table, entry_size, likely - 1), key)))
        return df_table_entry(table, entry_size, likely - 1);
    return df_table_find(table, entry_size, hash, has_key, key);
}

DF_INLINE void df_table_prefetch_slot(const df_table *table, uint64_t hash) {
    if (table->slots) __builtin_prefetch(&table->slots[(uint32_t)hash & table->slot_mask]);
}

/* A new entry for a key that is not there. Only its hash is set. */
void *df_table_add(df_table *table, size_t entry_size, uint64_t hash);
/* The same, but `df_table_find` may never see it, and it must not be removed. */
void *df_table_append(df_table *table, size_t entry_size, uint64_t hash);
/* The last entry takes its place. */
void df_table_remove(df_table *table, size_t entry_size, void *entry);
/* Keeps the memory, unless the table was mostly empty. */
void df_table_clear(df_table *table);
void df_table_free(df_table *table);
