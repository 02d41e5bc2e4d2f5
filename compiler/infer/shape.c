#include <ctype.h>

#include <dflow/strings.h>

#include "compiler/infer/proposal.h"
#include "runtime/formats/column_names.h"

Shape *shape_new(df_arena *arena, df_kind kind) { return shape_noted(arena, kind, NULL); }

Shape *shape_noted(df_arena *arena, df_kind kind, const char *note) {
    Shape *shape = DF_NEW(arena, Shape);
    *shape = (Shape){kind, .note = note};
    return shape;
}

Shape *shape_map(df_arena *arena, Shape *key, Shape *value) {
    Shape *map = shape_new(arena, DF_MAP);
    map->item = shape_new(arena, DF_RECORD);
    vec_push(arena, &map->item->members, (Member){DF_STR("key"), key});
    vec_push(arena, &map->item->members, (Member){DF_STR("value"), value});
    return map;
}

void shape_omit(df_arena *arena, Shape *record, df_str name, const char *reason) {
    vec_push(arena, &record->omissions, df_arena_printf(arena, "Left out: %s, %s.", df_excerpt(arena, name), reason));
}

bool name_is_word(df_str name) {
    for (size_t i = 0; i < name.size; i++)
        if (!isalnum((uint8_t)name.data[i]) && name.data[i] != '_') return false;
    return name.size && !isdigit((uint8_t)name.data[0]);
}

static bool can_be_quoted(df_str name) {
    for (size_t i = 0; i < name.size; i++)
        if (name.data[i] == '`' || iscntrl((uint8_t)name.data[i])) return false;
    return name.size && df_utf8_valid(name);
}

static df_names names_of_members(df_arena *arena, const Shape *record) {
    df_str *names = DF_NEW_ARRAY(arena, df_str, record->members.count);
    for (size_t i = 0; i < record->members.count; i++) names[i] = record->members.items[i].name;
    return (df_names){names, (uint32_t)record->members.count};
}

static bool is_shared(const df_name_index *index, df_str name) {
    return index->next_equal[df_find_name(index, name)] != DF_NO_COLUMN;
}

void shape_keep_nameable(df_arena *arena, Shape *record) {
    Shape all = *record;
    df_name_index index = df_index_names(arena, names_of_members(arena, record));
    record->members = (__typeof__(record->members)){0};
    vec_each (member, all.members) {
        if (!can_be_quoted(member->name))
            shape_omit(arena, record, member->name, "which cannot be the name of a field");
        else if (is_shared(&index, member->name))
            shape_omit(arena, record, member->name, "because another column has the same name");
        else
            vec_push(arena, &record->members, *member);
    }
}

/* The name as it is, if no word is like it. */
static df_str as_word(df_arena *arena, df_str name) {
    if (name_is_word(name)) return name;
    char *letters = df_arena_bytes(arena, name.size);
    size_t size = 0;
    for (size_t i = 0; i < name.size; i++) {
        uint8_t byte = (uint8_t)name.data[i];
        if (!isspace(byte) && byte != '-')
            letters[size++] = (char)tolower(byte);
        else if (size && letters[size - 1] != '_')
            letters[size++] = '_';
    }
    df_str word = {letters, size};
    return name_is_word(word) ? word : name;
}

void shape_simplify_names(df_arena *arena, Shape *record) {
    df_names columns = names_of_members(arena, record);
    df_str *words = DF_NEW_ARRAY(arena, df_str, columns.count);
    for (uint32_t i = 0; i < columns.count; i++) words[i] = as_word(arena, columns.names[i]);
    df_names fields = {words, columns.count};
    df_name_match match = df_match_names(arena, fields, columns);
    df_name_index index = df_index_names(arena, fields);
    for (uint32_t i = 0; i < columns.count; i++) {
        bool is_safe = match.columns[i] == i && !is_shared(&index, words[i]);
        if (is_safe && (!match.doubled || !df_names_are_alike(arena, *match.doubled, words[i])))
            record->members.items[i].name = words[i];
    }
}
