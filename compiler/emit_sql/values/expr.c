/* The walk over expressions: what is computed, and in which order. Functions are written out where they are called. */
#include <string.h>

#include "compiler/emit_sql/values/values.h"
#include "compiler/graph/walk.h"

/* A larger constant is left for the engine to compute, where it can. */
enum { HEAVIEST_LITERAL = 10000 };

/* Each link of `a + b + ...` walks and copies those before it, so a longer chain would slowly pass the limit on length.
 */
enum { LONGEST_CHAIN = 5000 };

Sql *sql_local(Writer *writer, const IrLocal *local) {
    while (writer->locals.count <= local->id) vec_push(writer->arena, &writer->locals, (Sql){0});
    return &writer->locals.items[local->id];
}

Sql sql_retyped(Sql value, const Type *type) {
    value.type = type;
    return value;
}

Sql sql_closed_expr(Writer *writer, const IrExpr *expr) {
    sql_open(writer);
    return sql_close(writer, sql_expr(writer, expr));
}

Sql sql_apply(Writer *writer, IrLambda lambda, Sql argument) {
    *sql_local(writer, lambda.parameter) = argument;
    return sql_closed_expr(writer, lambda.body);
}

static Sql operand(Writer *writer, const IrExpr *expr, size_t index) {
    return sql_expr(writer, expr->operands.items[index]);
}

static Sqls operands(Writer *writer, const IrExpr *expr) {
    Sqls values = {0};
    vec_each (each, expr->operands) vec_push(writer->arena, &values, sql_expr(writer, *each));
    return values;
}

/* Whether computing `expr` is sure to compute the local, and so to meet its faults. */
static bool always_reads(const IrExpr *expr, const IrLocal *local) {
    size_t count = expr->operands.count;
    switch (expr->kind) {
    case IR_LOCAL: return expr->local == local;
    case IR_FIELD:
    case IR_TRY:
    case IR_CALL:
    case IR_LET: return false;
    case IR_IF:
    case IR_AND:
    case IR_OR:
    case IR_COALESCE:
    case IR_EACH_MAP ... IR_EACH_SORT_BY: count = 1; break;
    default: break;
    }
    for (size_t i = 0; i < count; i++)
        if (always_reads(expr->operands.items[i], local)) return true;
    return false;
}

static Sql bind_for(Writer *writer, const IrLocal *local, Sql value, const IrExpr *body) {
    return always_reads(body, local) ? sql_share(writer, value) : sql_bind(writer, local->name, value);
}

static Sql write_let(Writer *writer, const IrExpr *expr) {
    Sql value = bind_for(writer, expr->local, operand(writer, expr, 0), expr->operands.items[1]);
    *sql_local(writer, expr->local) = value;
    return operand(writer, expr, 1);
}

static Sql write_call(Writer *writer, const IrExpr *expr) {
    const IrFunction *function = expr->function;
    if (function->kind == IR_FUNCTION_EXTERN)
        return sql_refuse(writer, expr->type, "call `%s`, which is written in C", function->name);
    Sqls arguments = operands(writer, expr);
    if (function->kind == IR_FUNCTION_RUNTIME) return sql_call_runtime(writer, function, arguments.items);
    for (size_t i = 0; i < arguments.count; i++) {
        const IrLocal *parameter = function->parameters.items[i];
        Sql argument = bind_for(writer, parameter, arguments.items[i], function->body);
        *sql_local(writer, parameter) = argument;
    }
    return sql_expr(writer, function->body);
}

/* Each field keeps its guards to itself, so that it can become a column. */
static Sql write_record(Writer *writer, const IrExpr *expr) {
    Sqls fields = {0};
    vec_each (field, expr->operands)
        vec_push(writer->arena, &fields, (writer->try_depth ? sql_expr : sql_closed_expr)(writer, *field));
    return sql_record(writer, expr->type, fields.items);
}

