/* The folder's edges: budgets, globals, and values turned back into expressions. */
#include "compiler/graph/fold_machine.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/map.h>

/* There are steps enough for the largest literal that a program can hold. */
enum { MOST_STEPS = 2 << 20, MOST_BYTES = 64 << 20 };

Folder *folder_new(df_arena *arena, Types *types) {
    Folder *folder = DF_NEW(arena, Folder);
    *folder = (Folder){.arena = arena, .types = types};
    return folder;
}

void *machine_give_up(Machine *machine) {
    machine->outcome = FOLD_UNKNOWN;
    return NULL;
}

void *machine_fault(Machine *machine) {
    machine->outcome = FOLD_FAULT;
    machine->fault_span = (Span){0};
    return NULL;
}

void machine_unwind(Machine *machine, Span span) {
    if (!machine->fault_span.file && span.file && !span.file->is_library) machine->fault_span = span;
}

bool machine_spend(Machine *machine, size_t steps) {
    if (steps > machine->steps_left || machine->context.arena.reserved_bytes > MOST_BYTES) {
        machine_give_up(machine);
        return false;
    }
    machine->steps_left -= steps;
    return true;
}

bool machine_spend_on(Machine *machine, const df_type *type, const void *value) {
    switch (type->kind) {
    case DF_STRING:
    case DF_BYTES:
    case DF_JSON: return machine_spend(machine, 1 + ((const df_str *)value)->size / FOLD_BYTES_PER_WEIGHT);
    case DF_OPTIONAL:
        return df_optional_present(type, value) ? machine_spend_on(machine, type->item, value)
                                                : machine_spend(machine, 1);
    case DF_LIST:
    case DF_MAP:
        for (int64_t i = 0; i < ((const df_list *)value)->count; i++)
            if (!machine_spend_on(machine, type->item, df_list_item(*(const df_list *)value, type->item, i)))
                return false;
        return machine_spend(machine, 1);
    default:
        for (size_t i = 0; i < type->field_count; i++)
            if (!machine_spend_on(machine, type->fields[i].type, (const char *)value + type->fields[i].offset))
                return false;
        return machine_spend(machine, !type->field_count);
    }
}

/* What a computation came to, in the folder's arena. */
typedef struct Result {
    Folded folded; /* Without its `value`. */
    const void *value;
} Result;

static const void *keep(Machine *machine, const Type *type, const void *value, size_t most_weight) {
    const df_type *layout = machine_layout(machine, type);
    machine->steps_left = most_weight < MOST_STEPS ? most_weight : MOST_STEPS;
    if (!machine_spend_on(machine, layout, value)) return NULL;
    df_arena *arena = machine->folder->arena;
    void *kept = memcpy(df_arena_allocate(arena, layout->size), value, layout->size);
    df_any_keep(arena, layout, kept);
    return kept;
}

static Result compute(Folder *folder, const IrExpr *expr, size_t most_weight) {
    Machine machine = {.folder = folder, .steps_left = MOST_STEPS};
    const void *value = machine_evaluate(&machine, expr);
    Result result = {.value = value ? keep(&machine, expr->type, value, most_weight) : NULL};
    result.folded.outcome = result.value ? FOLD_VALUE : machine.outcome;
    if (result.folded.outcome == FOLD_FAULT) {
        result.folded.fault = df_arena_printf(folder->arena, "%s", machine.context.fault.message);
        result.folded.fault_span = machine.fault_span.file ? machine.fault_span : expr->span;
    }
    df_context_free(&machine.context);
    return result;
}

void folder_set_param(Folder *folder, const IrGlobal *param, const void *value) {
    Result *result = DF_NEW(folder->arena, Result);
    *result =
        value ? (Result){.folded.outcome = FOLD_VALUE, .value = value} : compute(folder, param->value, MOST_STEPS);
    table_add(folder->arena, &folder->globals, &param->id, sizeof param->id, result);
}

const void *machine_global(Machine *machine, const IrGlobal *global) {
    Folder *folder = machine->folder;
    Result *result = table_find(&folder->globals, &global->id, sizeof global->id);
    if (!result && global->is_param) return machine_give_up(machine);
    if (!result) {
        result = DF_NEW(folder->arena, Result);
        *result = compute(folder, global->value, MOST_STEPS);
        table_add(folder->arena, &folder->globals, &global->id, sizeof global->id, result);
    }
    if (result->folded.outcome != FOLD_FAULT) return result->value ? result->value : machine_give_up(machine);
    df_fault(&machine->context, "%s", result->folded.fault);
    machine_fault(machine);
    machine->fault_span = result->folded.fault_span;
    return NULL;
}

const void *fold_value(Folder *folder, const IrExpr *expr, size_t most_weight) {
    return compute(folder, expr, most_weight).value;
}

static void add_operand(Folder *folder, IrExpr *expr, const Type *type, const void *value);

static void add_entries(Folder *folder, IrExpr *expr, df_map map) {
    const df_type *entry = fold_layout(folder, expr->type)->item;
    const void **sorted = df_map_sorted(map, entry);
    for (int64_t i = 0; i < map.entries.count; i++) {
        add_operand(folder, expr, expr->type->key, sorted[i]);
        add_operand(folder, expr, expr->type->item, (const char *)sorted[i] + entry->fields[1].offset);
    }
    df_free(sorted);
}

static const IrExpr *as_expression(Folder *folder, const Type *type, const void *value, Span span) {
    const df_type *layout = fold_layout(folder, type);
    IrExpr *expr = DF_NEW(folder->arena, IrExpr);
    *expr = (IrExpr){.kind = IR_CONSTANT, .type = type, .span = span};
    switch (type->kind) {
    case TYPE_OPTIONAL:
        expr->kind = df_optional_present(layout, value) ? IR_SOME : IR_NULL;
        if (expr->kind == IR_SOME) add_operand(folder, expr, type->item, value);
        break;
    case TYPE_LIST:
        expr->kind = IR_LIST;
        for (int64_t i = 0; i < ((const df_list *)value)->count; i++)
            add_operand(folder, expr, type->item, df_list_item(*(const df_list *)value, layout->item, i));
        break;
    case TYPE_MAP:
        expr->kind = IR_MAP;
        add_entries(folder, expr, *(const df_map *)value);
        break;
    case TYPE_RECORD:
        expr->kind = IR_RECORD;
        for (size_t i = 0; i < type->field_count; i++)
            add_operand(folder, expr, type->fields[i].type, (const char *)value + layout->fields[i].offset);
        break;
    default: memcpy(&expr->constant, value, layout->size);
    }
    return expr;
}

static void add_operand(Folder *folder, IrExpr *expr, const Type *type, const void *value) {
    vec_push(folder->arena, &expr->operands, as_expression(folder, type, value, expr->span));
}

Folded fold(Folder *folder, const IrExpr *expr) {
    if (expr->kind == IR_CONSTANT) return (Folded){.outcome = FOLD_VALUE, .value = expr};
    Result result = compute(folder, expr, MOST_STEPS);
    if (result.value) result.folded.value = as_expression(folder, expr->type, result.value, expr->span);
    return result.folded;
}
