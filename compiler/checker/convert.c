#include "compiler/checker/convert.h"

#include "compiler/checker/build.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/limits.h"
#include "compiler/checker/numbers.h"

/* Common types. */

static const Type *common_number(Checker *checker, const Type *first, const Type *second, Leeway leeway) {
    if (first->kind == TYPE_SOME_NUMBER || second->kind == TYPE_INTEGER_LITERAL) return first;
    if (second->kind == TYPE_SOME_NUMBER || first->kind == TYPE_INTEGER_LITERAL) return second;
    int scale = first->scale > second->scale ? first->scale : second->scale;
    if (first->kind == second->kind && first->kind != TYPE_VARIABLE)
        return type_intern(checker->types, (Type){.kind = first->kind, .scale = scale});

    const Type *other = first->kind == TYPE_FRACTION_LITERAL    ? second
                        : second->kind == TYPE_FRACTION_LITERAL ? first
                                                                : NULL;
    if (other && other->kind == TYPE_DECIMAL) return type_decimal(checker->types, scale);
    if (other && other->kind == TYPE_FLOAT) return other;
    if (leeway != LEEWAY_WIDEN) return NULL;
    if (first->kind == TYPE_VARIABLE || second->kind == TYPE_VARIABLE) return scalar(checker, TYPE_SOME_NUMBER);
    if (other || first->kind == TYPE_FLOAT || second->kind == TYPE_FLOAT) return scalar(checker, TYPE_FLOAT);
    return type_decimal(checker->types, scale);
}

static const Type *common_record(Checker *checker, const Type *first, const Type *second, Leeway leeway) {
    if (first->field_count != second->field_count) return NULL;
    Field *fields = DF_NEW_ARRAY(checker->arena, Field, first->field_count);
    for (size_t i = 0; i < first->field_count; i++) {
        const Field *other = type_find_field(second, first->fields[i].name);
        fields[i].name = first->fields[i].name;
        fields[i].type = other ? common_type(checker, first->fields[i].type, other->type, leeway) : NULL;
        if (!fields[i].type) return NULL;
    }
    return type_record(checker->types, fields, first->field_count);
}

const Type *common_type(Checker *checker, const Type *first, const Type *second, Leeway leeway) {
    if (first == second || type_is_error(first) || second->kind == TYPE_UNKNOWN) return first;
    if (type_is_error(second) || first->kind == TYPE_UNKNOWN) return second;
    if (first->kind == TYPE_OPTIONAL || second->kind == TYPE_OPTIONAL) {
        const Type *item = common_type(checker, type_required(first), type_required(second), leeway);
        return item ? type_optional(checker->types, item) : NULL;
    }
    if (type_has(first, TRAIT_NUM) && type_has(second, TRAIT_NUM)) return common_number(checker, first, second, leeway);
    if (first->kind != second->kind) return NULL;
    if (first->kind == TYPE_RECORD) return common_record(checker, first, second, leeway);
    if (first->kind != TYPE_LIST && first->kind != TYPE_MAP) return NULL;

    const Type *item = common_type(checker, first->item, second->item, leeway);
    const Type *key = first->key ? common_type(checker, first->key, second->key, leeway) : NULL;
    if (!item || (first->key && !key)) return NULL;
    return type_intern(checker->types, (Type){.kind = first->kind, .item = item, .key = key});
}

const Type *settled_type(Checker *checker, const Type *type) {
    if (!type || !type_has(type, TRAIT_HAS_LOOSE)) return type;
    if (type->kind == TYPE_INTEGER_LITERAL) return scalar(checker, TYPE_INT);
    if (type->kind == TYPE_FRACTION_LITERAL) return scalar(checker, TYPE_FLOAT);
    Field *fields = DF_NEW_ARRAY(checker->arena, Field, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] = (Field){type->fields[i].name, settled_type(checker, type->fields[i].type)};
    Type shape = {.kind = type->kind, .fields = fields, .field_count = type->field_count};
    shape.item = settled_type(checker, type->item);
    shape.key = settled_type(checker, type->key);
    return type_intern(checker->types, shape);
}

/* Converting. */

typedef struct Conversion {
    Checker *checker;
    Leeway leeway;
    const IrExpr *culprit; /* After a failure: the branch or item to blame, and the type wanted of it. */
    const Type *wanted;
} Conversion;

static const IrExpr *convert_expr(Conversion *conversion, const IrExpr *expr, const Type *type);

