#include "compiler/review/review.h"

static const Node *first_of(const Node *a, const Node *b) { return a ? a : b; }

static Lineage inherit(const Lineage *lineages, const Node *node) {
    Lineage own = {0};
    for (size_t i = 0; i < driving_input_count(node); i++) {
        const Lineage *input = &lineages[node->inputs.items[i]->id];
        own.endless_source = first_of(own.endless_source, input->endless_source);
        own.untimed_source = first_of(own.untimed_source, input->untimed_source);
        own.missing_lag = first_of(own.missing_lag, input->missing_lag);
        own.table_maker = first_of(own.table_maker, input->table_maker);
        own.key_dropper = first_of(own.key_dropper, input->key_dropper);
    }
    return own;
}

static void trace_time(const Node *node, Lineage *own) {
    if (node->kind == NODE_SOURCE && !node->traits.bounded) own->endless_source = node;
    if (node->kind == NODE_SOURCE || node->kind == NODE_REJECTED) own->untimed_source = node;
    if (node->kind == NODE_EVENT_TIME || node_needs_time(node)) own->untimed_source = NULL;
    if (node->kind == NODE_EVENT_TIME) {
        bool uses_clock = node->function.body == NULL;
        own->missing_lag = own->endless_source && !uses_clock && !node_has(node, "lag") ? node : NULL;
    }
    if (node_waits_for_watermark(node)) own->missing_lag = NULL;
}

static void trace_table(const Node *node, Lineage *own) {
    bool takes_table = false;
    vec_each (input, node->inputs) takes_table |= (*input)->is_table;
    if (!takes_table) own->table_maker = node;
    if (!node->is_table || (takes_table && node_refuses_tables(node))) own->table_maker = NULL;
}

static void trace_key(const Node *node, Lineage *own) {
    if (node->inputs.count == 0) return;
    bool groups = node->kind == NODE_WINDOW || node->kind == NODE_AGGREGATE;
    if (node_is_keyed(node->inputs.items[0]) || groups || node_needs_key(node, 0)) own->key_dropper = node;
    if (node_is_keyed(node)) own->key_dropper = NULL;
}

const Lineage *trace_lineages(df_arena *arena, const Graph *graph) {
    Lineage *lineages = DF_NEW_ARRAY(arena, Lineage, graph->nodes.count);
    vec_each (node, graph->nodes) {
        Lineage *own = &lineages[(*node)->id];
        *own = inherit(lineages, *node);
        trace_time(*node, own);
        trace_table(*node, own);
        trace_key(*node, own);
    }
    for (size_t id = graph->nodes.count; id-- > 0;) {
        const Node *node = graph->nodes.items[id];
        lineages[id].is_used |= node->kind == NODE_SINK || node->feeds_broken;
        vec_each (input, node->inputs) lineages[(*input)->id].is_used |= lineages[id].is_used;
    }
    return lineages;
}
