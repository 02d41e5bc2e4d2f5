/* Making IR. */
#pragma once

#include "compiler/checker/checker.h"

IrExpr *build(Checker *checker, IrKind kind, const Type *type, Span span, size_t count, const IrExpr *const *operands);

/* The same, with the operands as further arguments. */
#define BUILD(checker, kind, type, span, ...)                                          \
    build(checker, kind, type, span, DF_COUNT(((const IrExpr *const[]){__VA_ARGS__})), \
          (const IrExpr *const[]){__VA_ARGS__})

static inline IrExpr *build_leaf(Checker *checker, IrKind kind, const Type *type, Span span) {
    return build(checker, kind, type, span, 0, NULL);
}

/* Stands for a value of that type which cannot be computed. It never reaches the graph. */
const IrExpr *build_placeholder(Checker *checker, const Type *type, Span span);
const IrExpr *build_error(Checker *checker, Span span);
static inline Value error_value(Checker *checker, Span span) { return data_value(build_error(checker, span)); }

const IrExpr *build_bool(Checker *checker, bool value, Span span);
/* An int, a timestamp or a duration. */
const IrExpr *build_integer(Checker *checker, TypeKind kind, int64_t value, Span span);
const IrExpr *build_optional(Checker *checker, const IrExpr *value);
const IrExpr *build_narrowed(Checker *checker, const IrExpr *optional);
const IrExpr *build_field(Checker *checker, const IrExpr *record, const Field *field, Span span);
const IrExpr *build_block_of(Checker *checker, const Type *type, Span span, IrStatements statements);
IrStatement *new_statement(Checker *checker, IrStatementKind kind, Span span, const IrExpr *value);

IrLocal *new_local(Checker *checker, const char *name, const Type *type);
const IrExpr *build_local(Checker *checker, const IrLocal *local, Span span);
/* Adds it to the graph unless the task is broken. */
IrGlobal *new_global(Checker *checker, IrGlobal global);
const IrExpr *build_global(Checker *checker, const IrGlobal *global, Span span);

/* Values that are computed once, ahead of an expression that uses them many times. */
typedef Vec(IrExpr *) Lets;

/* An expression for `value` that may be repeated. */
const IrExpr *lets_add(Checker *checker, Lets *lets, const char *name, const IrExpr *value);
const IrExpr *lets_around(const Lets *lets, const IrExpr *body);

/* Computes something from an optional's `value` only if there is one. */
typedef struct Guard {
    Lets lets;
    const IrExpr *optional, *value;
} Guard;

Guard guard_open(Checker *checker, const IrExpr *optional);
const IrExpr *guard_close(Checker *checker, const Guard *guard, const IrExpr *result, const IrExpr *if_null);
/* Null if there is none. */
const IrExpr *guard_close_optional(Checker *checker, const Guard *guard, const IrExpr *result);

/* A record, made a field at a time. */
typedef struct RecordBuilder {
    Vec(Field) fields;
    IrExprs values;
    Table places; /* Of the fields, once there are many. */
} RecordBuilder;

/* The field's place, or -1. */
ptrdiff_t record_find(const RecordBuilder *record, const char *name);
/* Replaces a field of that name in its place. */
void record_set(Checker *checker, RecordBuilder *record, const char *name, const IrExpr *value);
const IrExpr *record_finish(Checker *checker, const RecordBuilder *record, Span span);
