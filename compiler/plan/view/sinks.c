/* What each sink can promise: after a crash, and from one run to the next. */
#include <string.h>

#include "compiler/graph/walk.h"
#include "compiler/plan/view/view.h"

/* How much is known of the order in which a node's rows reach each key. Later is less. */
typedef enum Order { ORDER_BY_TIME, ORDER_AS_READ, ORDER_AS_READ_IF_ONE_SPLIT, ORDER_UNKNOWN } Order;

typedef enum Variation {
    VARIES_FLOAT,
    VARIES_UPDATES,
    VARIES_CLOCK,
    VARIES_WATERMARK,
    VARIES_BROADCAST,
    VARIES_LOOKUP,
    VARIES_SPLITS,
    VARIES_ORDER,
    VARIES_NEW_FILES,
    VARIES_NEW_PARTITIONS,
    VARIES_TTL_CLOCK,
    VARIES_TTL_SPLITS,
    VARIES_TTL,
    VARIATION_COUNT,
} Variation;

static const char *const variation_texts[] = {
    [VARIES_FLOAT] = "the last digits of float aggregates depend on the order of adding",
    [VARIES_UPDATES] = "a table's intermediate updates depend on batching",
    [VARIES_CLOCK] = "it depends on the clock",
    [VARIES_WATERMARK] = "the watermark that an operator sees depends on thread timing",
    [VARIES_BROADCAST] = "each row is copied once for each instance",
    [VARIES_LOOKUP] = "the right side changes while the job runs",
    [VARIES_SPLITS] = "with more than one split, rows arrive in no fixed order; `ordered()` gives them one",
    [VARIES_ORDER] = "rows arrive in no fixed order; `ordered()` gives them one",
    [VARIES_NEW_FILES] = "which rows of a new file are late depends on when it is found",
    [VARIES_NEW_PARTITIONS] = "which rows of a partition that is added later are late depends on when it is found",
    [VARIES_TTL_CLOCK] = "without event time, its `ttl` runs out by the clock",
    [VARIES_TTL_SPLITS] = "with more than one split, when its `ttl` runs out depends on thread timing",
    [VARIES_TTL] = "when its `ttl` runs out depends on thread timing",
};

/* Of all that is upstream of a node, itself included. */
typedef struct Upstream {
    const Node *unreplayable;
    const Node *causes[VARIATION_COUNT];
    Order order;
    bool was_keyed, is_endless, has_lag, follows_files, follows_topics;
    bool is_dealt_out; /* The node's own rows come to it round robin, as after a change of parallelism. */
} Upstream;

static Upstream inherit(const Upstream *all, const Node *node) {
    Upstream own = {.is_dealt_out = all[node->id].is_dealt_out};
    vec_each (each, node->inputs) {
        const Upstream *input = &all[(*each)->id];
        if (!own.unreplayable) own.unreplayable = input->unreplayable;
        for (size_t i = 0; i < VARIATION_COUNT; i++)
            if (!own.causes[i]) own.causes[i] = input->causes[i];
        if (node->kind == NODE_LOOKUP && each != node->inputs.items) continue;
        if (input->order > own.order) own.order = input->order;
        own.was_keyed |= input->was_keyed;
        own.is_endless |= input->is_endless;
        own.has_lag |= input->has_lag;
        own.follows_files |= input->follows_files;
        own.follows_topics |= input->follows_topics;
    }
    return own;
}

static bool has_one_split(const Node *source) {
    return !source->traits.carries_files && !source->traits.carries_messages;
}

static bool minds_order(const Node *node) {
    return node->kind == NODE_DEDUPE || node->kind == NODE_RUNNING || node->kind == NODE_OPERATOR ||
           builtin_is(&node->window, "counting");
}

/* Its one instance takes the rows of all keys. */
static bool gathers(const Node *node) {
    if (node->kind == NODE_OPERATOR) return !node->user_operator->is_keyed;
    return minds_order(node) && !node_is_keyed(node->inputs.items[0]);
}

static Order order_after(const Node *node, const Keyed *keyed, Upstream before) {
    if (keyed && keyed->in_time_order && minds_order(node)) return ORDER_BY_TIME;
    if (before.is_dealt_out || (gathers(node) && before.was_keyed)) return ORDER_UNKNOWN;
    switch (node->kind) {
    case NODE_SOURCE: return has_one_split(node) ? ORDER_AS_READ : ORDER_AS_READ_IF_ONE_SPLIT;
    case NODE_ORDERED: return ORDER_BY_TIME;
    case NODE_KEY_BY: return before.was_keyed ? ORDER_UNKNOWN : before.order;
    case NODE_PARTITION: return builtin_is(&node->call, "newChain") ? before.order : ORDER_UNKNOWN;
    case NODE_UNION:
    case NODE_JOIN:
    case NODE_AS_OF_JOIN: return ORDER_UNKNOWN;
    case NODE_OPERATOR: return node->inputs.count > 1 ? ORDER_UNKNOWN : before.order;
    default: return before.order;
    }
}

static bool adds_floats(const Aggregation *aggregation) {
    vec_each (call, aggregation->calls) {
        const Type *state = call->state->type;
        for (size_t i = 0; i < state->field_count; i++)
            if (state->fields[i].type->kind == TYPE_FLOAT && ir_has_kind(call->merge, IR_ADD)) return true;
    }
    return false;
}

static bool sees_watermark(const Operator *own) {
    bool sees = own->on_watermark.body || ir_reads(own->on_timer.body, own->watermark);
    vec_each (handler, own->on_row) sees |= ir_reads(handler->body, own->watermark);
    return sees;
}

static bool uses_clock(const Node *node) {
    if (node->kind == NODE_OPERATOR) return node->user_operator->on_clock.body;
    return node->kind == NODE_EVENT_TIME &&
           (!node->function.body || node_has(node, "idle") || node_has(node, "maxAhead"));
}

