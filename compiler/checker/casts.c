#include "compiler/checker/casts.h"

#include "compiler/checker/build.h"
#include "compiler/checker/calls.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/resolve.h"

const IrExpr *write_as_text(Checker *checker, const IrExpr *value) {
    const Type *string = scalar(checker, TYPE_STRING);
    switch (value->type->kind) {
    case TYPE_STRING: return value;
    case TYPE_BYTES: return call_library(checker, "_escapedText", value->span, 1, &value);
    case TYPE_JSON:
    case TYPE_LIST:
    case TYPE_MAP:
    case TYPE_RECORD: return call_library(checker, "toJson", value->span, 1, &value);
    case TYPE_OPTIONAL: report_maybe_null(checker, value); return build_placeholder(checker, string, value->span);
    default: return BUILD(checker, IR_CONVERT, string, value->span, value);
    }
}

static void report_bad_cast(Checker *checker, const Type *from, const Type *type, Span span) {
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, span, "`%s` does not convert to `%s`", name_of(checker, from),
                        name_of(checker, type));
    if (from->kind == TYPE_TIMESTAMP && type_has(type, TRAIT_NUM))
        diag_hint(diag, "count from 1970 with `toMillis` or `toSeconds`");
    else if (from->kind == TYPE_DURATION && type_has(type, TRAIT_NUM))
        diag_hint(diag, "divide it by a unit, as in `d / 1s`");
    else if (from->kind == TYPE_STRING)
        diag_hint(diag, "if the text is JSON, write `parseJson(text) as %s`", name_of(checker, type));
    else if (type_has(from, TRAIT_NUM) || from->kind == TYPE_RECORD)
        explain_mismatch(checker, diag, from, type);
    else
        diag_hint(diag, "`as` converts between numbers, to and from strings, and from `json`");
}

/* A literal is rounded from its digits, not from the float nearest to them. */
static const IrExpr *settle_for(Checker *checker, const IrExpr *value, const Type *type) {
    if (value->type->kind != TYPE_FRACTION_LITERAL || type->kind != TYPE_DECIMAL) return settle(checker, value);
    const IrExpr *exact = try_convert(checker, value, type_decimal(checker->types, value->type->scale), LEEWAY_NONE);
    return exact ? exact : settle(checker, value);
}

/* `value` is not optional. */
static const IrExpr *cast(Checker *checker, const IrExpr *value, const Type *whole, Span span) {
    const Type *type = type_required(whole);
    const IrExpr *implicit = try_convert(checker, value, type, LEEWAY_NONE);
    if (implicit) return implicit;

    value = settle_for(checker, value, type);
    const Type *from = value->type;
    if (from->kind == TYPE_JSON) return BUILD(checker, IR_CONVERT, whole, span, value);
    if (from->kind == TYPE_STRING && type->kind == TYPE_JSON)
        return call_library(checker, "parseJson", span, 1, &value);
    if (type->kind == TYPE_STRING && from->kind != TYPE_BYTES) return write_as_text(checker, value);

    bool is_between_numbers = type_has(from, TRAIT_NUM) && type_has(type, TRAIT_NUM);
    bool is_parsed = from->kind == TYPE_STRING && (type->kind < TYPE_JSON || type->kind == TYPE_VARIABLE);
    if (is_between_numbers || is_parsed || type->kind == TYPE_STRING)
        return BUILD(checker, IR_CONVERT, type, span, value);
    if (!type_is_error(from)) report_bad_cast(checker, from, type, span);
    return build_placeholder(checker, type, span);
}

const IrExpr *check_cast(Checker *checker, const AstExpr *expr) {
    const Type *type = resolve_data_type(checker, expr->cast.type);
    const IrExpr *value = check_loose(checker, expr->cast.value, NULL);
    if (value->type->kind != TYPE_OPTIONAL) return convert(checker, cast(checker, value, type, expr->span), type);

    const IrExpr *implicit = try_convert(checker, value, type, LEEWAY_NONE);
    if (implicit) return implicit;
    if (value->kind == IR_NULL) return convert(checker, value, type);
    if (type->kind != TYPE_OPTIONAL) {
        report_maybe_null(checker, value);
        return build_placeholder(checker, type, expr->span);
    }
    Guard guard = guard_open(checker, settle(checker, value));
    return guard_close_optional(checker, &guard, cast(checker, guard.value, type, expr->span));
}
