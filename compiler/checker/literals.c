#include "compiler/checker/literals.h"

#include "compiler/checker/build.h"
#include "compiler/checker/casts.h"
#include "compiler/checker/constraints.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/limits.h"
#include "compiler/checker/numbers.h"
#include "compiler/checker/resolve.h"

static const IrExpr *check_interpolation(Checker *checker, const AstExpr *expr) {
    IrExpr *joined = build_leaf(checker, IR_CONCAT, scalar(checker, TYPE_STRING), expr->span);
    vec_each (piece, expr->items)
        vec_push(checker->arena, &joined->operands, write_as_text(checker, check_settled(checker, *piece)));
    return joined->operands.count == 1 ? joined->operands.items[0] : joined;
}

/* Checks every `step`th item of `expr` from `first` into `values`, and gives the type that they share. */
static const Type *check_items(Checker *checker, const AstExpr *expr, size_t first, size_t step, const Type *expected,
                               const IrExpr **values) {
    const Type *type = expected ? expected : scalar(checker, TYPE_UNKNOWN);
    bool has_misplaced = false; /* Several streams or functions in one collection are one mistake. */
    for (size_t i = first; i < expr->items.count; i += step) {
        const AstExpr *item = expr->items.items[i];
        Value value = check_expr(checker, item, expected);
        bool is_repeat = has_misplaced && value.kind != VALUE_DATA;
        values[i] = is_repeat ? build_error(checker, item->span) : require_data(checker, value, item->span);
        has_misplaced |= value.kind != VALUE_DATA;
        if (!expected) type = require_common_type(checker, type, values[i]->type, "the items", values[i]->span);
    }
    for (size_t i = first; i < expr->items.count; i += step) values[i] = convert(checker, values[i], type);
    return type;
}

static const IrExpr *check_collection(Checker *checker, const AstExpr *expr, const Type *expected) {
    bool is_map = expr->kind == AST_MAP;
    Type shape = {.kind = is_map ? TYPE_MAP : TYPE_LIST};
    if (expected && type_required(expected)->kind == shape.kind) shape = *type_required(expected);
    bool has_sound_key = shape.key;

    size_t count = expr->items.count;
    const IrExpr **values = DF_NEW_ARRAY(checker->arena, const IrExpr *, count);
    if (is_map) shape.key = check_items(checker, expr, 0, 2, shape.key, values);
    shape.item = check_items(checker, expr, is_map, is_map ? 2 : 1, shape.item, values);
    if (is_map && count && !has_sound_key) require_key(checker, settled_type(checker, shape.key), values[0]->span);

    IrExpr *made = build_leaf(checker, is_map ? IR_MAP : IR_LIST, type_intern(checker->types, shape), expr->span);
    made->operands = (IrExprs){values, count, count};
    return made;
}

/* False if its fields are not known. */
static bool spread(Checker *checker, RecordBuilder *record, Lets *lets, const AstExpr *expr) {
    const IrExpr *other = check_settled(checker, expr);
    const Type *type = other->type;
    if (type->kind == TYPE_RECORD) {
        if (checker->task->is_expanding && !spend_nodes(checker, type->field_count, expr->span)) return false;
        other = lets_add(checker, lets, "spread", other);
        for (size_t i = 0; i < type->field_count; i++)
            record_set(checker, record, type->fields[i].name,
                       build_field(checker, other, &type->fields[i], expr->span));
        return true;
    }
    if (type->kind == TYPE_OPTIONAL && type->item->kind == TYPE_RECORD) {
        report_maybe_null(checker, other);
    } else if (!type_is_error(type) && type->kind != TYPE_VARIABLE) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, expr->span, "only a record can be spread, and this is `%s`",
                            name_of(checker, type));
        diag_hint(diag, "give it a name instead, as in `{ value: x }`");
    }
    return false;
}

static const IrExpr *check_record(Checker *checker, const AstExpr *expr, const Type *expected) {
    RecordBuilder record = {0};
    Lets lets = {0};
    Table written = {0};
    bool is_known = true;
    vec_each (entry, expr->entries) {
        const char *name = entry->name.text;
        if (!name) {
            is_known &= spread(checker, &record, &lets, entry->value);
            continue;
        }
        is_new_name(checker, &written, "a field", &entry->name);
        const Field *field = expected ? type_find_field(type_required(expected), name) : NULL;
        record_set(checker, &record, name, check_loose(checker, entry->value, field ? field->type : NULL));
    }
    return is_known ? lets_around(&lets, record_finish(checker, &record, expr->span))
                    : build_error(checker, expr->span);
}

static const IrExpr *check_string(Checker *checker, const AstExpr *expr) {
    IrExpr *string = build_leaf(checker, IR_CONSTANT, scalar(checker, TYPE_STRING), expr->span);
    string->constant.text = expr->text;
    return string;
}

const IrExpr *check_literal(Checker *checker, const AstExpr *expr, const Type *expected) {
    switch (expr->kind) {
    case AST_BOOL: return build_bool(checker, expr->boolean, expr->span);
    case AST_INTEGER:
    case AST_FRACTION: return number_literal(checker, expr);
    case AST_DURATION: return build_integer(checker, TYPE_DURATION, expr->microseconds, expr->span);
    case AST_TIMESTAMP: return build_integer(checker, TYPE_TIMESTAMP, expr->microseconds, expr->span);
    case AST_STRING: return check_string(checker, expr);
    case AST_INTERPOLATION: return check_interpolation(checker, expr);
    case AST_LIST:
    case AST_MAP: return check_collection(checker, expr, expected);
    case AST_RECORD: return check_record(checker, expr, expected);
    default:
        return build_leaf(checker, IR_NULL, type_optional(checker->types, scalar(checker, TYPE_UNKNOWN)), expr->span);
    }
}
