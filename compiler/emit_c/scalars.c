/* Arithmetic, conversion, comparison and the joining of strings. */
#include "compiler/emit_c/scope.h"

#include <assert.h>
#include <string.h>

#include "compiler/graph/primitives.h"

typedef struct Substitution {
    const char *word, *text;
} Substitution;

static const char *substitute(Emitter *out, const char *pattern, const Substitution *words, size_t count) {
    Texts parts = {0};
    for (size_t size; *pattern; pattern += size) {
        size = strspn(pattern, "abcdefghijklmnopqrstuvwxyz_");
        size += !size;
        const char *part = df_arena_text(out->arena, pattern, size), *replacement = part;
        for (size_t i = 0; i < count; i++)
            if (strcmp(words[i].word, part) == 0) replacement = words[i].text;
        vec_push(out->arena, &parts, replacement);
    }
    return c_join(out, parts, "");
}

static const char *result_name(IrKind kind) {
    switch (kind) {
    case IR_NEGATE: return "negated";
    case IR_ADD: return "sum";
    case IR_SUBTRACT: return "difference";
    case IR_MULTIPLY: return "product";
    case IR_DIVIDE:
    case IR_QUOTIENT: return "quotient";
    case IR_REMAINDER: return "remainder";
    case IR_ABS: return "magnitude";
    case IR_CONVERT: return "converted";
    default: return "rounded";
    }
}

const char *write_primitive(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    const Primitive *primitive = primitive_of(expr);
    assert(primitive);
    emit_include(out, primitive->header);

    size_t last = expr->operands.count - 1;
    const char *left = write_operand(scope, expr, 0), *right = last ? write_operand(scope, expr, last) : left;
    const char *result = primitive->faults ? declare_out_result(scope, expr->type, result_name(expr->kind)) : "";
    const Substitution words[] = {
        {"left", left},
        {"right", right},
        {"result", c_text(out, "&%s", result)},
        {"left_scale", c_text(out, "%d", expr->operands.items[0]->type->scale)},
        {"right_scale", c_text(out, "%d", expr->operands.items[last]->type->scale)},
        {"result_scale", c_text(out, "%d", expr->type->scale)},
    };
    const char *call = substitute(out, primitive->expression, words, DF_COUNT(words));
    if (!primitive->faults) return call;
    write_check(scope, call);
    return result;
}

const char *write_conversion(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    const Type *from = expr->operands.items[0]->type;
    if (from == expr->type) return write_operand(scope, expr, 0);
    if (primitive_of(expr)) return write_primitive(scope, expr);

    emit_include(out, "dflow/json.h");
    const char *value = write_operand(scope, expr, 0);
    if (from->kind != TYPE_JSON)
        return c_text(out, "df_json_text(context, %s, &%s)", c_descriptor(out, from),
                      emit_variable(out, from, "value", value));
    const char *result = declare_out_result(scope, expr->type, "converted");
    write_check(scope, c_text(out, "df_json_read(context, %s, %s, &%s)", value, c_descriptor(out, expr->type), result));
    return result;
}

/* C warns if a cast or a choice between literals settles a comparison, so neither is compared as it stands. */
static const char *write_compared(const Scope *scope, const IrExpr *expr, size_t index) {
    const Type *type = expr->operands.items[index]->type;
    const char *value = write_operand(scope, expr, index);
    bool is_negative_literal = value[0] == '(' && value[1] == '-' && value[2] >= '0' && value[2] <= '9';
    if (value[0] != '(' || type->kind >= TYPE_OPTIONAL || is_negative_literal) return value;
    return emit_variable(scope->out, type, index ? "right" : "left", value);
}

const char *write_comparison(const Scope *scope, const IrExpr *expr) {
    static const char *const signs[] = {"==", "!=", "<", "<=", ">", ">="};
    Emitter *out = scope->out;
    const char *sign = signs[expr->kind - IR_EQUAL];
    const Type *type = expr->operands.items[0]->type, *right_type = expr->operands.items[1]->type;
    const char *left = write_compared(scope, expr, 0), *right = write_compared(scope, expr, 1);

    if (type->kind == TYPE_DECIMAL && type != right_type) {
        emit_include(out, "dflow/decimal.h");
        return c_text(out, "(df_decimal_compare(%s, %d, %s, %d) %s 0)", left, type->scale, right, right_type->scale,
                      sign);
    }
    bool is_number = type->kind != TYPE_BOOL && type->kind < TYPE_OPTIONAL && !type_is_text(type);
    if (is_number && strcmp(left, right) != 0) return c_text(out, "(%s %s %s)", left, sign, right);
    if (expr->kind == IR_EQUAL) return c_equal(out, type, left, right);
    if (expr->kind == IR_NOT_EQUAL) return c_text(out, "(!%s)", c_equal(out, type, left, right));
    return c_text(out, "(%s %s 0)", c_compare(out, type, left, right), sign);
}

/* `a + b + c` is one allocation. */
static void write_pieces(const Scope *scope, const IrExpr *expr, Texts *pieces) {
    for (size_t i = 0; i < expr->operands.count; i++) {
        if (expr->operands.items[i]->kind == IR_CONCAT)
            write_pieces(scope, expr->operands.items[i], pieces);
        else
            vec_push(scope->out->arena, pieces, write_operand(scope, expr, i));
    }
}

const char *write_concat(const Scope *scope, const IrExpr *expr) {
    Texts pieces = {0};
    write_pieces(scope, expr, &pieces);
    if (pieces.count == 1) return pieces.items[0];
    return c_text(scope->out, "df_str_concat(context, (df_str[]){%s}, %zu)", c_join(scope->out, pieces, ", "),
                  pieces.count);
}
