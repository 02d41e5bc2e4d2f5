/* The folder's operations on computed operands, each through the function that a job would call. */
#include "compiler/graph/fold_machine.h"

#include <assert.h>
#include <string.h>

#include <dflow/any.h>
#include <dflow/decimal.h>
#include <dflow/expression.h>
#include <dflow/json.h>
#include <dflow/map.h>

#include "compiler/graph/primitives.h"

typedef const void *const *Operands;

#define AS(T, value) (*(const T *)(value))
#define BOXED(machine, expr, T, ...) machine_copy(machine, (expr)->type, (T[]){__VA_ARGS__})

static const Type *operand_type(const IrExpr *expr, size_t index) { return expr->operands.items[index]->type; }

static const df_type *operand_layout(Machine *machine, const IrExpr *expr, size_t index) {
    return machine_layout(machine, operand_type(expr, index));
}

static const void *machine_some(Machine *machine, const Type *optional, const void *value) {
    char *some = machine_new(machine, optional);
    size_t size = machine_layout(machine, optional->item)->size;
    some[size] = true;
    return memcpy(some, value, size);
}

static const void *make_record(Machine *machine, const IrExpr *expr, Operands operands) {
    const df_field *fields = machine_layout(machine, expr->type)->fields;
    char *record = machine_new(machine, expr->type);
    for (size_t i = 0; i < expr->operands.count; i++)
        memcpy(record + fields[i].offset, operands[i], fields[i].type->size);
    return record;
}

static const void *make_list(Machine *machine, const IrExpr *expr, Operands operands) {
    const df_type *item = machine_layout(machine, expr->type->item);
    df_list list = df_list_new(&machine->context.arena, item->size, (int64_t)expr->operands.count);
    for (int64_t i = 0; i < list.count; i++) memcpy(df_list_item(list, item, i), operands[i], item->size);
    return machine_copy(machine, expr->type, &list);
}

static const void *make_map(Machine *machine, const IrExpr *expr, Operands operands) {
    const df_type *entry = machine_layout(machine, expr->type)->item;
    df_map *map = machine_new(machine, expr->type);
    for (size_t i = 0; i < expr->operands.count; i += 2) {
        if (!machine_spend_on(machine, entry->fields[0].type, operands[i])) return NULL;
        char *added = df_map_put(&machine->context.arena, map, entry, operands[i]);
        memcpy(added + entry->fields[1].offset, operands[i + 1], entry->fields[1].type->size);
    }
    return map;
}

static const void *apply_index(Machine *machine, const IrExpr *expr, Operands operands) {
    const df_type *element = operand_layout(machine, expr, 0)->item;
    if (operand_type(expr, 0)->kind == TYPE_LIST) {
        df_list list = AS(df_list, operands[0]);
        int64_t index = AS(int64_t, operands[1]);
        return df_list_check(&machine->context, list, index) ? df_list_item(list, element, index)
                                                             : machine_fault(machine);
    }
    if (!machine_spend_on(machine, element->fields[0].type, operands[1])) return NULL;
    char *entry = df_map_find(AS(df_map, operands[0]), element, operands[1]);
    if (!entry) return machine_new(machine, expr->type);
    char *value = entry + element->fields[1].offset;
    df_any_share(element->fields[1].type, value);
    return operand_type(expr, 0)->item == expr->type ? value : machine_some(machine, expr->type, value);
}

static const void *apply_contains(Machine *machine, const IrExpr *expr, Operands operands) {
    const df_type *collection = operand_layout(machine, expr, 1), *element = collection->item;
    if (!machine_spend_on(machine, operand_layout(machine, expr, 0), operands[0])) return NULL;
    if (collection->kind == DF_MAP)
        return BOXED(machine, expr, bool, df_map_find(AS(df_map, operands[1]), element, operands[0]) != NULL);

    if (!machine_spend_on(machine, collection, operands[1])) return NULL;
    df_list list = AS(df_list, operands[1]);
    bool found = false;
    for (int64_t i = 0; i < list.count && !found; i++)
        found = df_any_equal(element, df_list_item(list, element, i), operands[0]);
    return BOXED(machine, expr, bool, found);
}

