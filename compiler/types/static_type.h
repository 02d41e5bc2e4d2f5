/* The types that exist only while a program is checked. None of them reaches the graph, so they are not members of
 * TypeKind, and a switch over the types of values need not mention them. */
#pragma once

#include "compiler/types/type.h"

#define STATIC_TYPE_KIND(n) ((TypeKind)(TYPE_RECORD + (n)))

/* Of what has a mistake in it, or is known only for each use of a generic. It fits everything, silently. */
#define TYPE_ERROR STATIC_TYPE_KIND(1)
/* Loose types, of literals that have yet to meet the type that they take: what `null` and `[]` hold, `1`, and `2.50`
 * with its written `scale`. */
#define TYPE_UNKNOWN STATIC_TYPE_KIND(2)
#define TYPE_INTEGER_LITERAL STATIC_TYPE_KIND(3)
#define TYPE_FRACTION_LITERAL STATIC_TYPE_KIND(4)
/* A type parameter: `alias` is its name, `scale` its place, and `item` the record that constrains it, if one does. */
#define TYPE_VARIABLE STATIC_TYPE_KIND(5)
/* What arithmetic on a `Num` parameter gives: a number, but which kind depends on the use. */
#define TYPE_SOME_NUMBER STATIC_TYPE_KIND(6)
/* From the types of its `fields` to `item`. */
#define TYPE_FUNCTION STATIC_TYPE_KIND(7)
/* Of rows of `item`. The last two also have a `key`. */
#define TYPE_STREAM STATIC_TYPE_KIND(8)
#define TYPE_TABLE STATIC_TYPE_KIND(9)
#define TYPE_KEYED STATIC_TYPE_KIND(10)
#define TYPE_WINDOWED STATIC_TYPE_KIND(11)
/* Of `csv()`, `tumbling(1m)` and `print()`, and the record that `aggregate` takes. */
#define TYPE_FORMAT STATIC_TYPE_KIND(12)
#define TYPE_WINDOW STATIC_TYPE_KIND(13)
#define TYPE_SINK STATIC_TYPE_KIND(14)
#define TYPE_AGGREGATES STATIC_TYPE_KIND(15)

typedef enum TypeTrait {
    /* What it is, or has anywhere inside. */
    TRAIT_HAS_ERROR = 1 << 0,
    TRAIT_HAS_LOOSE = 1 << 1,
    TRAIT_HAS_UNKNOWN = 1 << 2,
    TRAIT_HAS_VARIABLE = 1 << 3,

    /* The constraints that it meets. */
    TRAIT_NUM = 1 << 4,
    TRAIT_ORD = 1 << 5,
    TRAIT_KEY = 1 << 6,
    TRAIT_SORTABLE = 1 << 7, /* `Ord`, but with nulls allowed. */
    TRAIT_BOUNDED = 1 << 8,  /* It has a lowest and a highest value. */
} TypeTrait;

static inline bool type_has(const Type *type, uint32_t traits) { return (type->traits & traits) == traits; }
static inline bool type_is_error(const Type *type) { return type->kind == TYPE_ERROR; }
static inline bool type_is_stream(const Type *type) { return type->kind >= TYPE_STREAM && type->kind <= TYPE_WINDOWED; }
/* Whether its values can exist while the job runs. */
static inline bool type_is_data(const Type *type) { return type->kind < TYPE_FUNCTION; }

df_arena *types_arena(Types *types);
/* The type with the kind, scale, item, key and fields of `shape`. */
const Type *type_intern(Types *types, Type shape);
/* Each is a type of its own. `traits` and `fields`, which may be NULL, are its constraint. */
const Type *type_variable(Types *types, const char *name, size_t place, uint32_t traits, const Type *fields);
/* Gives a record the name by which messages call it, unless it has one. */
void type_set_alias(const Type *type, const char *alias);

/* The same as `type_name`, but with the outermost record written out even if it has a name. */
const char *type_name_in_full(Types *types, const Type *type);
/* In backticks if it is not a plain word. */
const char *field_name_as_written(df_arena *arena, const char *name);
