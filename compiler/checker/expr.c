#include "compiler/checker/expr.h"

#include "compiler/checker/build.h"
#include "compiler/checker/calls.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/editor.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/limits.h"
#include "compiler/checker/literals.h"
#include "compiler/checker/names.h"
#include "compiler/checker/narrowing.h"
#include "compiler/checker/operators.h"
#include "compiler/checker/streams.h"

const IrExpr *require_data(Checker *checker, Value value, Span span) {
    if (value.kind == VALUE_DATA) return value.ir;
    Diag *diag =
        report(checker, RULE_TYPE_MISMATCH, span, "expected a value, but found %s", describe_value(checker, value));
    if (value.kind == VALUE_FUNCTION)
        diag_hint(diag, "call it, as in `f(x)`; a function can only be passed on or named by a `let`");
    else
        diag_hint(diag, "it is part of the graph, so it cannot stand in an `if`, a `var`, a collection or a row");
    return build_error(checker, span);
}

const IrExpr *check_loose(Checker *checker, const AstExpr *expr, const Type *expected) {
    return require_data(checker, check_expr(checker, expr, expected), expr->span);
}

const IrExpr *check_settled(Checker *checker, const AstExpr *expr) {
    return settle(checker, check_loose(checker, expr, NULL));
}

const IrExpr *check_data_as(Checker *checker, const AstExpr *expr, const Type *type) {
    return check_as(checker, expr, type).ir;
}

static ValueKind kind_of_values(const Type *type) {
    switch ((int)type->kind) {
    case TYPE_FUNCTION:
    case TYPE_AGGREGATES: return VALUE_FUNCTION;
    case TYPE_FORMAT: return VALUE_FORMAT;
    case TYPE_WINDOW: return VALUE_WINDOW;
    case TYPE_SINK: return VALUE_SINK;
    default: return type_is_stream(type) ? VALUE_STREAM : VALUE_DATA;
    }
}

static void report_wrong_kind(Checker *checker, Value value, const Type *type, Span span) {
    static const char *const EXAMPLES[] = {
        [VALUE_DATA] = "a value of that type",
        [VALUE_FUNCTION] = "a lambda such as `x => x`, or the name of a function",
        [VALUE_STREAM] = "the name of a source or a stream",
        [VALUE_SINK] = "a stream and then a connector, as in `rows |> print()`",
        [VALUE_FORMAT] = "a format such as `csv()` or `json()`",
        [VALUE_WINDOW] = "a kind of window such as `tumbling(1m)`",
    };
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, span, "expected `%s`, but found %s", name_of(checker, type),
                        describe_value(checker, value));
    if (value.kind == VALUE_FUNCTION && value.closure->kind == CLOSURE_NAMED)
        diag_hint(diag, "to call it, write `%s(...)`", value.closure->entity->ast->name.text);
    else if (value.kind == VALUE_STREAM && type->kind == TYPE_LIST)
        diag_hint(
            diag,
            "a stream is not a list: sort it with `orderBy:` on its sink, or gather rows with `top` or `collect`");
    else if (value.kind == VALUE_STREAM && type_is_data(type))
        diag_hint(diag, "to do this to each row, put it inside `map(...)`");
    else
        diag_hint(diag, "write %s", EXAMPLES[kind_of_values(type)]);
}

Value conform(Checker *checker, Value value, const Type *type, Span span) {
    ValueKind kind = kind_of_values(type);
    if (type_is_error(type)) return error_value(checker, span);
    if (value.kind != kind) {
        if (!value_is_error(value)) report_wrong_kind(checker, value, type, span);
        return data_value(kind == VALUE_DATA ? build_placeholder(checker, type, span) : build_error(checker, span));
    }
    if (kind == VALUE_DATA) return data_value(convert(checker, value.ir, type));
    if (kind == VALUE_STREAM) return conform_stream(checker, value.stream, type, span);
    return type->kind == TYPE_FUNCTION ? typed_function(checker, value.closure, type, span) : value;
}

Value check_as(Checker *checker, const AstExpr *expr, const Type *type) {
    if (type_is_error(type)) {
        check_for_findings(checker, expr);
        return error_value(checker, expr->span);
    }
    return conform(checker, check_expr(checker, expr, type), type, expr->span);
}

