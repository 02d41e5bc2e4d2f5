#include <dflow/map.h>

#include <string.h>

#include <dflow/any.h>

#include "runtime/collections/sort.h"

enum { LEAST_CAPACITY = 2, GREATEST_CAPACITY = 1 << 30, SLOTS_AT_ONCE = 256 };

static const df_type *key_type(const df_type *entry) { return entry->fields[0].type; }

/* The least power of two that holds `count` entries. */
static int64_t capacity_for(int64_t count) {
    if (count > GREATEST_CAPACITY) df_out_of_memory();
    int64_t capacity = LEAST_CAPACITY;
    while (capacity < count) capacity *= 2;
    return capacity;
}

static df_map with_empty_slots(df_arena *arena, df_list entries) {
    size_t slot_count = 2 * (size_t)capacity_for(entries.capacity > entries.count ? entries.capacity : entries.count);
    return (df_map){entries, DF_NEW_ARRAY(arena, df_map_slot, slot_count), (uint32_t)(slot_count - 1)};
}

/* Whether a slot is in use cannot be predicted, so those that are get listed first, with no branch. */
static void link_all(df_map *copy, const df_map *map) {
    df_map_slot used[SLOTS_AT_ONCE];
    for (size_t at = 0; at <= map->mask;) {
        size_t count = 0;
        for (size_t end = at + SLOTS_AT_ONCE; at < end && at <= map->mask; at++) {
            used[count] = map->slots[at];
            count += map->slots[at].entry != 0;
        }
        for (size_t i = 0; i < count; i++) df_map_link(copy, used[i]);
    }
}

df_map df_map_copy(df_arena *arena, df_map map, const df_type *entry, int64_t capacity) {
    df_map copy = with_empty_slots(arena, df_list_copy(arena, map.entries, entry, capacity_for(capacity)));
    if (map.slots && map.mask == copy.mask)
        memcpy(copy.slots, map.slots, ((size_t)map.mask + 1) * sizeof *map.slots);
    else if (map.slots)
        link_all(&copy, &map);
    return copy;
}

df_map df_map_of(df_arena *arena, df_list entries, const df_type *entry) {
    if (!entries.count) return (df_map){0};
    df_map map = with_empty_slots(arena, entries);
    for (int64_t i = 0; i < entries.count; i++) {
        uint64_t hash = df_any_hash(key_type(entry), df_list_item(entries, entry, i));
        df_map_link(&map, (df_map_slot){(uint32_t)hash, (uint32_t)i + 1});
    }
    return map;
}

/* Leaves the probe just past the entry's slot. */
static void *find(const df_map *map, const df_type *entry, const void *key, df_probe *probe) {
    *probe = df_probe_for(df_any_hash(key_type(entry), key));
    while (df_map_next(map, probe)) {
        void *candidate = df_list_item(map->entries, entry, probe->index);
        if (df_any_equal(key_type(entry), candidate, key)) return candidate;
    }
    return NULL;
}

void *df_map_find(df_map map, const df_type *entry, const void *key) { return find(&map, entry, key, &(df_probe){0}); }

void *df_map_put(df_arena *arena, df_map *map, const df_type *entry, const void *key) {
    df_probe probe;
    df_map_own(arena, map, entry);
    void *found = find(map, entry, key, &probe);
    return found ? found : memcpy(df_map_add(arena, map, entry, probe.hash), key, key_type(entry)->size);
}

static df_map_slot *slot_of(const df_map *map, const df_type *entry, const void *key) {
    df_probe probe;
    return find(map, entry, key, &probe) ? &map->slots[(probe.next - 1) & map->mask] : NULL;
}

/* Moves later slots of the run back, so that no probe meets a gap before its entry. */
static void empty_slot(df_map *map, uint32_t gap) {
    for (uint32_t at = (gap + 1) & map->mask; map->slots[at].entry; at = (at + 1) & map->mask) {
        if (((at - map->slots[at].hash) & map->mask) < ((at - gap) & map->mask)) continue;
        map->slots[gap] = map->slots[at];
        gap = at;
    }
    map->slots[gap] = (df_map_slot){0};
}

void df_map_remove(df_arena *arena, df_map *map, const df_type *entry, const void *key) {
    if (!map->entries.capacity && !df_map_find(*map, entry, key)) return;
    df_map_own(arena, map, entry);
    df_map_slot *slot = slot_of(map, entry, key);
    if (!slot) return;

    /* The last entry fills the hole. */
    const void *last = df_list_item(map->entries, entry, map->entries.count - 1);
    slot_of(map, entry, last)->entry = slot->entry;
    memmove(df_list_item(map->entries, entry, slot->entry - 1), last, entry->size);
    map->entries.count--;
    empty_slot(map, (uint32_t)(slot - map->slots));
}

const void **df_map_sorted(df_map map, const df_type *entry) {
    return df_sort_keys(map.entries.items, (size_t)map.entries.count, entry->size, (df_order){key_type(entry), NULL});
}

static df_list list_field(df_arena *arena, df_map map, const df_type *entry, const df_field *field) {
    const void **sorted = df_map_sorted(map, entry);
    df_list list = df_list_new(arena, field->type->size, map.entries.count);
    for (int64_t i = 0; i < list.count; i++)
        memcpy(df_list_item(list, field->type, i), (const char *)sorted[i] + field->offset, field->type->size);
    df_free(sorted);
    return list;
}

df_list df_map_keys(df_arena *arena, df_map map, const df_type *entry) {
    return list_field(arena, map, entry, &entry->fields[0]);
}

df_list df_map_values(df_arena *arena, df_map map, const df_type *entry) {
    return list_field(arena, map, entry, &entry->fields[1]);
}