static bool compare(Machine *machine, const IrExpr *expr, Operands operands) {
    const df_type *left = operand_layout(machine, expr, 0), *right = operand_layout(machine, expr, 1);
    if (expr->kind <= IR_NOT_EQUAL && left->kind != DF_DECIMAL)
        return df_any_equal(left, operands[0], operands[1]) == (expr->kind == IR_EQUAL);
    int order = left->kind == DF_DECIMAL ? df_decimal_compare(AS(df_decimal, operands[0]), left->scale,
                                                              AS(df_decimal, operands[1]), right->scale)
                                         : df_any_compare(left, operands[0], operands[1]);
    switch (expr->kind) {
    case IR_EQUAL: return order == 0;
    case IR_NOT_EQUAL: return order != 0;
    case IR_LESS: return order < 0;
    case IR_LESS_EQUAL: return order <= 0;
    case IR_GREATER: return order > 0;
    default: return order >= 0;
    }
}

static const void *apply_primitive(Machine *machine, const IrExpr *expr, Operands operands) {
    const Primitive *primitive = primitive_of(expr);
    assert(primitive);
    size_t last = expr->operands.count - 1;
    PrimitiveCall call = {
        .left = operands[0],
        .right = operands[last],
        .left_scale = operand_type(expr, 0)->scale,
        .right_scale = operand_type(expr, last)->scale,
        .result_scale = expr->type->scale,
        .result = machine_new(machine, expr->type),
    };
    return primitive->run(&machine->context, &call) ? call.result : machine_fault(machine);
}

static const void *apply_conversion(Machine *machine, const IrExpr *expr, Operands operands) {
    if (operand_type(expr, 0) == expr->type) return operands[0];
    if (primitive_of(expr)) return apply_primitive(machine, expr, operands);
    const df_type *from = operand_layout(machine, expr, 0), *to = machine_layout(machine, expr->type);
    if (from->kind != DF_JSON) return BOXED(machine, expr, df_str, df_json_text(&machine->context, from, operands[0]));
    void *result = machine_new(machine, expr->type);
    return df_json_read(&machine->context, AS(df_str, operands[0]), to, result) ? result : machine_fault(machine);
}

static const void *apply_concat(Machine *machine, const IrExpr *expr, Operands operands) {
    df_str *parts = DF_NEW_ARRAY(&machine->context.arena, df_str, expr->operands.count);
    for (size_t i = 0; i < expr->operands.count; i++) parts[i] = AS(df_str, operands[i]);
    return BOXED(machine, expr, df_str, df_str_concat(&machine->context, parts, expr->operands.count));
}

static const void *apply_listing(Machine *machine, const IrExpr *expr, Operands operands) {
    __auto_type list = expr->kind == IR_VALUES ? df_map_values : df_map_keys;
    const df_type *entry = operand_layout(machine, expr, 0)->item;
    return BOXED(machine, expr, df_list, list(&machine->context.arena, AS(df_map, operands[0]), entry));
}

/* A call cannot be stopped, so it is paid for first. Its result can be as large as the product of two arguments, as for
 * `replace`, and a list can be as long as an int says, as for `range`. */
static bool pay_for_call(Machine *machine, const IrExpr *expr, Operands operands, size_t weight) {
    for (size_t i = 0; expr->type->kind == TYPE_LIST && i < expr->operands.count; i++) {
        if (operand_type(expr, i)->kind != TYPE_INT) continue;
        if (!machine_spend(machine, (size_t)df_decimal_abs(AS(int64_t, operands[i])))) return false;
    }
    return machine_spend(machine, weight * weight);
}

