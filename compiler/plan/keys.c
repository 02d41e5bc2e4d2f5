#include "compiler/plan/keys.h"

#include "compiler/graph/nodes.h"
#include "compiler/graph/walk.h"

static bool is_field_of(const IrExpr *expr, const IrLocal *row) {
    return expr->kind == IR_FIELD && ir_is_local(expr->operands.items[0], row);
}

/* A block is not looked into. */
static bool uses_whole(const IrExpr *expr, const void *row) {
    vec_each (operand, expr->operands)
        if (expr->kind != IR_FIELD && ir_is_local(*operand, row)) return true;
    return expr->kind == IR_BLOCK;
}

static bool reads_only_fields(IrLambda key) {
    return key.body && !ir_is_local(key.body, key.parameter) && !ir_any(key.body, uses_whole, key.parameter);
}

typedef struct FieldOf {
    const IrLocal *row;
    size_t index;
} FieldOf;

static bool is_that_field(const IrExpr *expr, const void *context) {
    const FieldOf *field = context;
    return is_field_of(expr, field->row) && expr->field == field->index;
}

static bool reads_field(IrLambda key, size_t index) {
    return ir_any(key.body, is_that_field, &(FieldOf){key.parameter, index});
}

/* Tombstones. */

static bool passes_tombstones(const Node *node) { return node->kind == NODE_KEY_BY || node->kind == NODE_EVENT_TIME; }

bool takes_tombstones(const Node *node) {
    if (node->kind != NODE_LATEST || !reads_only_fields(input_of(node)->key)) return false;
    do node = input_of(node);
    while (passes_tombstones(node));
    return node->traits.has_tombstones && !node->is_table;
}

bool mark_tombstone_key(const Node *source, bool *is_in_key) {
    bool is_taken = false;
    vec_each (consumer, source->consumers) {
        if (passes_tombstones(*consumer)) is_taken |= mark_tombstone_key(*consumer, is_in_key);
        if (!takes_tombstones(*consumer)) continue;
        is_taken = true;
        for (size_t i = 0; i < source->row->field_count; i++) is_in_key[i] |= reads_field(source->key, i);
    }
    return is_taken;
}

/* Sinks. `is_fixed` marks the fields of a node's rows that all rows under one key of the sink agree on. */

/* Marks the fields of `row` that the value holds as they are. */
static void mark_copied(const IrExpr *value, const IrLocal *row, bool *is_fixed) {
    if (is_field_of(value, row)) is_fixed[value->field] = true;
    for (size_t i = 0; ir_is_local(value, row) && i < row->type->field_count; i++) is_fixed[i] = true;
    if (value->kind == IR_RECORD || value->kind == IR_SOME)
        vec_each (part, value->operands) mark_copied(*part, row, is_fixed);
}

static bool fixes_group(const Aggregation *aggregation, const bool *is_fixed) {
    const IrExpr *output = aggregation->output;
    if (output->kind != IR_RECORD) return false;
    for (size_t i = 0; i < output->operands.count; i++)
        if (!is_fixed[i] && ir_reads(output->operands.items[i], aggregation->key)) return false;
    return true;
}

static bool fixes_key(IrLambda key, const bool *is_fixed) {
    if (!reads_only_fields(key)) return false;
    for (size_t i = 0; i < key.parameter->type->field_count; i++)
        if (!is_fixed[i] && reads_field(key, i)) return false;
    return true;
}

static bool fixes_table_key(df_arena *arena, const Node *node, const bool *is_fixed) {
    if (node->kind == NODE_AGGREGATE) return fixes_group(node->aggregation, is_fixed);
    if (node->kind == NODE_LATEST) return fixes_key(input_of(node)->key, is_fixed);
    if (node->kind == NODE_SOURCE) return fixes_key(node->table_key, is_fixed);
    if (node->parallelism) return false; /* Its rows may be dealt out anew. */
    if (node->kind == NODE_FILTER) return fixes_table_key(arena, input_of(node), is_fixed);
    if (node->kind != NODE_MAP || node->function.body->kind != IR_RECORD) return false;
    bool *was_fixed = DF_NEW_ARRAY(arena, bool, input_of(node)->row->field_count);
    for (size_t i = 0; i < node->row->field_count; i++)
        if (is_fixed[i]) mark_copied(node->function.body->operands.items[i], node->function.parameter, was_fixed);
    return fixes_table_key(arena, input_of(node), was_fixed);
}

bool sink_key_follows_table(df_arena *arena, const Node *sink) {
    bool *is_fixed = DF_NEW_ARRAY(arena, bool, sink->row->field_count);
    mark_copied(sink->sink_key.body, sink->sink_key.parameter, is_fixed);
    return !sink->parallelism && fixes_table_key(arena, input_of(sink), is_fixed);
}
