/* The folder's statements. */
#include "compiler/graph/fold_machine.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/expression.h>
#include <dflow/map.h>

/* A statement that changes a place. As in a job, its indexes are computed first, then its value. */
typedef struct Store {
    Machine *machine;
    Vec(const void *) indexes;
    size_t next_index;
} Store;

static bool compute_indexes(Store *store, const IrExpr *place) {
    Machine *machine = store->machine;
    if (place->kind == IR_LOCAL) return *machine_local(machine, place->local) || machine_give_up(machine);
    if (!compute_indexes(store, place->operands.items[0])) return false;
    if (place->kind != IR_INDEX) return true;
    const IrExpr *index = place->operands.items[1];
    const void *value = machine_evaluate(machine, index);
    if (!value || !machine_spend_on(machine, machine_layout(machine, index->type), value)) return false;
    vec_push(&machine->context.arena, &store->indexes, machine_copy(machine, index->type, value));
    return true;
}

static bool is_entry(const IrExpr *place) {
    return place->kind == IR_INDEX && place->operands.items[0]->type->kind == TYPE_MAP;
}

static char *own_item(Machine *machine, df_list *list, const df_type *item, const int64_t *index) {
    if (!df_list_check(&machine->context, *list, *index)) return machine_fault(machine);
    df_list_own(&machine->context.arena, list, item);
    return df_list_item(*list, item, *index);
}

static char *own_entry(Machine *machine, df_map *map, const df_type *entry, const void *key, bool adds) {
    if (!adds && !df_check_present(&machine->context, df_map_find(*map, entry, key))) return machine_fault(machine);
    return (char *)df_map_put(&machine->context.arena, map, entry, key) + entry->fields[1].offset;
}

/* Makes the variable own each list and map on the way to the place. With `adds`, a last key may be new. */
static char *own_place(Store *store, const IrExpr *place, bool adds) {
    Machine *machine = store->machine;
    if (place->kind == IR_LOCAL) return (char *)*machine_local(machine, place->local);
    const IrExpr *whole = place->operands.items[0];
    const df_type *layout = machine_layout(machine, whole->type);
    void *value = own_place(store, whole, false);
    if (!value) return NULL;

    char *part = value;
    if (place->kind == IR_FIELD)
        part += layout->fields[place->field].offset;
    else if (is_entry(place))
        part = own_entry(machine, value, layout->item, store->indexes.items[store->next_index++], adds);
    else if (place->kind == IR_INDEX)
        part = own_item(machine, value, layout->item, store->indexes.items[store->next_index++]);
    else if (!is_entry(whole) || whole->operands.items[0]->type->item == whole->type)
        part = df_check_present(&machine->context, df_optional_present(layout, value)) ? part : machine_fault(machine);
    if (!part) machine_unwind(machine, place->span);
    return part;
}

/* A copy that owns nothing. */
static void *compute_copy(Machine *machine, const IrExpr *expr) {
    const void *value = machine_evaluate(machine, expr);
    void *copy = value ? machine_copy(machine, expr->type, value) : NULL;
    if (copy) df_any_share(machine_layout(machine, expr->type), copy);
    return copy;
}

static bool run_store(Machine *machine, const IrStatement *statement) {
    df_arena *arena = &machine->context.arena;
    const df_type *type = machine_layout(machine, statement->value->type);
    Store store = {.machine = machine};
    const void *value = compute_indexes(&store, statement->place) ? compute_copy(machine, statement->value) : NULL;
    void *place = value ? own_place(&store, statement->place, statement->kind == IR_ASSIGN) : NULL;
    if (!place) return false;
    if (statement->kind != IR_REMOVE) {
        memcpy(statement->kind == IR_PUSH ? df_list_push(arena, place, type) : place, value, type->size);
        return true;
    }
    if (!machine_spend_on(machine, type, value)) return false;
    df_map_remove(arena, place, machine_layout(machine, statement->place->type)->item, value);
    return true;
}

/* Whether to go on. If not, `*returned` is the block's value, or still NULL because the machine has stopped. */
static bool run_statements(Machine *machine, IrStatements statements, const void **returned);

static bool run_for(Machine *machine, const IrStatement *loop, const void **returned) {
    const df_list *list = compute_copy(machine, loop->value);
    if (!list) return false;
    const df_type *item = machine_layout(machine, loop->local->type);
    for (int64_t i = 0; i < list->count; i++) {
        *machine_local(machine, loop->local) = df_list_item(*list, item, i);
        if (!machine_spend(machine, 1) || !run_statements(machine, loop->body, returned)) return false;
    }
    return true;
}

static bool run_branch(Machine *machine, const IrStatement *branch, const void **returned) {
    const bool *holds = machine_evaluate(machine, branch->value);
    return holds && run_statements(machine, *holds ? branch->body : branch->otherwise, returned);
}

static bool run_statement(Machine *machine, const IrStatement *statement, const void **returned) {
    switch (statement->kind) {
    case IR_DECLARE: return (*machine_local(machine, statement->local) = compute_copy(machine, statement->value));
    case IR_ASSIGN:
    case IR_PUSH:
    case IR_REMOVE: return run_store(machine, statement);
    case IR_EVALUATE: return machine_evaluate(machine, statement->value);
    case IR_BRANCH: return run_branch(machine, statement, returned);
    case IR_FOR: return run_for(machine, statement, returned);
    case IR_RETURN: *returned = statement->value ? machine_evaluate(machine, statement->value) : ""; return false;
    default: return machine_give_up(machine);
    }
}

static bool run_statements(Machine *machine, IrStatements statements, const void **returned) {
    vec_each (statement, statements) {
        if (run_statement(machine, *statement, returned)) continue;
        if (!*returned) machine_unwind(machine, (*statement)->span);
        return false;
    }
    return true;
}

const void *machine_run_block(Machine *machine, const IrExpr *block) {
    const void *returned = NULL;
    return run_statements(machine, block->statements, &returned) ? machine_new(machine, block->type) : returned;
}