static const void *call_runtime(Machine *machine, const IrExpr *expr, Operands operands) {
    const RuntimeCall *call = runtime_calls;
    while (call->symbol && strcmp(call->symbol, expr->function->symbol) != 0) call++;
    if (!call->symbol) return machine_give_up(machine);
    void *result = machine_new(machine, expr->type);
    return call->run(&machine->context, operands, result) ? result : machine_fault(machine);
}

/* The operations that take time in proportion to their operands. */
static const void *apply_costly(Machine *machine, const IrExpr *expr, Operands operands) {
    size_t before = machine->steps_left;
    for (size_t i = 0; i < expr->operands.count; i++)
        if (!machine_spend_on(machine, operand_layout(machine, expr, i), operands[i])) return NULL;
    size_t weight = before - machine->steps_left;

    switch (expr->kind) {
    case IR_EQUAL ... IR_GREATER_EQUAL: return BOXED(machine, expr, bool, compare(machine, expr, operands));
    case IR_CONVERT: return apply_conversion(machine, expr, operands);
    case IR_CONCAT: return apply_concat(machine, expr, operands);
    case IR_HASH:
        return BOXED(machine, expr, int64_t, (int64_t)df_any_hash(operand_layout(machine, expr, 0), operands[0]));
    case IR_CALL: return pay_for_call(machine, expr, operands, weight) ? call_runtime(machine, expr, operands) : NULL;
    default: return apply_listing(machine, expr, operands);
    }
}

static const void *apply_call(Machine *machine, const IrExpr *expr, Operands operands) {
    const IrFunction *function = expr->function;
    if (function->kind == IR_FUNCTION_EXTERN) return machine_give_up(machine);
    if (function->kind == IR_FUNCTION_RUNTIME) return apply_costly(machine, expr, operands);
    for (size_t i = 0; i < function->parameters.count; i++)
        *machine_local(machine, function->parameters.items[i]) = operands[i];
    return machine_evaluate(machine, function->body);
}

static bool is_present(Machine *machine, const IrExpr *expr, Operands operands) {
    return df_optional_present(operand_layout(machine, expr, 0), operands[0]);
}

const void *machine_apply(Machine *machine, const IrExpr *expr, Operands operands) {
    df_context *context = &machine->context;
    switch (expr->kind) {
    case IR_NULL: return machine_new(machine, expr->type);
    case IR_RECORD: return make_record(machine, expr, operands);
    case IR_LIST: return make_list(machine, expr, operands);
    case IR_MAP: return make_map(machine, expr, operands);
    case IR_FIELD: return (const char *)operands[0] + operand_layout(machine, expr, 0)->fields[expr->field].offset;
    case IR_INDEX: return apply_index(machine, expr, operands);
    case IR_SOME: return machine_some(machine, expr->type, operands[0]);
    case IR_IS_NULL: return BOXED(machine, expr, bool, !is_present(machine, expr, operands));
    case IR_UNWRAP:
        return df_check_present(context, is_present(machine, expr, operands)) ? operands[0] : machine_fault(machine);
    case IR_NARROWED: return operands[0];
    case IR_NOT: return BOXED(machine, expr, bool, !AS(bool, operands[0]));
    case IR_NEGATE ... IR_ROUND: return apply_primitive(machine, expr, operands);
    case IR_CONTAINS: return apply_contains(machine, expr, operands);
    case IR_LENGTH: return BOXED(machine, expr, int64_t, AS(df_list, operands[0]).count);
    case IR_EQUAL ... IR_GREATER_EQUAL:
    case IR_CONVERT:
    case IR_CONCAT:
    case IR_HASH:
    case IR_KEYS:
    case IR_VALUES:
    case IR_UNSORTED_KEYS: return apply_costly(machine, expr, operands);
    case IR_CALL: return apply_call(machine, expr, operands);
    case IR_FAULT: df_fault_text(context, AS(df_str, operands[0])); return machine_fault(machine);
    default: return machine_give_up(machine); /* It needs a row. */
    }
}