Value check_initializer(Checker *checker, const AstExpr *expr, const Type *type) {
    Value value = type ? check_as(checker, expr, type) : check_expr(checker, expr, NULL);
    if (value.kind == VALUE_DATA) return data_value(settle(checker, value.ir));
    if (value.kind != VALUE_FUNCTION) return value;
    if (type)
        try_function(checker, value.closure);
    else if (expr->kind == AST_LAMBDA)
        vec_push(checker->arena, &checker->untyped_lambdas, value.closure);
    return value;
}

const Type *require_common_type(Checker *checker, const Type *first, const Type *second, const char *what, Span span) {
    const Type *common = common_type(checker, first, second, LEEWAY_NONE);
    if (common) return common;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, span, "%s have no common type: one is `%s` and another is `%s`",
                        what, name_of(checker, first), name_of(checker, second));
    explain_mismatch(checker, diag, second, settled_type(checker, first));
    return scalar(checker, TYPE_ERROR);
}

/* Conditions. */

static Condition check_junction(Checker *checker, const AstExpr *expr) {
    bool is_and = expr->kind == AST_AND;
    const Fact *before = checker->task->facts;
    Condition left = check_condition(checker, expr->binary.left);
    checker->task->facts = is_and ? left.when_true : left.when_false;
    Condition both = check_condition(checker, expr->binary.right);
    checker->task->facts = before;

    both.ir = BUILD(checker, is_and ? IR_AND : IR_OR, left.ir->type, expr->span, left.ir, both.ir);
    if (is_and)
        both.when_false = facts_in_common(checker, left.when_false, both.when_false);
    else
        both.when_true = facts_in_common(checker, left.when_true, both.when_true);
    return both;
}

static Condition check_logic(Checker *checker, const AstExpr *expr) {
    if (expr->kind != AST_NOT) return check_junction(checker, expr);
    Condition inner = check_condition(checker, expr->operand);
    return (Condition){BUILD(checker, IR_NOT, inner.ir->type, expr->span, inner.ir), inner.when_false, inner.when_true};
}

Condition check_condition(Checker *checker, const AstExpr *expr) {
    const Type *boolean = scalar(checker, TYPE_BOOL);
    bool is_logic = expr->kind == AST_AND || expr->kind == AST_OR || expr->kind == AST_NOT;
    if (is_logic && descend(checker, expr->span)) {
        Condition condition = check_logic(checker, expr);
        checker->depth--;
        return condition;
    }
    Condition condition = {check_data_as(checker, expr, boolean), checker->task->facts, checker->task->facts};
    if (expr->kind != AST_EQUAL && expr->kind != AST_NOT_EQUAL) return condition;
    const AstExpr *left = expr->binary.left, *right = expr->binary.right;
    if (left->kind != AST_NULL && right->kind != AST_NULL) return condition;
    const Fact **informed = expr->kind == AST_EQUAL ? &condition.when_false : &condition.when_true;
    *informed = facts_with(checker, *informed, left->kind == AST_NULL ? right : left);
    return condition;
}

static const IrExpr *check_if(Checker *checker, const AstExpr *expr, const Type *expected) {
    const Fact *before = checker->task->facts;
    Condition condition = check_condition(checker, expr->choice.condition);
    checker->task->facts = condition.when_true;
    Value first = check_expr(checker, expr->choice.then, expected);
    checker->task->facts = condition.when_false;
    Value second = check_expr(checker, expr->choice.otherwise, expected);
    checker->task->facts = before;
    if (first.kind != VALUE_DATA || second.kind != VALUE_DATA)
        return require_data(checker, first.kind != VALUE_DATA ? first : second, expr->span);

    const Type *type = common_type(checker, first.ir->type, second.ir->type, LEEWAY_NONE);
    if (!type && expected && type_is_data(expected)) type = expected;
    if (!type) type = require_common_type(checker, first.ir->type, second.ir->type, "the branches", second.ir->span);
    size_t mistakes = checker->mistakes;
    const IrExpr *then = convert(checker, first.ir, type);
    const IrExpr *otherwise = checker->mistakes == mistakes ? convert(checker, second.ir, type) : NULL;
    if (checker->mistakes != mistakes) return build_error(checker, expr->span);
    return BUILD(checker, IR_IF, type, expr->span, condition.ir, then, otherwise);
}

/* Fields and items. */

static const IrExpr *select_field(Checker *checker, const IrExpr *record, AstName name, Span span) {
    const Type *type = type_required(record->type);
    if (type_is_error(type)) return build_error(checker, span);
    const Type *fields = type->kind == TYPE_VARIABLE && type->item ? type->item : type;
    const Field *field = type_find_field(fields, name.text);
    if (field && record->type == fields) return build_field(checker, record, field, span);
    if (field && record->type == type) return build_placeholder(checker, field->type, span);
    if (field)
        report_maybe_null(checker, record);
    else
        report_unknown_field(checker, type, name);
    return build_error(checker, span);
}

