#include "runtime/formats/name_index.h"

#include <dflow/hash.h>
#include <dflow/strings.h>

enum { FEW_FIELDS = 16, MISSES_TO_INDEX_A_NAME = 8 };

df_names df_names_of_fields(df_arena *arena, const df_type *record) {
    df_str *names = DF_NEW_ARRAY(arena, df_str, record->field_count);
    for (size_t i = 0; i < record->field_count; i++) names[i] = record->fields[i].name;
    return (df_names){names, (uint32_t)record->field_count};
}

/* A slot holds a place plus one, or zero. */
static uint32_t *slot_for(const df_name_index *index, df_str name) {
    for (uint64_t at = df_hash_str(name);; at++) {
        uint32_t *slot = &index->slots[at & index->slot_mask];
        if (!*slot || df_str_equal(index->names[*slot - 1], name)) return slot;
    }
}

df_name_index df_index_names(df_arena *arena, df_names names) {
    uint32_t slot_count = 1;
    while (slot_count <= 2 * names.count) slot_count *= 2;
    df_name_index index = {names.names, DF_NEW_ARRAY(arena, uint32_t, slot_count), slot_count - 1,
                           DF_NEW_ARRAY(arena, uint32_t, names.count)};
    for (uint32_t place = names.count; place-- > 0;) {
        uint32_t *slot = slot_for(&index, names.names[place]);
        index.next_equal[place] = *slot - 1;
        *slot = place + 1;
    }
    return index;
}

uint32_t df_find_name(const df_name_index *index, df_str name) { return *slot_for(index, name) - 1; }

size_t df_find_field(df_field_finder *finder, df_str name) {
    const size_t count = finder->record->field_count;
    if (finder->index.slots) return (size_t)df_least(df_find_name(&finder->index, name), (int64_t)count);
    size_t found = count;
    for (size_t tried = 0, i = finder->likely; tried < count; tried++, i++, finder->miss_count++) {
        if (i == count) i = 0;
        if (!df_str_equal(finder->record->fields[i].name, name)) continue;
        found = i;
        finder->likely = i + 1;
        break;
    }
    if (count > FEW_FIELDS && finder->miss_count > MISSES_TO_INDEX_A_NAME * count)
        finder->index = df_index_names(finder->arena, df_names_of_fields(finder->arena, finder->record));
    return found;
}
