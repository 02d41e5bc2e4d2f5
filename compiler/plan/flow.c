#include "compiler/plan/flow.h"

#include <string.h>

/* What only the tracing needs. */
typedef struct Notes {
    bool is_watched;    /* Something downstream needs its table's changes as they happen. */
    bool is_waited_on;  /* Something downstream holds its rows until the watermark passes. */
    bool has_twins;     /* Several of its rows may have one position. */
    const Node *source; /* One that feeds it. For a source, another of its pack, or itself. */
} Notes;

typedef struct Tracer {
    df_arena *arena;
    const Graph *graph;
    Flow *flows;
    Notes *notes;
} Tracer;

bool lookup_is_changing(const Flow *flows, const Node *lookup) {
    return flows[lookup->inputs.items[1]->id].is_endless || node_has(lookup, "ttl");
}

static bool waits_for_time(const Node *node) {
    return node_waits_for_watermark(node) || node_has(node, "ttl") || node->kind == NODE_OPERATOR ||
           (node->kind == NODE_JOIN && node->inputs.items[0]->kind == NODE_WINDOW);
}

static void trace_backwards(Tracer tracer, const Node *node) {
    Flow *own = &tracer.flows[node->id];
    Notes notes = tracer.notes[node->id];
    own->reaches_sink |= node->kind == NODE_SINK;
    if (!own->reaches_sink) return;
    vec_each (input, node->inputs) tracer.flows[(*input)->id].reaches_sink = true;
    for (size_t i = 0; i < driving_input_count(node); i++) {
        Notes *input = &tracer.notes[node->inputs.items[i]->id];
        input->is_watched |=
            node->kind == NODE_CHANGES || node_has(node, "ttl") || (node->is_table && notes.is_watched);
        input->is_waited_on |= notes.is_waited_on || waits_for_time(node);
    }
}

static bool keeps_order_of_time(const Node *node) {
    switch (node->kind) {
    case NODE_MAP:
    case NODE_FILTER:
    case NODE_FLAT_MAP:
    case NODE_FILTER_MAP:
    case NODE_LOOKUP:
    case NODE_DEDUPE:
    case NODE_RUNNING: return true;
    case NODE_PARTITION: return builtin_is(&node->call, "newChain");
    default: return false;
    }
}

/* Whether rows that reach the node's input one after the other may no longer do so after it. */
static bool loses_order(const Node *node) {
    const Node *input = node->inputs.items[0];
    if (node->kind == NODE_PARTITION && !builtin_is(&node->call, "newChain")) return true;
    if (input->key.body) return node->kind == NODE_KEY_BY || !node->key.body;
    return node->inputs.count > 1 || (node->parallelism && node->kind != NODE_KEY_BY && node->kind != NODE_EVENT_TIME);
}

static void trace_tables(Tracer tracer, const Node *node) {
    Flow *own = &tracer.flows[node->id];
    bool takes_back = own->retracts;
    bool makes_table = node->kind == NODE_AGGREGATE || node->kind == NODE_LATEST || node->kind == NODE_JOIN;
    own->is_changing =
        node->is_table && (own->is_endless || takes_back || node_has(node, "ttl") || tracer.notes[node->id].is_watched);
    own->retracts = node->is_table && (node->kind == NODE_SOURCE || (makes_table ? own->is_changing : takes_back));
}

static void trace_forwards(Tracer tracer, const Node *node) {
    Flow *own = &tracer.flows[node->id];
    own->is_endless = node->kind == NODE_SOURCE && !node->traits.bounded;
    own->is_timed = node->kind != NODE_SOURCE && node->kind != NODE_REJECTED;
    for (size_t i = 0; i < driving_input_count(node); i++) {
        const Flow *input = &tracer.flows[node->inputs.items[i]->id];
        own->is_endless |= input->is_endless;
        own->is_timed &= input->is_timed || node->kind == NODE_EVENT_TIME;
        own->retracts |= input->retracts;
        own->follows_ordered = input->follows_ordered && keeps_order_of_time(node);
        own->in_time_order = input->in_time_order && own->follows_ordered && !loses_order(node);
    }
    if (node->kind == NODE_ORDERED) own->follows_ordered = own->in_time_order = true;
    trace_tables(tracer, node);
}

static const Node *pack_leader(Tracer tracer, const Node *node) {
    while (tracer.notes[node->id].source != node) node = tracer.notes[node->id].source;
    return node;
}