/* For a part that the user wrote, and so may be blamed alone. */
static const IrExpr *convert_part(Conversion *conversion, const IrExpr *part, const Type *type) {
    const IrExpr *converted = convert_expr(conversion, part, type);
    if (!converted && !conversion->culprit) {
        conversion->culprit = part;
        conversion->wanted = type;
    }
    return converted;
}

/* The operands from `first` on take `even` and `odd` in turn. */
static const IrExpr *convert_operands(Conversion *conversion, const IrExpr *expr, const Type *type, size_t first,
                                      const Type *even, const Type *odd) {
    IrExpr *made = build(conversion->checker, expr->kind, type, expr->span, expr->operands.count, expr->operands.items);
    made->local = expr->local;
    for (size_t i = first; i < made->operands.count; i++) {
        made->operands.items[i] = convert_part(conversion, made->operands.items[i], i % 2 ? odd : even);
        if (!made->operands.items[i]) return NULL;
    }
    return made;
}

static const IrExpr *convert_field(Conversion *conversion, const IrExpr *record, const Field *wanted) {
    Checker *checker = conversion->checker;
    const Field *field = type_find_field(record->type, wanted->name);
    if (!field) {
        bool may_be_omitted = conversion->leeway == LEEWAY_OMITTED && wanted->type->kind == TYPE_OPTIONAL;
        return may_be_omitted ? build_leaf(checker, IR_NULL, wanted->type, record->span) : NULL;
    }
    if (record->kind != IR_RECORD) {
        if (!spend_nodes(checker, 1, record->span)) return build_placeholder(checker, wanted->type, record->span);
        return convert_expr(conversion, build_field(checker, record, field, record->span), wanted->type);
    }
    const IrExpr *value = record->operands.items[field - record->type->fields];
    /* A wrong type is shown as a difference between the records, but a stray null or too long a number by itself. */
    bool is_own_fault = common_type(checker, value->type, wanted->type, LEEWAY_NONE) != NULL;
    return (is_own_fault ? convert_part : convert_expr)(conversion, value, wanted->type);
}

static const IrExpr *convert_record(Conversion *conversion, const IrExpr *record, const Type *type) {
    Checker *checker = conversion->checker;
    for (size_t i = 0; i < record->type->field_count; i++) {
        if (!type_find_field(type, record->type->fields[i].name)) return NULL;
    }
    Lets lets = {0};
    if (record->kind != IR_RECORD) record = lets_add(checker, &lets, "record", record);
    const IrExpr **values = DF_NEW_ARRAY(checker->arena, const IrExpr *, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        values[i] = convert_field(conversion, record, &type->fields[i]);
        if (!values[i]) return NULL;
    }
    IrExpr *made = build_leaf(checker, IR_RECORD, type, record->span);
    made->operands = (IrExprs){values, type->field_count, type->field_count};
    return lets_around(&lets, made);
}

static const IrExpr *convert_to_optional(Conversion *conversion, const IrExpr *expr, const Type *type) {
    Checker *checker = conversion->checker;
    if (expr->kind == IR_NULL) {
        bool fits = common_type(checker, expr->type, type, conversion->leeway) != NULL;
        return fits ? build_leaf(checker, IR_NULL, type, expr->span) : NULL;
    }
    if (expr->kind == IR_SOME) expr = expr->operands.items[0];
    if (expr->type->kind != TYPE_OPTIONAL) {
        const IrExpr *value = convert_expr(conversion, expr, type->item);
        return value ? build_optional(checker, value) : NULL;
    }
    Guard guard = guard_open(checker, expr);
    const IrExpr *value = convert_expr(conversion, guard.value, type->item);
    return value ? guard_close_optional(checker, &guard, value) : NULL;
}

static const IrExpr *convert_number(Conversion *conversion, const IrExpr *expr, const Type *type) {
    Checker *checker = conversion->checker;
    const Type *from = expr->type;
    if (from->kind == TYPE_SOME_NUMBER || type->kind == TYPE_SOME_NUMBER)
        return build_placeholder(checker, type, expr->span);
    if (type_has(from, TRAIT_HAS_LOOSE) && expr->kind == IR_CONSTANT) return literal_as(checker, expr, type);
    if (common_number(checker, from, type, conversion->leeway) != type) return NULL;
    return BUILD(checker, IR_CONVERT, type, expr->span, expr);
}

