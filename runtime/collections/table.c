#include <dflow/table.h>

#include <string.h>

/* A small table is kept sparse, since a probe that misses costs a mispredicted branch. A large one is kept denser,
 * since there the cache misses cost more. */
enum { FIRST_CAPACITY = 2, SPARSE_UP_TO = 1 << 14, MOST_ENTRIES = 1 << 30 };

static void grow_entries(df_table *table, size_t entry_size) {
    if (table->capacity == MOST_ENTRIES) df_out_of_memory();
    table->capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    table->entries = df_reallocate(table->entries, table->capacity * entry_size);
}

static void put_slot(df_table *table, df_slot slot) {
    uint32_t at = slot.hash;
    while (table->slots[at & table->slot_mask].entry) at++;
    table->slots[at & table->slot_mask] = slot;
}

static size_t slot_count(const df_table *table) { return table->slots ? (size_t)table->slot_mask + 1 : 0; }

static size_t slots_wanted(const df_table *table) {
    return (size_t)table->capacity * (table->capacity <= SPARSE_UP_TO ? 4 : 2);
}

static void grow_slots(df_table *table) {
    df_slot *old = table->slots;
    size_t old_count = slot_count(table), count = slots_wanted(table);
    table->slots = df_allocate(count * sizeof *old);
    table->slot_mask = (uint32_t)(count - 1);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].entry) put_slot(table, old[i]);
    df_free(old);
}

void *df_table_append(df_table *table, size_t entry_size, uint64_t hash) {
    if (table->count == table->capacity) grow_entries(table, entry_size);
    uint64_t *entry = df_table_entry(table, entry_size, table->count++);
    *entry = hash;
    return entry;
}

void *df_table_add(df_table *table, size_t entry_size, uint64_t hash) {
    void *entry = df_table_append(table, entry_size, hash);
    if (!table->slots || slot_count(table) < slots_wanted(table)) grow_slots(table);
    put_slot(table, (df_slot){(uint32_t)hash, table->count});
    return entry;
}

static uint32_t slot_of(const df_table *table, size_t entry_size, uint32_t index) {
    uint32_t at = (uint32_t)df_entry_hash(df_table_entry(table, entry_size, index));
    while (table->slots[at & table->slot_mask].entry != index + 1) at++;
    return at & table->slot_mask;
}

/* Moves later slots of the same run back, so that no tombstone is needed. */
static void empty_slot(df_table *table, uint32_t hole) {
    uint32_t mask = table->slot_mask;
    for (uint32_t at = (hole + 1) & mask; table->slots[at].entry; at = (at + 1) & mask) {
        if (((at - table->slots[at].hash) & mask) < ((at - hole) & mask)) continue;
        table->slots[hole] = table->slots[at];
        hole = at;
    }
    table->slots[hole].entry = 0;
}

void df_table_remove(df_table *table, size_t entry_size, void *entry) {
    uint32_t index = (uint32_t)((size_t)((char *)entry - table->entries) / entry_size), last = --table->count;
    empty_slot(table, slot_of(table, entry_size, index));
    if (index == last) return;
    table->slots[slot_of(table, entry_size, last)].entry = index + 1;
    memcpy(entry, df_table_entry(table, entry_size, last), entry_size);
}

void df_table_clear(df_table *table) {
    if (table->count < table->capacity / 8) df_table_free(table);
    if (table->slots) memset(table->slots, 0, slot_count(table) * sizeof *table->slots);
    table->count = 0;
}

void df_table_free(df_table *table) {
    df_free(table->entries);
    df_free(table->slots);
    *table = (df_table){0};
}
