/* Expressions that compute only what they need. Each writes its operands first. If they took no statements, it is a C
 * expression; otherwise it goes back and puts an `if` around those statements. */
#include "compiler/emit_c/scope.h"

#include <string.h>

/* An operand that is not always computed: its statements follow `start` and end with `end`. */
typedef struct Arm {
    Line *start, *end;
    const char *value;
} Arm;

static Arm write_arm(const Scope *scope, const IrExpr *expr, size_t index) {
    Arm arm = {.start = emit_mark(scope->out)};
    arm.value = write_operand(scope, expr, index);
    arm.end = emit_mark(scope->out);
    return arm;
}

static bool is_plain(Arm arm) { return arm.start == arm.end; }

static const char *c_not(Emitter *out, const char *condition) {
    const char *bare = c_bare(out, condition);
    return bare[0] == '!' && !strchr(bare, ' ') ? bare + 1 : c_text(out, "(!%s)", condition);
}

/* Declares the result above the arms, starting as `initial` unless that is NULL. Each arm then sets it: the first where
 * `condition` holds, and a second where it does not. */
static const char *enclose(const Scope *scope, const IrExpr *expr, const char *initial, const char *condition,
                           Arm first, const Arm *second) {
    Emitter *out = scope->out;
    emit_seek(out, first.start);
    const char *result = declare_result(scope, expr->type, expr->type->kind == TYPE_BOOL ? "holds" : "chosen", initial);
    if (!condition) condition = expr->kind == IR_AND ? result : c_not(out, result);
    emit_open(out, "if (%s)", c_bare(out, condition));
    if (!is_plain(first)) emit_seek(out, first.end);
    emit_line(out, "%s = %s;", result, c_bare(out, first.value));
    if (second) {
        emit_reopen(out, "else");
        if (!is_plain(*second)) emit_seek(out, second->end);
        emit_line(out, "%s = %s;", result, c_bare(out, second->value));
    }
    emit_close(out, "");
    return result;
}

static const char *choose(const Scope *scope, const IrExpr *expr, const char *condition, Arm then, Arm otherwise) {
    if (is_plain(then) && is_plain(otherwise))
        return c_text(scope->out, "(%s ? %s : %s)", condition, then.value, otherwise.value);
    return enclose(scope, expr, NULL, condition, then, &otherwise);
}

bool open_if(Emitter *out, const char *condition, Line *above) {
    if (above && emit_mark(out) == above) {
        above->text = c_text(out, "} else if (%s) {", c_bare(out, condition));
        return false;
    }
    emit_open(out, "if (%s)", c_bare(out, condition));
    return true;
}

static void write_rung(Scope scope, const IrExpr *expr, const char *result, Line *above) {
    Emitter *out = scope.out;
    scope_enter(&scope, expr->span);
    bool has_opened = open_if(out, write_operand(&scope, expr, 0), above);
    emit_line(out, "%s = %s;", result, c_bare(out, write_operand(&scope, expr, 1)));
    emit_reopen(out, "else");
    if (expr->operands.items[2]->kind == IR_IF)
        write_rung(scope, expr->operands.items[2], result, emit_mark(out));
    else
        emit_line(out, "%s = %s;", result, c_bare(out, write_operand(&scope, expr, 2)));
    if (has_opened) emit_close(out, "");
}

const char *write_if(const Scope *scope, const IrExpr *expr) {
    if (expr->operands.items[2]->kind == IR_IF) {
        const char *result = declare_result(scope, expr->type, "chosen", NULL);
        write_rung(*scope, expr, result, NULL);
        return result;
    }
    const char *condition = write_operand(scope, expr, 0);
    Arm then = write_arm(scope, expr, 1);
    return choose(scope, expr, condition, then, write_arm(scope, expr, 2));
}

const char *write_coalesce(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    const char *maybe = write_simple_operand(scope, expr, 0);
    bool stays_optional = expr->type->kind == TYPE_OPTIONAL;
    Arm present = {emit_mark(out), emit_mark(out), stays_optional ? maybe : c_text(out, "%s.value", maybe)};
    return choose(scope, expr, c_text(out, "%s.present", maybe), present, write_arm(scope, expr, 1));
}

const char *write_logic(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    const char *left = write_operand(scope, expr, 0);
    if (expr->kind == IR_NOT) return c_not(out, left);
    Arm right = write_arm(scope, expr, 1);
    if (!is_plain(right)) return enclose(scope, expr, left, NULL, right, NULL);

    const char *sign = expr->kind == IR_AND ? " && " : " || ";
    const char *chain = c_bare(out, left);
    bool is_chain = expr->operands.items[0]->kind == expr->kind;
    return c_text(out, "(%s%s%s)", is_chain ? chain : left, sign, right.value);
}

const char *write_try(const Scope *scope, const IrExpr *expr) {
    Emitter *out = scope->out;
    Scope inner = *scope;
    inner.fault = &(Label){.name = c_local(out, "failed")};
    Arm attempt = write_arm(&inner, expr, 0);
    if (!inner.fault->is_used) return attempt.value;

    emit_seek(out, attempt.start);
    const char *result = declare_result(scope, expr->type, "tried", c_null(out, expr->type));
    emit_seek(out, attempt.end);
    emit_line(out, "%s = %s;", result, c_bare(out, attempt.value));
    emit_line(out, "%s:;", inner.fault->name);
    return result;
}
