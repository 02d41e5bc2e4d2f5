#include "compiler/checker/build.h"

#include <string.h>

enum { FEW_FIELDS = 16 };

IrExpr *build(Checker *checker, IrKind kind, const Type *type, Span span, size_t count, const IrExpr *const *operands) {
    IrExpr *expr = DF_NEW(checker->arena, IrExpr);
    *expr = (IrExpr){.kind = kind, .type = type, .span = span};
    if (!count) return expr;
    const IrExpr **items = DF_NEW_ARRAY(checker->arena, const IrExpr *, count);
    for (size_t i = 0; i < count; i++) items[i] = operands[i];
    expr->operands = (IrExprs){items, count, count};
    return expr;
}

const IrExpr *build_placeholder(Checker *checker, const Type *type, Span span) {
    return build_leaf(checker, IR_FAULT, type, span);
}

const IrExpr *build_error(Checker *checker, Span span) {
    return build_placeholder(checker, scalar(checker, TYPE_ERROR), span);
}

const IrExpr *build_bool(Checker *checker, bool value, Span span) {
    IrExpr *expr = build_leaf(checker, IR_CONSTANT, scalar(checker, TYPE_BOOL), span);
    expr->constant.boolean = value;
    return expr;
}

const IrExpr *build_integer(Checker *checker, TypeKind kind, int64_t value, Span span) {
    IrExpr *expr = build_leaf(checker, IR_CONSTANT, scalar(checker, kind), span);
    expr->constant.integer = value;
    return expr;
}

const IrExpr *build_optional(Checker *checker, const IrExpr *value) {
    const Type *type = type_optional(checker->types, value->type);
    return type == value->type ? value : BUILD(checker, IR_SOME, type, value->span, value);
}

const IrExpr *build_narrowed(Checker *checker, const IrExpr *optional) {
    return BUILD(checker, IR_NARROWED, optional->type->item, optional->span, optional);
}

const IrExpr *build_field(Checker *checker, const IrExpr *record, const Field *field, Span span) {
    IrExpr *expr = BUILD(checker, IR_FIELD, field->type, span, record);
    expr->field = field - record->type->fields;
    return expr;
}

const IrExpr *build_block_of(Checker *checker, const Type *type, Span span, IrStatements statements) {
    IrExpr *block = build_leaf(checker, IR_BLOCK, type, span);
    block->statements = statements;
    return block;
}

IrStatement *new_statement(Checker *checker, IrStatementKind kind, Span span, const IrExpr *value) {
    IrStatement *statement = DF_NEW(checker->arena, IrStatement);
    *statement = (IrStatement){.kind = kind, .span = span, .value = value};
    return statement;
}

IrLocal *new_local(Checker *checker, const char *name, const Type *type) {
    IrLocal *local = DF_NEW(checker->arena, IrLocal);
    *local = (IrLocal){.name = name, .type = type, .id = checker->local_count++};
    return local;
}

const IrExpr *build_local(Checker *checker, const IrLocal *local, Span span) {
    IrExpr *expr = build_leaf(checker, IR_LOCAL, local->type, span);
    expr->local = local;
    return expr;
}

IrGlobal *new_global(Checker *checker, IrGlobal global) {
    IrGlobal *made = DF_NEW(checker->arena, IrGlobal);
    *made = global;
    made->id = (uint32_t)checker->graph->globals.count;
    if (!task_is_broken(checker)) vec_push(checker->arena, &checker->graph->globals, made);
    return made;
}

const IrExpr *build_global(Checker *checker, const IrGlobal *global, Span span) {
    IrExpr *expr = build_leaf(checker, IR_GLOBAL, global->type, span);
    expr->global = global;
    return expr;
}

static bool may_be_repeated(const IrExpr *expr) {
    while (expr->kind == IR_FIELD || expr->kind == IR_NARROWED) expr = expr->operands.items[0];
    return expr->kind == IR_CONSTANT || expr->kind == IR_GLOBAL || (expr->kind == IR_LOCAL && !expr->local->is_mutable);
}

const IrExpr *lets_add(Checker *checker, Lets *lets, const char *name, const IrExpr *value) {
    if (may_be_repeated(value)) return value;
    IrExpr *let = BUILD(checker, IR_LET, NULL, value->span, value, NULL);
    let->local = new_local(checker, name, value->type);
    vec_push(checker->arena, lets, let);
    return build_local(checker, let->local, value->span);
}

const IrExpr *lets_around(const Lets *lets, const IrExpr *body) {
    for (size_t i = lets->count; i-- > 0;) {
        IrExpr *let = lets->items[i];
        let->type = body->type;
        let->span = body->span;
        let->operands.items[1] = body;
        body = let;
    }
    return body;
}

Guard guard_open(Checker *checker, const IrExpr *optional) {
    Guard guard = {0};
    guard.optional = lets_add(checker, &guard.lets, "maybe", optional);
    guard.value = build_narrowed(checker, guard.optional);
    return guard;
}

const IrExpr *guard_close(Checker *checker, const Guard *guard, const IrExpr *result, const IrExpr *if_null) {
    const IrExpr *is_null = BUILD(checker, IR_IS_NULL, scalar(checker, TYPE_BOOL), result->span, guard->optional);
    return lets_around(&guard->lets, BUILD(checker, IR_IF, result->type, result->span, is_null, if_null, result));
}

const IrExpr *guard_close_optional(Checker *checker, const Guard *guard, const IrExpr *result) {
    if (type_is_error(result->type)) return result;
    result = build_optional(checker, result);
    return guard_close(checker, guard, result, build_leaf(checker, IR_NULL, result->type, result->span));
}

ptrdiff_t record_find(const RecordBuilder *record, const char *name) {
    for (size_t i = 0; i < record->fields.count && i < FEW_FIELDS; i++) {
        if (strcmp(record->fields.items[i].name, name) == 0) return (ptrdiff_t)i;
    }
    const ptrdiff_t *place = table_find_name(&record->places, name);
    return place ? *place : -1;
}

void record_set(Checker *checker, RecordBuilder *record, const char *name, const IrExpr *value) {
    ptrdiff_t place = record_find(record, name);
    if (place >= 0) {
        record->fields.items[place].type = value->type;
        record->values.items[place] = value;
        return;
    }
    if (record->fields.count >= FEW_FIELDS) {
        ptrdiff_t *stored = DF_NEW(checker->arena, ptrdiff_t);
        *stored = (ptrdiff_t)record->fields.count;
        table_add_name(checker->arena, &record->places, name, stored);
    }
    vec_push(checker->arena, &record->fields, (Field){name, value->type});
    vec_push(checker->arena, &record->values, value);
}

const IrExpr *record_finish(Checker *checker, const RecordBuilder *record, Span span) {
    const Type *type = type_record(checker->types, record->fields.items, record->fields.count);
    IrExpr *expr = build_leaf(checker, IR_RECORD, type, span);
    expr->operands = record->values;
    return expr;
}