static Sql write_field(Writer *writer, const IrExpr *expr) {
    Sql record = operand(writer, expr, 0);
    return sql_field(writer, record.may_fault ? sql_bind(writer, "record", record) : record, expr->field);
}

static Sql write_map(Writer *writer, const IrExpr *expr) {
    Sqls parts = operands(writer, expr);
    Sql map = sql_list(writer, expr->type, 0, NULL);
    for (size_t i = 0; i < parts.count; i += 2) map = sql_put(writer, map, parts.items[i], parts.items[i + 1]);
    return map;
}

static Sql write_unwrap(Writer *writer, const IrExpr *expr) {
    Sql value = sql_share(writer, operand(writer, expr, 0));
    sql_guard(writer, SQL(writer, writer->boolean, "$1 IS NULL", value), "`!` found null");
    return value;
}

static Sql write_if(Writer *writer, const IrExpr *expr) {
    Sql condition = operand(writer, expr, 0);
    if (condition.constant) return operand(writer, expr, condition.constant->constant.boolean ? 1 : 2);
    Sql then = sql_closed_expr(writer, expr->operands.items[1]);
    return sql_choose(writer, condition, then, sql_closed_expr(writer, expr->operands.items[2]));
}

/* Engines compute the two sides of AND and OR in either order. */
static Sql write_logic(Writer *writer, const IrExpr *expr) {
    size_t faults = writer->fault_count;
    Sql left = operand(writer, expr, 0), right = sql_closed_expr(writer, expr->operands.items[1]);
    bool is_and = expr->kind == IR_AND;
    if (faults == writer->fault_count && !left.may_fault && !right.may_fault && !right.is_tentative)
        return SQL(writer, writer->boolean, is_and ? "$1 AND $2" : "$1 OR $2", left, right);
    Sql settled = sql_value(is_and ? "false" : "true", writer->boolean);
    return sql_choose(writer, left, is_and ? right : settled, is_and ? settled : right);
}

static Sql write_coalesce(Writer *writer, const IrExpr *expr) {
    Sql value = operand(writer, expr, 0), fallback = sql_closed_expr(writer, expr->operands.items[1]);
    if (!fallback.is_tentative) return SQL(writer, expr->type, "coalesce($1, $2)", value, fallback);
    value = sql_retyped(sql_share(writer, value), expr->type);
    return sql_choose(writer, SQL(writer, writer->boolean, "$1 IS NULL", value), fallback, value);
}

static Sql write_try(Writer *writer, const IrExpr *expr) {
    const IrExpr *tried = expr->operands.items[0];
    if (tried->kind == IR_SOME) tried = tried->operands.items[0];
    writer->try_depth++;
    Sql value = sql_closed_expr(writer, tried);
    writer->try_depth--;
    return value.is_tentative ? sql_unbox(writer, value, tried->type) : value;
}

static Sql write_fault(Writer *writer, const Type *type, const char *message) {
    sql_fault(writer, message);
    return sql_null(writer, type);
}

static Sql write_of_two(Writer *writer, const IrExpr *expr) {
    Sql left = operand(writer, expr, 0), right = operand(writer, expr, 1);
    if (expr->kind == IR_INDEX) return sql_index(writer, left, right);
    return expr->kind == IR_CONTAINS ? sql_contains(writer, left, right) : sql_compare(writer, expr->kind, left, right);
}

