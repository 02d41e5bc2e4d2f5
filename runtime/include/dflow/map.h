/* Maps: dense entries in no particular order, found through an open-addressed table of slots. They are shared and owned
 * as lists are, by `entries.capacity` (see list.h). A zeroed map is empty and ready.
 *
 * `entry` describes the record { key, value }. Generated code hashes and compares keys itself, around the inline
 * functions; the rest work from the description alone, and agree with it. */
#pragma once

#include <dflow/list.h>

typedef struct df_map_slot {
    uint32_t hash;  /* The low half, so growing and removing never hash a key again. */
    uint32_t entry; /* From 1; 0 in an empty slot. */
} df_map_slot;

typedef struct df_map {
    df_list entries;
    df_map_slot *slots; /* At most half are in use. NULL only if there are no entries. */
    uint32_t mask;      /* The number of slots, less 1. */
} df_map;

/* A walk over the entries whose keys may have one hash. */
typedef struct df_probe {
    uint32_t hash, next;
    int64_t index; /* Of the entry found last. */
} df_probe;

DF_INLINE df_probe df_probe_for(uint64_t hash) { return (df_probe){(uint32_t)hash, (uint32_t)hash, 0}; }

DF_INLINE bool df_map_next(const df_map *map, df_probe *probe) {
    if (DF_UNLIKELY(!map->slots)) return false;
    for (df_map_slot slot; (slot = map->slots[probe->next++ & map->mask]).entry;) {
        probe->index = slot.entry - 1;
        if (slot.hash == probe->hash) return true;
    }
    return false;
}

/* A loop that puts keys in a map too large for the cache fetches the slots of later ones meanwhile. */
enum { DF_KEYS_AHEAD = 8 };
DF_INLINE bool df_map_is_large(const df_map *map) { return map->mask >= 1 << 10; }
DF_INLINE void df_map_prefetch(const df_map *map, uint64_t hash) {
    __builtin_prefetch(&map->slots[hash & map->mask], 1);
}

/* An owned copy with room for at least `capacity` entries, which keep their places. */
df_map df_map_copy(df_arena *arena, df_map map, const df_type *entry, int64_t capacity);

/* Call before changing a value. */
DF_INLINE void df_map_own(df_arena *arena, df_map *map, const df_type *entry) {
    if (DF_UNLIKELY(!map->entries.capacity)) *map = df_map_copy(arena, *map, entry, map->entries.count);
}

DF_INLINE void df_map_link(df_map *map, df_map_slot slot) {
    uint32_t at = slot.hash & map->mask;
    while (map->slots[at].entry) at = (at + 1) & map->mask;
    map->slots[at] = slot;
}

/* Adds an uninitialised entry, for a key with that hash that is not there yet. */
DF_INLINE void *df_map_add(df_arena *arena, df_map *map, const df_type *entry, uint64_t hash) {
    if (DF_UNLIKELY(map->entries.count >= map->entries.capacity))
        *map = df_map_copy(arena, *map, entry, map->entries.count + 1);
    int64_t index = map->entries.count++;
    df_map_link(map, (df_map_slot){(uint32_t)hash, (uint32_t)index + 1});
    return df_list_item(map->entries, entry, index);
}

/* Both return the entry. `find` gives NULL if there is none; `put` then adds one whose value is uninitialised. */
void *df_map_find(df_map map, const df_type *entry, const void *key);
void *df_map_put(df_arena *arena, df_map *map, const df_type *entry, const void *key);
/* Does nothing if the key is absent. */
void df_map_remove(df_arena *arena, df_map *map, const df_type *entry, const void *key);

/* Takes over entries whose keys all differ. */
df_map df_map_of(df_arena *arena, df_list entries, const df_type *entry);

/* The addresses of the entries in key order. The caller frees the array with `df_free`. */
const void **df_map_sorted(df_map map, const df_type *entry);
/* New lists, in key order. */
df_list df_map_keys(df_arena *arena, df_map map, const df_type *entry);
df_list df_map_values(df_arena *arena, df_map map, const df_type *entry);
