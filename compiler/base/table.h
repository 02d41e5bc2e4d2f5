/* Hash tables from bytes to pointers, in an arena. A zeroed one is empty. */
#pragma once

#include <dflow/arena.h>

typedef struct Table {
    struct TableSlot *slots;
    size_t count, capacity;
} Table;

/* NULL if the key is absent. */
void *table_find(const Table *table, const void *key, size_t size);
/* The key must be absent, and must last as long as the table. `value` is not NULL. */
void table_add(df_arena *arena, Table *table, const void *key, size_t size, void *value);

static inline void *table_find_name(const Table *table, const char *name) {
    return table_find(table, name, __builtin_strlen(name));
}

static inline void table_add_name(df_arena *arena, Table *table, const char *name, void *value) {
    table_add(arena, table, name, __builtin_strlen(name), value);
}