static const IrExpr *check_field(Checker *checker, const AstExpr *expr) {
    const IrExpr *record = check_settled(checker, expr->field.record);
    if (expr->kind == AST_FIELD || record->type->kind != TYPE_OPTIONAL)
        return select_field(checker, record, expr->field.name, expr->span);
    Guard guard = guard_open(checker, record);
    return guard_close_optional(checker, &guard, select_field(checker, guard.value, expr->field.name, expr->span));
}

static const IrExpr *select_json(Checker *checker, const IrExpr *json, const AstExpr *index, Span span) {
    if (json->type->kind == TYPE_OPTIONAL) {
        Guard guard = guard_open(checker, json);
        return guard_close_optional(checker, &guard, select_json(checker, guard.value, index, span));
    }
    const IrExpr *key = check_settled(checker, index);
    const char *function = type_required(key->type)->kind == TYPE_INT ? "_jsonItem" : "_jsonMember";
    return call_library(checker, function, span, 2, (const IrExpr *[]){json, key});
}

static const IrExpr *select_item(Checker *checker, const IrExpr *collection, const AstExpr *index, Span span) {
    const Type *type = collection->type;
    if (type_required(type)->kind == TYPE_JSON) return select_json(checker, collection, index, span);
    if (type->kind == TYPE_LIST || type->kind == TYPE_MAP) {
        const IrExpr *key = check_data_as(checker, index, type->key ? type->key : scalar(checker, TYPE_INT));
        const Type *item = type->key ? type_optional(checker->types, type->item) : type->item;
        return BUILD(checker, IR_INDEX, item, span, collection, key);
    }
    check_for_findings(checker, index);
    if (type->kind == TYPE_OPTIONAL) {
        report_maybe_null(checker, collection);
    } else if (!type_is_error(type)) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, span, "`%s` cannot be indexed", name_of(checker, type));
        diag_hint(diag, type->kind == TYPE_STRING ? "take part of a string with `substring(s, start, length)`"
                                                  : "`[ ]` is for lists, maps and `json`; a record's field is `.name`");
    }
    return build_error(checker, span);
}

/* Every kind. */

static const IrExpr *check_data_by_kind(Checker *checker, const AstExpr *expr, const Type *expected) {
    switch (expr->kind) {
    case AST_FIELD:
    case AST_MAYBE_FIELD: return narrow(checker, expr, check_field(checker, expr));
    case AST_INDEX:
        return select_item(checker, check_settled(checker, expr->binary.left), expr->binary.right, expr->span);
    case AST_IF: return check_if(checker, expr, expected);
    case AST_NOT:
    case AST_AND:
    case AST_OR: return check_logic(checker, expr).ir;
    default:
        return expr->kind < AST_CAST ? check_literal(checker, expr, expected) : check_operator(checker, expr, expected);
    }
}

static Value check_by_kind(Checker *checker, const AstExpr *expr, const Type *expected) {
    switch (expr->kind) {
    case AST_CALL: return check_call(checker, expr, expected);
    case AST_LAMBDA: return lambda_function(checker, expr);
    case AST_IT:
    case AST_NAME: {
        AstName name = expr->kind == AST_IT ? (AstName){"it", expr->span} : expr->name;
        Value value = use_meaning(checker, find_value(checker, name.text), name);
        return value.kind == VALUE_DATA ? data_value(narrow(checker, expr, value.ir)) : value;
    }
    default: break;
    }
    /* Nothing inside an expression of data adds to the graph, or is sure to be computed. */
    const Declaration *declaration = checker->task->declaration;
    checker->task->declaration = NULL;
    const IrExpr *data = check_data_by_kind(checker, expr, expected);
    checker->task->declaration = declaration;
    return data_value(data);
}

Value check_expr(Checker *checker, const AstExpr *expr, const Type *expected) {
    if (!descend(checker, expr->span)) return error_value(checker, expr->span);
    Value value = check_by_kind(checker, expr, expected);
    checker->depth--;
    note_expr(checker, expr, value, expected);
    if (value.kind == VALUE_DATA && !type_is_within_limits(checker, value.ir->type, expr->span))
        return error_value(checker, expr->span);
    return value;
}
