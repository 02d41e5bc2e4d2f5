#include <assert.h>
#include <string.h>

#include "compiler/base/table.h"
#include "compiler/types/static_type.h"

enum {
    FEW_FIELDS = 16,
    LARGEST_SIZE = 1 << 30,
    INNER_TRAITS = TRAIT_HAS_ERROR | TRAIT_HAS_LOOSE | TRAIT_HAS_UNKNOWN | TRAIT_HAS_VARIABLE,
    ORDERED = TRAIT_ORD | TRAIT_SORTABLE,
    EVERY_CONSTRAINT = TRAIT_NUM | ORDERED | TRAIT_KEY | TRAIT_BOUNDED,
};

struct Types {
    df_arena *arena;
    Table interned;
    const Type *scalars[TYPE_AGGREGATES + 1];
    Vec(char) key; /* Of the type being looked up. */
    uint32_t count;
};

Types *types_new(df_arena *arena) {
    Types *types = DF_NEW(arena, Types);
    types->arena = arena;
    return types;
}

df_arena *types_arena(Types *types) { return types->arena; }

/* Those of the kind alone. A part that fails a constraint takes it away. */
static uint32_t own_traits(TypeKind kind) {
    switch ((int)kind) {
    case TYPE_INT:
    case TYPE_DECIMAL: return EVERY_CONSTRAINT;
    case TYPE_FLOAT: return EVERY_CONSTRAINT & ~TRAIT_KEY;
    case TYPE_TIMESTAMP:
    case TYPE_DURATION: return ORDERED | TRAIT_KEY | TRAIT_BOUNDED;
    case TYPE_BOOL:
    case TYPE_STRING:
    case TYPE_BYTES:
    case TYPE_RECORD: return ORDERED | TRAIT_KEY;
    case TYPE_OPTIONAL: return TRAIT_SORTABLE | TRAIT_KEY;
    case TYPE_LIST: return TRAIT_KEY;
    case TYPE_ERROR: return EVERY_CONSTRAINT | TRAIT_HAS_ERROR;
    case TYPE_UNKNOWN: return EVERY_CONSTRAINT | TRAIT_HAS_LOOSE | TRAIT_HAS_UNKNOWN;
    case TYPE_INTEGER_LITERAL:
    case TYPE_FRACTION_LITERAL: return EVERY_CONSTRAINT | TRAIT_HAS_LOOSE;
    case TYPE_SOME_NUMBER: return EVERY_CONSTRAINT | TRAIT_HAS_VARIABLE;
    default: return 0;
    }
}

static void add_part(Type *type, const Type *part) {
    if (!part) return;
    type->traits = (type->traits & (part->traits | INNER_TRAITS)) | (part->traits & INNER_TRAITS);
    type->size = type->size + part->size < LARGEST_SIZE ? type->size + part->size : LARGEST_SIZE;
    if (part->depth >= type->depth) type->depth = part->depth + (type->kind != TYPE_OPTIONAL);
}

static void copy_fields(Types *types, Type *type) {
    Field *fields = DF_NEW_ARRAY(types->arena, Field, type->field_count);
    Table *places = type->field_count > FEW_FIELDS ? DF_NEW(types->arena, Table) : NULL;
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i] = type->fields[i];
        add_part(type, fields[i].type);
        if (places && !table_find_name(places, fields[i].name))
            table_add_name(types->arena, places, fields[i].name, &fields[i]);
    }
    type->fields = fields;
    type->field_places = places;
}

static Type *new_type(Types *types, Type shape) {
    Type *type = DF_NEW(types->arena, Type);
    *type = (Type){.kind = shape.kind,
                   .scale = shape.scale,
                   .item = shape.item,
                   .key = shape.key,
                   .fields = shape.fields,
                   .field_count = shape.field_count,
                   .traits = own_traits(shape.kind),
                   .size = 1};
    type->id = types->count++;
    add_part(type, type->item);
    add_part(type, type->key);
    copy_fields(types, type);
    return type;
}

static void add_to_key(Types *types, const void *bytes, size_t size) {
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it cannot follow the bytes of an integer. */
    for (const char *byte = bytes; size--; byte++) vec_push(types->arena, &types->key, *byte);
}

const Type *type_intern(Types *types, Type shape) {
    assert(shape.kind != TYPE_OPTIONAL || shape.item);
    if (shape.kind == TYPE_OPTIONAL && (shape.item->kind == TYPE_OPTIONAL || type_is_error(shape.item)))
        return shape.item;
    uint32_t head[] = {shape.kind, shape.scale, shape.item ? shape.item->id : 0, shape.key ? shape.key->id : 0};
    types->key.count = 0;
    add_to_key(types, head, sizeof head);
    for (size_t i = 0; i < shape.field_count; i++) {
        add_to_key(types, &shape.fields[i].type->id, sizeof(uint32_t));
        add_to_key(types, shape.fields[i].name, strlen(shape.fields[i].name) + 1);
    }
    Type *type = table_find(&types->interned, types->key.items, types->key.count);
    if (type) return type;

    type = new_type(types, shape);
    const char *key = df_arena_text(types->arena, types->key.items, types->key.count);
    table_add(types->arena, &types->interned, key, types->key.count, type);
    return type;
}

const Type *type_scalar(Types *types, TypeKind kind) {
    if (!types->scalars[kind]) types->scalars[kind] = type_intern(types, (Type){.kind = kind});
    return types->scalars[kind];
}

const Type *type_decimal(Types *types, int scale) {
    return type_intern(types, (Type){.kind = TYPE_DECIMAL, .scale = scale});
}

const Type *type_optional(Types *types, const Type *item) {
    return type_intern(types, (Type){.kind = TYPE_OPTIONAL, .item = item});
}

const Type *type_list(Types *types, const Type *item) {
    return type_intern(types, (Type){.kind = TYPE_LIST, .item = item});
}

const Type *type_record(Types *types, const Field *fields, size_t count) {
    return type_intern(types, (Type){.kind = TYPE_RECORD, .fields = fields, .field_count = count});
}

const Type *type_variable(Types *types, const char *name, size_t place, uint32_t traits, const Type *fields) {
    Type *type = new_type(types, (Type){.kind = TYPE_VARIABLE, .scale = (int)place});
    type->alias = name;
    type->item = fields;
    type->traits = traits | TRAIT_HAS_VARIABLE;
    return type;
}

void type_set_alias(const Type *type, const char *alias) {
    if (type->kind == TYPE_RECORD && type->field_count && !type->alias) ((Type *)type)->alias = alias;
}

const Field *type_find_field(const Type *record, const char *name) {
    if (record->field_places) return table_find_name(record->field_places, name);
    for (size_t i = 0; i < record->field_count; i++) {
        if (strcmp(record->fields[i].name, name) == 0) return &record->fields[i];
    }
    return NULL;
}
