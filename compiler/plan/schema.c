/* The runtime describes state, so this builds as much of a df_stage_plan as that reads. */
#include "compiler/plan/schema.h"

#include "compiler/plan/identity.h"
#include "compiler/plan/state_types.h"

typedef struct Sketch {
    df_arena *arena;
    Folder *folder;
    Types *types;
    bool needs_params;
} Sketch;

static const IrExpr *constant_of(Sketch *sketch, const IrExpr *argument) {
    Folded folded = fold(sketch->folder, argument);
    sketch->needs_params |= folded.outcome != FOLD_VALUE;
    if (folded.outcome != FOLD_VALUE) return NULL;
    return folded.value->kind == IR_SOME ? folded.value->operands.items[0] : folded.value;
}

/* What a param will give is taken to be above 0, which is all that a type depends on. */
static int64_t number_of(Sketch *sketch, const Builtin *call, const char *name) {
    const IrExpr *argument = builtin_argument(call, name), *value = argument ? constant_of(sketch, argument) : NULL;
    return value ? (value->kind == IR_CONSTANT ? value->constant.integer : 0) : argument != NULL;
}

/* For what may change without harm. */
static int64_t is_given(Sketch sketch, const Builtin *call, const char *name) {
    return number_of(&sketch, call, name) != 0;
}

static df_windows windows_of(Sketch *sketch, const Node *window) {
    if (!window || window->kind != NODE_WINDOW) return (df_windows){0};
    const Builtin *kind = &window->window;
    const IrExpr *zone = builtin_argument(kind, "zone");
    if (zone) zone = constant_of(sketch, zone);
    return (df_windows){.size = number_of(sketch, kind, "size"),
                        .every = number_of(sketch, kind, "every"),
                        .offset = number_of(sketch, kind, "offset"),
                        .lateness = is_given(*sketch, &window->call, "allowedLateness"),
                        .zone = zone && zone->kind == IR_CONSTANT ? zone->constant.text : (df_str){0}};
}

static const df_type *state_of(Sketch *sketch, const Aggregation *aggregation) {
    return fold_layout(sketch->folder, aggregation_state_type(sketch->arena, sketch->types, aggregation));
}

static df_handlers handlers_of(Sketch *sketch, const Operator *own) {
    int64_t *ttls = DF_NEW_ARRAY(sketch->arena, int64_t, own->states.count);
    for (size_t i = 0; i < own->states.count; i++) ttls[i] = own->states.items[i].ttl != NULL;
    const Type *variables = operator_variables_type(sketch->arena, sketch->types, own);
    return (df_handlers){.variables = fold_layout(sketch->folder, variables), .ttls = ttls};
}

static void add_arguments(Sketch *sketch, const Stage *stage, df_keyed_plan *plan) {
    const Node *node = stage->node, *window = stage->keyed.window;
    plan->within = stage->keyed.kind == KEYED_DEDUPE && is_given(*sketch, &node->call, "within");
    plan->ttl = is_given(*sketch, &node->call, "ttl");
    plan->over = builtin_argument(&node->call, "over") ? 1 : -1;
    plan->count = window ? number_of(sketch, &window->window, "n") : number_of(sketch, &node->call, "last");
    plan->gap = window ? number_of(sketch, &window->window, "gap") : 0;
    plan->windows = windows_of(sketch, window);
    if (node->user_operator) plan->handlers = handlers_of(sketch, node->user_operator);
    if (!node->aggregation) return;
    df_fold *fold = DF_NEW(sketch->arena, df_fold);
    fold->state = state_of(sketch, node->aggregation);
    plan->fold = fold;
}

static df_keyed_plan keyed_plan(Sketch *sketch, const Stage *stage) {
    const Keyed *keyed = &stage->keyed;
    df_keyed_input *inputs = DF_NEW_ARRAY(sketch->arena, df_keyed_input, keyed->inputs.count);
    for (size_t i = 0; i < keyed->inputs.count; i++) {
        const KeyedInput *input = &keyed->inputs.items[i];
        inputs[i] = (df_keyed_input){fold_layout(sketch->folder, input->row), input->retracts, input->keeps_unmatched,
                                     input->has_late_output};
    }
    df_keyed_plan plan = {
        .kind = keyed_kind_operator(keyed->kind),
        .kind_name = keyed_kind_name(keyed->kind),
        .key = keyed->key ? fold_layout(sketch->folder, keyed->key) : NULL,
        .row = fold_layout(sketch->folder, stage->row),
        .inputs = inputs,
        .input_count = (uint32_t)keyed->inputs.count,
        .stamp = stage->stamp,
        .is_changing = keyed->is_changing,
        .is_timed = keyed->is_timed,
        .in_time_order = keyed->in_time_order,
    };
    if (!stage_is_helper(stage)) add_arguments(sketch, stage, &plan);
    return plan;
}

static df_stage_plan stage_plan(Sketch *sketch, const Stage *stage) {
    if (stage->kind == STAGE_KEYED)
        return (df_stage_plan){.calls = &df_keyed_stage, .keyed = keyed_plan(sketch, stage)};
    if (stage->kind == STAGE_SORT)
        return (df_stage_plan){.calls = &df_sort_stage, .sort.row = fold_layout(sketch->folder, stage->row)};
    const Node *node = stage->node;
    df_aggregator *aggregator = DF_NEW(sketch->arena, df_aggregator);
    aggregator->key = fold_layout(sketch->folder, node->aggregation->key->type);
    aggregator->state = state_of(sketch, node->aggregation);
    return (df_stage_plan){.calls = &df_aggregate_stage,
                           .aggregate = {aggregator, .windows = windows_of(sketch, node->inputs.items[0])}};
}

df_schema stage_schema(df_arena *arena, Folder *folder, const Plan *plan, const Stage *stage) {
    if (stage->kind == STAGE_SOURCE) return (df_schema){.kind = "source"};
    if (stage->kind == STAGE_SINK && stage->node->traits.transactional)
        return (df_schema){.kind = stage->node->call.name};
    if (stage->kind == STAGE_SINK || stage->kind == STAGE_ROWS) return (df_schema){0};
    Sketch sketch = {arena, folder, plan->graph->types, false};
    df_stage_plan sketched = stage_plan(&sketch, stage);
    df_schema schema = sketched.calls->describe(&sketched, arena);
    if (sketch.needs_params) schema.settings = NULL;
    return schema;
}
