/* Types. They are structural and interned: two are the same type exactly when they are the same pointer. */
#pragma once

#include "compiler/base/vec.h"

typedef enum TypeKind {
    /* The types of values, which are all that the IR holds. */
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_DECIMAL,
    TYPE_STRING,
    TYPE_BYTES,
    TYPE_TIMESTAMP,
    TYPE_DURATION,
    TYPE_JSON,
    TYPE_OPTIONAL,
    TYPE_LIST,
    TYPE_MAP,
    TYPE_RECORD,
} TypeKind;

typedef struct Type Type;

typedef struct Field {
    const char *name;
    const Type *type;
} Field;

struct Type {
    TypeKind kind;
    uint32_t id;      /* Dense, from 0, and the same on every run: for side tables. */
    int scale;        /* Of a decimal. */
    const Type *item; /* Of an optional or a list; a map's values. */
    const Type *key;  /* Of a map. */
    const Field *fields;
    size_t field_count;
    const char *alias; /* The first name that the user gave this record, or NULL. */

    /* What the checker asks often, worked out once. */
    uint32_t traits;      /* TypeTrait bits: see static_type.h. */
    uint32_t size, depth; /* Of the type written out in full. */
    const struct Table *field_places;
};

/* Interns the types of one compilation. */
typedef struct Types Types;

Types *types_new(df_arena *arena);
const Type *type_scalar(Types *types, TypeKind kind);
const Type *type_decimal(Types *types, int scale);
const Type *type_optional(Types *types, const Type *item);
const Type *type_list(Types *types, const Type *item);
const Type *type_record(Types *types, const Field *fields, size_t count);

/* What an optional holds, or any other type itself. */
static inline const Type *type_required(const Type *type) { return type->kind == TYPE_OPTIONAL ? type->item : type; }

/* NULL if `record` has no such field. */
const Field *type_find_field(const Type *record, const char *name);

/* As the user would write it, cut short if it is very long. */
const char *type_name(Types *types, const Type *type);