/* Sources whose rows meet, and are then held until the watermark passes, must keep level or state would pile up. */
static void join_packs(Tracer tracer, const Node *node) {
    Notes *own = &tracer.notes[node->id];
    own->source = node->inputs.count ? pack_leader(tracer, node->inputs.items[0]) : node;
    const Flow *flow = &tracer.flows[node->id];
    if (!flow->reaches_sink || !flow->is_timed || !(own->is_waited_on || waits_for_time(node))) return;
    tracer.flows[own->source->id].pack = own->source->id + 1;
    for (size_t i = 1; i < driving_input_count(node); i++)
        tracer.notes[pack_leader(tracer, node->inputs.items[i])->id].source = own->source;
}

static const bool *mark_upstream(Tracer tracer, const Node *node) {
    bool *is_marked = DF_NEW_ARRAY(tracer.arena, bool, node->id + 1);
    is_marked[node->id] = true;
    for (size_t id = node->id + 1; id-- > 0;)
        vec_each (input, tracer.graph->nodes.items[id]->inputs) is_marked[(*input)->id] |= is_marked[id];
    return is_marked;
}

static bool inputs_share_source(Tracer tracer, const Node *node) {
    bool *is_seen = DF_NEW_ARRAY(tracer.arena, bool, node->id);
    vec_each (input, node->inputs) {
        const bool *feeds = mark_upstream(tracer, *input);
        for (size_t id = 0; id <= (*input)->id; id++) {
            if (feeds[id] && is_seen[id]) return true;
            is_seen[id] |= feeds[id];
        }
    }
    return false;
}

static bool is_join(const Node *node) { return node->kind == NODE_JOIN || node->kind == NODE_AS_OF_JOIN; }

/* Rows of one position keep their order while they travel together. After that only their values can order them. */
static void trace_ties(Tracer tracer, const Node *node) {
    if (!node->inputs.count || node->kind == NODE_AGGREGATE || is_join(node)) return;
    bool has_twins = false, by_value = false;
    vec_each (input, node->inputs) {
        has_twins |= tracer.notes[(*input)->id].has_twins;
        by_value |= tracer.flows[(*input)->id].ties_by_value;
    }
    by_value |= node->kind == NODE_LOOKUP || (node->kind == NODE_LATE && is_join(node->inputs.items[0])) ||
                (has_twins && loses_order(node)) || (node->inputs.count > 1 && inputs_share_source(tracer, node));
    has_twins |= node->kind == NODE_FLAT_MAP || node->kind == NODE_OPERATOR;
    tracer.notes[node->id].has_twins = has_twins;
    tracer.flows[node->id].ties_by_value = by_value || (has_twins && node->is_table);
}

/* A source that feeds both sides cannot wait for itself. True if any was delayed. */
static bool delay_left_side(Tracer tracer, const Node *lookup) {
    const Node *left = lookup->inputs.items[0], *right = lookup->inputs.items[1];
    const bool *feeds_left = mark_upstream(tracer, left), *feeds_right = mark_upstream(tracer, right);
    uint32_t wave = 0;
    for (size_t id = 0; id <= right->id; id++)
        if (feeds_right[id] && tracer.flows[id].wave >= wave) wave = tracer.flows[id].wave + 1;
    bool has_moved = false;
    for (size_t id = 0; id <= left->id; id++) {
        bool waits = feeds_left[id] && !(id <= right->id && feeds_right[id]);
        if (!waits || tracer.graph->nodes.items[id]->kind != NODE_SOURCE || tracer.flows[id].wave >= wave) continue;
        tracer.flows[id].wave = wave;
        has_moved = true;
    }
    return has_moved;
}

/* Delaying one lookup's left side may delay another's right side. A round for each settles any order that exists. */
static void order_waves(Tracer tracer) {
    Vec(const Node *) lookups = {0};
    vec_each (node, tracer.graph->nodes)
        if ((*node)->kind == NODE_LOOKUP && lookup_is_changing(tracer.flows, *node))
            vec_push(tracer.arena, &lookups, *node);
    bool has_moved = true;
    for (size_t round = 0; has_moved && round < lookups.count; round++) {
        has_moved = false;
        vec_each (lookup, lookups) has_moved |= delay_left_side(tracer, *lookup);
    }
}

const Flow *trace_flows(df_arena *arena, const Graph *graph) {
    Tracer tracer = {arena, graph, DF_NEW_ARRAY(arena, Flow, graph->nodes.count),
                     DF_NEW_ARRAY(arena, Notes, graph->nodes.count)};
    for (size_t i = graph->nodes.count; i-- > 0;) trace_backwards(tracer, graph->nodes.items[i]);
    vec_each (node, graph->nodes) {
        trace_forwards(tracer, *node);
        trace_ties(tracer, *node);
        join_packs(tracer, *node);
    }
    order_waves(tracer);
    vec_each (node, graph->nodes)
        if ((*node)->kind == NODE_SOURCE)
            tracer.flows[(*node)->id].pack = tracer.flows[pack_leader(tracer, *node)->id].pack;
    return tracer.flows;
}
