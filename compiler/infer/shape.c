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

static bool is_shared(const Shape *record, const Member *member) {
    vec_each (other, record->members)
        if (other != member && df_str_equal(other->name, member->name)) return true;
    return false;
}

void shape_keep_nameable(df_arena *arena, Shape *record) {
    Shape all = *record;
    record->members = (__typeof__(record->members)){0};
    vec_each (member, all.members) {
        if (!can_be_quoted(member->name))
            shape_omit(arena, record, member->name, "which cannot be the name of a field");
        else if (is_shared(&all, member))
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
    uint32_t count = (uint32_t)record->members.count;
    Member *members = record->members.items;
    df_str *columns = DF_NEW_ARRAY(arena, df_str, count), *fields = DF_NEW_ARRAY(arena, df_str, count);
    for (uint32_t i = 0; i < count; i++) {
        columns[i] = members[i].name;
        fields[i] = as_word(arena, columns[i]);
    }
    df_name_match match = df_match_names(arena, (df_names){fields, count}, (df_names){columns, count});
    for (uint32_t i = 0; i < count; i++) {
        if (df_str_equal(fields[i], columns[i])) continue;
        bool is_safe = match.columns[i] == i;
        for (uint32_t other = 0; other < count && is_safe; other++)
            is_safe = other == i || !df_str_equal(fields[other], fields[i]);
        if (is_safe && (!match.doubled || !df_names_are_alike(arena, *match.doubled, fields[i])))
            members[i].name = fields[i];
    }
}