static const IrExpr *convert_collection(Conversion *conversion, const IrExpr *expr, const Type *type) {
    if (expr->kind == IR_LIST) return convert_operands(conversion, expr, type, 0, type->item, type->item);
    if (expr->kind == IR_MAP) return convert_operands(conversion, expr, type, 0, type->key, type->item);
    bool is_undecided = (expr->type->traits | type->traits) & TRAIT_HAS_ERROR ||
                        expr->type->item->kind == TYPE_SOME_NUMBER || type->item->kind == TYPE_SOME_NUMBER;
    if (!is_undecided || !common_type(conversion->checker, expr->type, type, LEEWAY_NONE)) return NULL;
    return build_placeholder(conversion->checker, type, expr->span);
}

static const IrExpr *convert_expr(Conversion *conversion, const IrExpr *expr, const Type *type) {
    const Type *from = expr->type;
    if (from == type) return expr;
    if (type_is_error(from) || type_is_error(type)) return build_placeholder(conversion->checker, type, expr->span);
    /* A `?` is added outside the branches, where it shows that the value is never null. */
    bool gains_optional = type->kind == TYPE_OPTIONAL && from->kind != TYPE_OPTIONAL;
    if ((expr->kind == IR_IF || expr->kind == IR_LET) && !gains_optional) {
        Conversion parts = *conversion;
        const IrExpr *converted = convert_operands(&parts, expr, type, 1, type, type);
        /* The branches of `a?.b` are not the user's own. */
        if (!converted && from->kind != TYPE_OPTIONAL) *conversion = parts;
        return converted;
    }
    if (type->kind == TYPE_OPTIONAL) return convert_to_optional(conversion, expr, type);
    if (type_has(from, TRAIT_NUM) && type_has(type, TRAIT_NUM)) return convert_number(conversion, expr, type);
    if (from->kind != type->kind) return NULL;
    if (type->kind == TYPE_RECORD) return convert_record(conversion, expr, type);
    return type->kind == TYPE_LIST || type->kind == TYPE_MAP ? convert_collection(conversion, expr, type) : NULL;
}

const IrExpr *try_convert(Checker *checker, const IrExpr *expr, const Type *type, Leeway leeway) {
    return convert_expr(&(Conversion){checker, leeway, NULL, NULL}, expr, type);
}

bool type_converts(Checker *checker, const Type *from, const Type *to) {
    Span span = checker->task->entity->ast->span;
    return from == to || try_convert(checker, build_placeholder(checker, from, span), to, LEEWAY_NONE);
}

static void report_failure(Checker *checker, const IrExpr *found, const Type *wanted, Leeway leeway) {
    const Type *type = found->type;
    bool is_only_optional = type->kind == TYPE_OPTIONAL && wanted->kind != TYPE_OPTIONAL && found->kind != IR_NULL &&
                            common_type(checker, wanted, type->item, leeway) == wanted;
    if (is_only_optional) {
        report_maybe_null(checker, found);
    } else if (found->kind == IR_CONSTANT && type_has(type, TRAIT_HAS_LOOSE) &&
               common_type(checker, type, wanted, LEEWAY_NONE)) {
        report_unfit_literal(checker, found, type_required(wanted));
    } else {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, found->span, "expected `%s`, but found `%s`",
                            name_of(checker, wanted), name_of(checker, type));
        explain_mismatch(checker, diag, type, wanted);
    }
}

const IrExpr *convert_with(Checker *checker, const IrExpr *expr, const Type *type, Leeway leeway) {
    Conversion conversion = {checker, leeway, NULL, NULL};
    const IrExpr *converted = convert_part(&conversion, expr, type);
    if (converted) return converted;
    report_failure(checker, conversion.culprit, conversion.wanted, leeway);
    return build_placeholder(checker, type, expr->span);
}

static const IrExpr *find_untyped_literal(const IrExpr *expr) {
    vec_each (operand, expr->operands) {
        if (type_has((*operand)->type, TRAIT_HAS_UNKNOWN)) return find_untyped_literal(*operand);
    }
    return expr;
}

const IrExpr *settle(Checker *checker, const IrExpr *expr) {
    if (!type_has(expr->type, TRAIT_HAS_UNKNOWN)) return convert(checker, expr, settled_type(checker, expr->type));
    if (type_has(expr->type, TRAIT_HAS_ERROR)) return build_error(checker, expr->span);

    const IrExpr *literal = find_untyped_literal(expr);
    const char *example = literal->kind == IR_LIST  ? "list<int> = []"
                          : literal->kind == IR_MAP ? "map<string, int> = [:]"
                                                    : "int? = null";
    Diag *diag = report(checker, RULE_CANNOT_INFER, literal->span, "nothing says what type %s has",
                        quoted(checker, literal->span));
    diag_hint(diag, "state its type in a `let`, as in `let none: %s`", example);
    return build_error(checker, expr->span);
}
