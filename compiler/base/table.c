#include "compiler/base/table.h"

#include <string.h>

typedef struct TableSlot {
    const void *key;
    void *value; /* NULL in a free slot. */
    uint32_t size, hash;
} TableSlot;

/* FNV-1a, folded so that the low bits depend on every bit of the key. */
static uint32_t hash_key(const unsigned char *key, size_t size) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++) hash = (hash ^ key[i]) * 0x100000001b3;
    return (uint32_t)(hash ^ hash >> 32);
}

/* The slot that holds the key, or the free one where it belongs. */
static TableSlot *probe(const Table *table, const void *key, size_t size, uint32_t hash) {
    for (size_t place = hash;; place++) {
        TableSlot *slot = &table->slots[place & (table->capacity - 1)];
        if (!slot->value || (slot->hash == hash && slot->size == size && memcmp(slot->key, key, size) == 0))
            return slot;
    }
}

static void grow(df_arena *arena, Table *table) {
    Table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 8;
    table->slots = DF_NEW_ARRAY(arena, TableSlot, table->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        TableSlot slot = old.slots[i];
        if (slot.value) *probe(table, slot.key, slot.size, slot.hash) = slot;
    }
}

void *table_find(const Table *table, const void *key, size_t size) {
    return table->count ? probe(table, key, size, hash_key(key, size))->value : NULL;
}

void table_add(df_arena *arena, Table *table, const void *key, size_t size, void *value) {
    if (2 * table->count >= table->capacity) grow(arena, table);
    uint32_t hash = hash_key(key, size);
    *probe(table, key, size, hash) = (TableSlot){key, value, (uint32_t)size, hash};
    table->count++;
}
