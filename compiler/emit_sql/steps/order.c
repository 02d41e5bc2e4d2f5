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

static bool is_stateless(const Node *node) {
    return (node->kind >= NODE_REJECTED && node->kind <= NODE_FILTER_MAP) || node->kind == NODE_EVENT_TIME ||
           node->kind == NODE_KEY_BY || node->kind == NODE_PARTITION;
}

/* The source from which its rows come through stateless operators and lookups, or NULL. */
static const Node *sole_source(const Node *node) {
    while (is_stateless(node) || node->kind == NODE_LOOKUP) node = node->inputs.items[0];
    return node->kind == NODE_SOURCE ? node : NULL;
}

/* Otherwise threads would decide the order in which a native job's rows arrive, and it goes by their values. */
static bool arrives_as_read(const Node *node) {
    if (!sole_source(node)) return false;
    bool sets_source = false;
    for (; node->kind != NODE_SOURCE; node = node->inputs.items[0]) {
        sets_source |= node->kind == NODE_EVENT_TIME;
        if (node->kind == NODE_PARTITION && !builtin_is(&node->call, "newChain")) return false;
        if (node->parallelism && !sets_source && node->kind != NODE_KEY_BY) return false;
    }
    return true;
}

Words match_order(Step step, const Node *right, Rows rows) {
    Writer *writer = step.writer;
    if (arrives_as_read(right) && has_one_split(step, sole_source(right))) return arrival_order(writer, rows);
    Words terms = {0};
    add_value(writer, &terms, row_of(writer, rows));
    return or_anything(writer, terms);
}

Words sink_order(Writer *writer, const Node *sink, Rows rows) {
    const Node *input = sink->inputs.items[0];
    Words terms = {0};
    if (sink->function.body) add_value(writer, &terms, sql_apply(writer, sink->function, row_of(writer, rows)));
    if (sink->function.body || sole_source(input)) {
        bool goes_by_value = rows.has_item && sink->function.body && !arrives_as_read(input);
        rows.has_time = false;
        rows.has_item &= rows.has_position && !goes_by_value;
        rows.has_ties |= rows.has_made_rows || goes_by_value;
        words_add(writer->arena, &terms, arrival_order(writer, rows));
    } else if (writer->request.staging) {
        rows.has_time &= rows.is_by_time || rows.has_made_rows;
        add_stamp(writer, &terms, rows);
    }
    return terms;
}

bool needs_order(const Node *node, size_t input, bool is_needed_later) {
    switch (node->kind) {
    case NODE_SINK: return !node->traits.discards && (node->function.body || sole_source(node->inputs.items[0]));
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
