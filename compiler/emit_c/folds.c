#include "compiler/emit_c/folds.h"

#include "compiler/emit_c/aggregators.h"

static const char *c_state_type(Emitter *out, const Node *node) {
    return c_type(out, aggregation_state(out, node->aggregation));
}

static const char *emit_start(Emitter *out, const Node *node) {
    const char *name =
        emit_function_start(out, node, "bool", "start", "df_stage *stage, df_arena *state_arena, void *output");
    emit_context(out);
    emit_if_used(out, "self", c_text(out, "%s *self = output;", c_state_type(out, node)));
    emit_start_state(out, node->aggregation, "*self");
    emit_line(out, "return true;");
    emit_stage_function_end(out, NULL, NULL);
    return name;
}

static const char *emit_add(Emitter *out, const Stage *stage, bool removes) {
    const Node *node = stage->node;
    const Type *row = node->inputs.items[0]->row;
    const char *name =
        emit_function_start(out, node, "bool", removes ? "remove" : "add",
                            "df_stage *stage, df_arena *state_arena, void *output, df_str input, df_stamp stamp");
    emit_origin(out, node->call.span);
    emit_context(out);
    emit_if_used(out, "self", c_text(out, "%s *self = output;", c_state_type(out, node)));
    emit_unpacked(out, row, "row", "input");
    emit_tie_rule(out, node->aggregation, stage->keyed.ties_by_value);
    emit_add_to_state(out, node->aggregation, "*self", removes);
    emit_line(out, "return true;");
    emit_stage_function_end(out, row, "row");
    return name;
}

static const char *emit_result(Emitter *out, const Node *node) {
    const Aggregation *aggregation = node->aggregation;
    bool is_of_row = node->kind == NODE_RUNNING;
    const IrLocal *subject = is_of_row ? aggregation->row : aggregation->key;
    const char *variable = is_of_row ? "row" : "key";
    const char *name =
        emit_function_start(out, node, "bool", "result",
                            "df_stage *stage, const df_fold_subject *subject, const void *input, df_buffer *buffer");
    emit_origin(out, node->call.span);
    emit_context(out);
    emit_if_used(out, "self", c_text(out, "const %s *self = input;", c_state_type(out, node)));
    emit_unpacked(out, subject->type, variable, c_text(out, "subject->%s", variable));
    emit_bind(out, subject, variable);
    if (aggregation->window_start) {
        emit_bind(out, aggregation->window_start, "subject->window_start");
        emit_bind(out, aggregation->window_end, "subject->window_end");
    }
    emit_line(out, "%s output = %s;", c_type(out, node->row), emit_result_of_state(out, node, "*self"));
    emit_put(out, node->row, "buffer", "output");
    emit_line(out, "return true;");
    emit_stage_function_end(out, subject->type, variable);
    return name;
}

static bool can_remove(const Aggregation *aggregation) {
    vec_each (call, aggregation->calls)
        if (!call->remove) return false;
    return true;
}

const char *emit_fold(Emitter *out, const Stage *stage) {
    const Node *node = stage->node;
    const Type *state = aggregation_state(out, node->aggregation);
    const char *name = c_node_name(out, "fold", node);
    emit_heading(out, "A row at a time: ", node);
    emit_open(out, "static const df_fold %s =", name);
    emit_line(out, ".state = %s,", c_descriptor(out, state));
    if (type_has_collections(state)) emit_line(out, ".has_collections = true,");
    emit_line(out, ".start = %s,", emit_start(out, node));
    emit_line(out, ".add = %s,", emit_add(out, stage, false));
    if (stage->keyed.inputs.items[0].retracts && can_remove(node->aggregation))
        emit_line(out, ".remove = %s,", emit_add(out, stage, true));
    emit_line(out, ".merge = %s,", emit_merge_function(out, node));
    emit_line(out, ".result = %s,", emit_result(out, node));
    emit_close(out, ";");
    emit_end(out);
    return name;
}