static Sql write_computed(Writer *writer, const IrExpr *expr) {
    switch (expr->kind) {
    case IR_CONSTANT:
    case IR_NULL: return sql_literal(writer, expr);
    case IR_LOCAL: return *sql_local(writer, expr->local);
    case IR_GLOBAL: return sql_expr(writer, expr->global->value);
    case IR_RECORD: return write_record(writer, expr);
    case IR_LIST: return sql_list(writer, expr->type, expr->operands.count, operands(writer, expr).items);
    case IR_MAP: return write_map(writer, expr);
    case IR_FIELD: return write_field(writer, expr);
    case IR_SOME:
    case IR_NARROWED: return operand(writer, expr, 0);
    case IR_IS_NULL: return SQL(writer, expr->type, "$1 IS NULL", operand(writer, expr, 0));
    case IR_UNWRAP: return write_unwrap(writer, expr);
    case IR_COALESCE: return write_coalesce(writer, expr);
    case IR_TRY: return write_try(writer, expr);
    case IR_IF: return write_if(writer, expr);
    case IR_AND:
    case IR_OR: return write_logic(writer, expr);
    case IR_NOT: return SQL(writer, expr->type, "NOT $1", operand(writer, expr, 0));
    case IR_NEGATE ... IR_ROUND: return sql_arithmetic(writer, expr);
    case IR_INDEX:
    case IR_EQUAL ... IR_CONTAINS: return write_of_two(writer, expr);
    case IR_CONVERT: return sql_convert(writer, operand(writer, expr, 0), expr->type);
    case IR_CONCAT: return sql_concat(writer, operands(writer, expr));
    case IR_HASH: return sql_refuse(writer, expr->type, "compute `approxDistinct` as dflow does; use `countDistinct`");
    case IR_LENGTH: return sql_length(writer, operand(writer, expr, 0));
    case IR_KEYS ... IR_UNSORTED_KEYS: return sql_pluck(writer, operand(writer, expr, 0), expr->kind == IR_VALUES);
    case IR_EACH_MAP ... IR_EACH_SORT_BY: return sql_each(writer, expr);
    case IR_CALL: return write_call(writer, expr);
    case IR_LET: return write_let(writer, expr);
    case IR_BLOCK: return sql_block(writer, expr);
    case IR_FAULT: return write_fault(writer, expr->type, "an argument is out of range");
    case IR_ROW_TIME: return writer->row_time;
    case IR_ROW_POSITION: break;
    }
    return sql_refuse(writer, expr->type, "tell a row's position");
}

static bool awaits_params(const Writer *writer, const IrExpr *expr) {
    if (writer->request.has_params) return false;
    if (expr->kind == IR_GLOBAL) return expr->global->is_param;
    return !ir_has_kind(expr, IR_LOCAL) && !ir_has_kind(expr, IR_ROW_TIME) && ir_has_kind(expr, IR_GLOBAL);
}

static bool is_worth_folding(Writer *writer, const IrExpr *expr) {
    if (expr->kind == IR_LOCAL || expr->kind == IR_CONSTANT) return false;
    bool is_computed_list = expr->type->kind == TYPE_LIST && expr->kind != IR_GLOBAL && expr->kind != IR_LIST;
    return !is_computed_list || fold_value(writer->request.folder, expr, HEAVIEST_LITERAL);
}

static size_t chain_length(const IrExpr *expr) {
    size_t length = 0;
    for (; expr->operands.count; expr = expr->operands.items[0]) length++;
    return length;
}

static Sql write_expr(Writer *writer, const IrExpr *expr) {
    if (writer->is_too_long) return (Sql){"NULL", .awaits_params = true};
    Folded folded =
        is_worth_folding(writer, expr) ? fold(writer->request.folder, expr) : (Folded){.outcome = FOLD_UNKNOWN};
    if (folded.outcome == FOLD_VALUE) return sql_literal(writer, folded.value);
    if (folded.outcome == FOLD_FAULT) return write_fault(writer, expr->type, folded.fault);
    if (awaits_params(writer, expr)) return (Sql){"NULL", .awaits_params = true};
    return chain_length(expr) > LONGEST_CHAIN ? sql_refuse_length(writer) : write_computed(writer, expr);
}

Sql sql_expr(Writer *writer, const IrExpr *expr) {
    Span outer = writer->span;
    if (expr->span.file && !expr->span.file->is_library) writer->span = expr->span;
    sql_spend(writer, sizeof(Sql));
    Sql value = write_expr(writer, expr);
    writer->span = outer;
    return sql_retyped(value, expr->type);
}
