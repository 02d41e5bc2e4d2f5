/* Types as the runtime lays them out. */
#include <string.h>

#include <dflow/map.h>

#include "compiler/graph/fold_machine.h"

typedef struct Layout {
    df_type type;
    size_t alignment;
} Layout;

const Type *map_entry_type(Types *types, const Type *map) {
    return type_record(types, (Field[]){{"key", map->key}, {"value", map->item}}, 2);
}

static size_t round_up(size_t size, size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

static const Layout *layout_of(Folder *folder, const Type *type);

static Layout lay_out_record(Folder *folder, const Field *fields, size_t count) {
    df_field *placed = DF_NEW_ARRAY(folder->arena, df_field, count);
    size_t size = 0, alignment = 1;
    for (size_t i = 0; i < count; i++) {
        const Layout *field = layout_of(folder, fields[i].type);
        size_t name_size = strlen(fields[i].name);
        df_str name = {df_arena_text(folder->arena, fields[i].name, name_size), name_size};
        placed[i] = (df_field){name, &field->type, round_up(size, field->alignment)};
        size = placed[i].offset + field->type.size;
        if (field->alignment > alignment) alignment = field->alignment;
    }
    return (Layout){{DF_RECORD, round_up(size, alignment), .fields = placed, .field_count = count}, alignment};
}

static Layout lay_out_optional(const Layout *item) {
    return (Layout){{DF_OPTIONAL, item->type.size + item->alignment, .item = &item->type}, item->alignment};
}

#define LAYOUT(layout_kind, T, ...) ((Layout){{.kind = (layout_kind), .size = sizeof(T), __VA_ARGS__}, _Alignof(T)})

static Layout lay_out(Folder *folder, const Type *type) {
    switch (type->kind) {
    case TYPE_BOOL: return LAYOUT(DF_BOOL, bool);
    case TYPE_INT: return LAYOUT(DF_INT, int64_t);
    case TYPE_FLOAT: return LAYOUT(DF_FLOAT, double);
    case TYPE_DECIMAL: return LAYOUT(DF_DECIMAL, df_decimal, .scale = type->scale);
    case TYPE_STRING: return LAYOUT(DF_STRING, df_str);
    case TYPE_BYTES: return LAYOUT(DF_BYTES, df_str);
    case TYPE_TIMESTAMP: return LAYOUT(DF_TIMESTAMP, int64_t);
    case TYPE_DURATION: return LAYOUT(DF_DURATION, int64_t);
    case TYPE_JSON: return LAYOUT(DF_JSON, df_str);
    case TYPE_OPTIONAL: return lay_out_optional(layout_of(folder, type->item));
    case TYPE_LIST: return LAYOUT(DF_LIST, df_list, .item = fold_layout(folder, type->item));
    case TYPE_MAP: return LAYOUT(DF_MAP, df_map, .item = fold_layout(folder, map_entry_type(folder->types, type)));
    default: return lay_out_record(folder, type->fields, type->field_count);
    }
}

static const Layout *layout_of(Folder *folder, const Type *type) {
    Layout *layout = table_find(&folder->layouts, &type->id, sizeof type->id);
    if (layout) return layout;
    layout = DF_NEW(folder->arena, Layout);
    *layout = lay_out(folder, type);
    table_add(folder->arena, &folder->layouts, &type->id, sizeof type->id, layout);
    return layout;
}

const df_type *fold_layout(Folder *folder, const Type *type) { return &layout_of(folder, type)->type; }