/* An as-of join's is measured between the times of two rows. */
static bool has_running_ttl(const Node *node) {
    if (node->kind != NODE_OPERATOR) return node->kind != NODE_AS_OF_JOIN && node_has(node, "ttl");
    vec_each (variable, node->user_operator->states)
        if (variable->ttl) return true;
    return false;
}

/* As df_ttl_now decides. Without a lag the watermark stands still until the end, so it makes nothing expire. */
static void note_ttl(bool *varies, const Keyed *keyed, bool has_lag) {
    if (!keyed->is_timed)
        varies[VARIES_TTL_CLOCK] = true;
    else if (has_lag && !keyed->in_time_order && !keyed->reader)
        varies[VARIES_TTL] = true;
    else if (has_lag && !keyed->in_time_order)
        varies[VARIES_TTL_SPLITS] = !has_one_split(keyed->reader->node);
}

static Upstream trace(const View *view, const Upstream *all, const Node *node) {
    const Keyed *keyed = view->keyed[node->id];
    Upstream own = inherit(all, node);
    own.order = order_after(node, keyed, own);
    own.was_keyed = node->kind == NODE_KEY_BY || (own.was_keyed && !gathers(node));
    bool is_endless = node->kind == NODE_SOURCE && !node->traits.bounded;
    own.is_endless |= is_endless;
    own.has_lag |= node->kind == NODE_EVENT_TIME && node_has(node, "lag");
    own.follows_files |= is_endless && node->traits.carries_files;
    own.follows_topics |= is_endless && node->traits.carries_messages;
    if (node->kind == NODE_SOURCE && !node->traits.replayable) own.unreplayable = node;

    bool varies[VARIATION_COUNT] = {
        [VARIES_FLOAT] = node->aggregation && adds_floats(node->aggregation),
        [VARIES_UPDATES] = node->kind == NODE_CHANGES ||
                           (node->kind == NODE_SINK && node->inputs.items[0]->is_table && own.is_endless),
        [VARIES_CLOCK] = uses_clock(node),
        [VARIES_WATERMARK] = node->kind == NODE_OPERATOR && sees_watermark(node->user_operator),
        [VARIES_BROADCAST] = node->kind == NODE_PARTITION && builtin_is(&node->call, "broadcast"),
        [VARIES_LOOKUP] = node->kind == NODE_LOOKUP && all[node->inputs.items[1]->id].is_endless,
        [VARIES_SPLITS] = minds_order(node) && own.order == ORDER_AS_READ_IF_ONE_SPLIT,
        [VARIES_ORDER] = minds_order(node) && own.order == ORDER_UNKNOWN,
        [VARIES_NEW_FILES] = own.follows_files && own.has_lag && node_judges_lateness(node),
        [VARIES_NEW_PARTITIONS] = own.follows_topics && own.has_lag && node_judges_lateness(node),
    };
    if (keyed && has_running_ttl(node)) note_ttl(varies, keyed, own.has_lag);
    for (size_t i = 0; i < VARIATION_COUNT; i++)
        if (varies[i] && !own.causes[i]) own.causes[i] = node;
    return own;
}

static bool asks_for_at_least_once(const View *view) {
    const IrExpr *asked = builtin_argument(&view->plan->graph->job, "guarantee");
    Folded folded = asked ? fold(view->folder, asked) : (Folded){.outcome = FOLD_UNKNOWN};
    return folded.outcome == FOLD_VALUE && folded.value->kind == IR_CONSTANT &&
           folded.value->constant.text.data[0] == 'a';
}

static ViewSink guarantee_of(const View *view, const Node *sink, const Node *unreplayable) {
    if (!builtin_argument(&view->plan->graph->job, "checkpoints"))
        return (ViewSink){sink, "none",
                          .reason =
                              sink->traits.waits_for_end || sink->function.body
                                  ? "the job has no checkpoints, so after a crash it starts over"
                                  : "the job has no checkpoints, so after a crash it starts over and may repeat rows"};
    if (unreplayable)
        return (ViewSink){sink, "at-most-once",
                          .reason = df_arena_printf(view->arena, "`%s` cannot read its rows again after a crash",
                                                    unreplayable->declaration->name)};
    if (!sink->traits.transactional)
        return (ViewSink){sink, "at-least-once",
                          .reason =
                              df_arena_printf(view->arena, "`%s` may write rows again after a crash", sink->call.name)};
    if (asks_for_at_least_once(view)) return (ViewSink){sink, "at-least-once", .reason = "the job asks for no more"};
    return (ViewSink){sink, "exactly-once",
                      .reason = "its sources can be read again, and it commits with each checkpoint"};
}

void view_sinks(View *view) {
    const Graph *graph = view->plan->graph;
    Upstream *all = DF_NEW_ARRAY(view->arena, Upstream, graph->nodes.count);
    vec_each (edge, view->plan->edges) all[(*edge)->to->node->id].is_dealt_out |= (*edge)->partitioner == DF_REBALANCE;
    vec_each (node, graph->nodes) {
        const Upstream *own = &all[(*node)->id];
        all[(*node)->id] = trace(view, all, *node);
        if ((*node)->kind != NODE_SINK) continue;
        ViewSink sink = guarantee_of(view, *node, own->unreplayable);
        for (size_t i = 0; i < VARIATION_COUNT; i++) {
            const Node *cause = own->causes[i];
            if (!cause) continue;
            vec_push(view->arena, &sink.variations,
                     df_arena_printf(view->arena, "`%s` at %s: %s", cause->call.name, view_place(view, cause),
                                     variation_texts[i]));
        }
        vec_push(view->arena, &view->sinks, sink);
    }
}
