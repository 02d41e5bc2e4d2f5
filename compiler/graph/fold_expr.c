/* The folder's walk over expressions: what is computed, and in which order. */
#include "compiler/graph/fold_machine.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/list.h>

const void **machine_local(Machine *machine, const IrLocal *local) {
    const void **value = table_find(&machine->locals, &local->id, sizeof local->id);
    if (value) return value;
    value = DF_NEW(&machine->context.arena, const void *);
    table_add(&machine->context.arena, &machine->locals, &local->id, sizeof local->id, value);
    return value;
}

static const void *operand(Machine *machine, const IrExpr *expr, size_t index) {
    return machine_evaluate(machine, expr->operands.items[index]);
}

static bool is_present(Machine *machine, const IrExpr *expr, const void *optional) {
    return df_optional_present(machine_layout(machine, expr->operands.items[0]->type), optional);
}

static const void *run_choice(Machine *machine, const IrExpr *expr) {
    const bool *first = operand(machine, expr, 0);
    if (!first) return NULL;
    if (expr->kind == IR_IF) return operand(machine, expr, *first ? 1 : 2);
    bool is_settled = expr->kind == IR_COALESCE ? is_present(machine, expr, first) : *first == (expr->kind == IR_OR);
    return is_settled ? first : operand(machine, expr, 1);
}

static const void *run_try(Machine *machine, const IrExpr *expr) {
    const void *value = operand(machine, expr, 0);
    return value || machine->outcome != FOLD_FAULT ? value : machine_new(machine, expr->type);
}

static const void *run_let(Machine *machine, const IrExpr *expr) {
    const void *value = operand(machine, expr, 0);
    *machine_local(machine, expr->local) = value;
    return value ? operand(machine, expr, 1) : NULL;
}

static bool gather(Machine *machine, const IrExpr *expr, df_list *gathered, const void *item) {
    df_arena *arena = &machine->context.arena;
    *machine_local(machine, expr->local) = item;
    const void *value = operand(machine, expr, 1);
    if (!value) return false;
    const df_type *type = machine_layout(machine, expr->operands.items[1]->type);
    if (expr->kind == IR_EACH_FLAT_MAP) {
        if (!machine_spend_on(machine, type, value)) return false;
        df_list_append(arena, gathered, type->item, *(const df_list *)value);
        return true;
    }
    if (expr->kind == IR_EACH_FILTER) {
        if (!*(const bool *)value) return true;
        type = machine_layout(machine, expr->type->item);
        value = item;
    }
    memcpy(df_list_push(arena, gathered, type), value, type->size);
    return expr->kind != IR_EACH_SORT_BY || machine_spend_on(machine, type, value);
}

static const void *run_each(Machine *machine, const IrExpr *expr) {
    const df_list *list = operand(machine, expr, 0);
    if (!list) return NULL;
    const df_type *item = machine_layout(machine, expr->local->type);
    df_list *gathered = machine_new(machine, expr->type);
    for (int64_t i = 0; i < list->count; i++)
        if (!gather(machine, expr, gathered, df_list_item(*list, item, i))) return NULL;
    if (expr->kind == IR_EACH_SORT_BY)
        *gathered = df_list_sort(&machine->context.arena, *list, item, *gathered,
                                 machine_layout(machine, expr->operands.items[1]->type));
    return gathered;
}

/* These find a part of their operand, or a fact about it, and keep nothing else. */
static bool only_looks(IrKind kind) {
    return kind == IR_FIELD || kind == IR_INDEX || kind == IR_UNWRAP || kind == IR_NARROWED || kind == IR_IS_NULL ||
           kind == IR_LENGTH || kind == IR_CONTAINS;
}

static const void *run_strict(Machine *machine, const IrExpr *expr) {
    const void *few[4];
    size_t count = expr->operands.count;
    const void **operands = count <= DF_COUNT(few) ? few : DF_NEW_ARRAY(&machine->context.arena, const void *, count);
    for (size_t i = 0; i < count; i++) {
        operands[i] = (only_looks(expr->kind) ? machine_inspect : machine_evaluate)(machine, expr->operands.items[i]);
        if (!operands[i]) return NULL;
    }
    return machine_apply(machine, expr, operands);
}

static const void *run(Machine *machine, const IrExpr *expr) {
    switch (expr->kind) {
    case IR_CONSTANT: return &expr->constant;
    case IR_LOCAL: return *machine_local(machine, expr->local) ?: machine_give_up(machine);
    case IR_GLOBAL: return machine_global(machine, expr->global);
    case IR_IF:
    case IR_AND:
    case IR_OR:
    case IR_COALESCE: return run_choice(machine, expr);
    case IR_TRY: return run_try(machine, expr);
    case IR_EACH_MAP ... IR_EACH_SORT_BY: return run_each(machine, expr);
    case IR_LET: return run_let(machine, expr);
    case IR_BLOCK: return machine_run_block(machine, expr);
    default: return run_strict(machine, expr);
    }
}

const void *machine_inspect(Machine *machine, const IrExpr *expr) {
    const void *value = machine_spend(machine, 1) ? run(machine, expr) : NULL;
    if (!value) machine_unwind(machine, expr->span);
    return value;
}

const void *machine_evaluate(Machine *machine, const IrExpr *expr) {
    const void *value = machine_inspect(machine, expr);
    if (value && (expr->kind == IR_LOCAL || only_looks(expr->kind)))
        df_any_share(machine_layout(machine, expr->type), (void *)value);
    return value;
}
