/* The order of rows, which SQL keeps only if it is in their columns. */
#include <string.h>

#include "compiler/emit_sql/steps/steps.h"

static void add_value(Writer *writer, Words *terms, Sql value) {
    bool is_spread = value.fields && value.type->kind == TYPE_RECORD;
    for (size_t i = 0; is_spread && i < value.type->field_count; i++)
        add_value(writer, terms, sql_retyped(value.fields[i], value.type->fields[i].type));
    if (is_spread || value.constant) return;
    sql_open(writer);
    vec_push(writer->arena, terms, sql_close(writer, sql_sort_key(writer, value)).text);
}

/* A window function must be ordered by something. */
static Words or_anything(Writer *writer, Words terms) {
    if (!terms.count) vec_push(writer->arena, &terms, "1 + 0");
    return terms;
}

Words arrival_order(Writer *writer, Rows rows) {
    Words terms = {0};
    rows.has_time &= rows.is_by_time || rows.has_made_rows;
    add_stamp(writer, &terms, rows);
    if (rows.has_ties) add_value(writer, &terms, row_of(writer, rows));
    return or_anything(writer, terms);
}

Words time_order(Writer *writer, Rows rows, const Flow *flow, Sql value, bool *is_plain) {
    Words terms = {0};
    bool has_item = rows.has_item && rows.has_position && !flow->ties_by_value;
    bool goes_by_value = rows.has_made_rows || flow->ties_by_value;
    rows.has_item = false;
    add_stamp(writer, &terms, rows);
    if (has_item)
        vec_push(writer->arena, &terms, rows.has_made_rows ? "CASE WHEN _position > 0 THEN _item END" : "_item");
    if (goes_by_value) add_value(writer, &terms, value);
    if (is_plain) *is_plain = !has_item && !goes_by_value;
    return or_anything(writer, terms);
}

Words sink_order(Writer *writer, const Node *sink, Rows rows) {
    Words terms = {0};
    if (sink->function.body) add_value(writer, &terms, sql_apply(writer, sink->function, row_of(writer, rows)));
    if (sink->function.body || comes_in_read_order(sink->inputs.items[0])) {
        rows.has_time = false;
        rows.has_item &= rows.has_position;
        rows.has_ties |= rows.has_made_rows;
        words_add(writer->arena, &terms, arrival_order(writer, rows));
    } else if (writer->request.staging) {
        rows.has_time &= rows.is_by_time || rows.has_made_rows;
        add_stamp(writer, &terms, rows);
    }
    return terms;
}

static bool is_stateless(const Node *node) {
    return (node->kind >= NODE_REJECTED && node->kind <= NODE_FILTER_MAP) || node->kind == NODE_EVENT_TIME ||
           node->kind == NODE_KEY_BY || node->kind == NODE_PARTITION;
}

bool comes_in_read_order(const Node *node) {
    while (is_stateless(node) || node->kind == NODE_LOOKUP) node = node->inputs.items[0];
    return node->kind == NODE_SOURCE;
}

bool needs_order(const Node *node, size_t input, bool is_needed_later) {
    switch (node->kind) {
    case NODE_SINK:
        return !node->traits.discards && (node->function.body || comes_in_read_order(node->inputs.items[0]));
    case NODE_WINDOW: return is_needed_later || builtin_is(&node->window, "counting");
    case NODE_AGGREGATE:
        vec_each (call, node->aggregation->calls)
            if (aggregator_needs_order(call)) return true;
        return false;
    case NODE_LATE:
    case NODE_JOIN: return false;
    case NODE_AS_OF_JOIN: return input == 1;
    case NODE_RUNNING:
    case NODE_DEDUPE:
    case NODE_LATEST: return true;
    default: return is_needed_later;
    }
}
