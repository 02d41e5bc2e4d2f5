#include "compiler/emit_c/aggregate.h"

#include "compiler/emit_c/aggregators.h"

static const char *emit_add_to_group(Program *program, const Step *step, const AggregateNames *names) {
    Emitter *out = program->out;
    const Aggregation *aggregation = step->node->aggregation;
    const char *name = c_node_name(out, "add", step->node), *key = c_type(out, aggregation->key->type),
               *row = c_type(out, step->row);
    emit_heading(out, "Adds a row to its group's partial ", step->node);
    const char *combiner = c_local(out, "combiner");
    emit_origin(out, step->node->call.span);
    emit_open(out, "DF_INLINE bool %s(df_stage *stage, df_combiner *%s, df_group_address input, %s key, %s row%s)",
              name, combiner, key, row, step->stamp ? ", df_stamp stamp" : "");
    emit_declared(out, "stage");
    emit_declared(out, "row");
    emit_context(out);
    emit_if_used(out, "state_arena", c_text(out, "df_arena *state_arena = &%s->arena;", combiner));
    emit_line(out, "%s *entry = df_combiner_find(%s, input, sizeof *entry, %s, &key);", names->group.type, combiner,
              names->group.has_key);
    emit_open(out, "if (DF_UNLIKELY(!entry))");
    emit_line(out, "entry = df_combiner_add(%s, input.pane, input.hash);", combiner);
    emit_line(out, "entry->key = %s;", c_keep(out, aggregation->key->type, "state_arena", "key"));
    emit_start_state(out, aggregation, "entry->state");
    emit_close(out, "");
    emit_tie_rule(out, aggregation, program->plan->flows[step->node->inputs.items[0]->id].ties_by_value);
    emit_add_to_state(out, aggregation, "entry->state", false);
    emit_line(out, "return true;");
    emit_stage_function_end(out, step->row, "row");
    return name;
}

static void emit_queue(Emitter *out, const Step *step, const char *add, AggregateNames *names) {
    names->queued_row = c_node_name(out, "queued", step->node);
    names->add_queued = c_node_name(out, "add_queued", step->node);
    emit_begin(out);
    emit_comment(out, "When there are many groups, a row waits here while its own is fetched from memory.");
    emit_open(out, "typedef struct");
    emit_line(out, "df_group_address address;");
    emit_line(out, "%s key;", c_type(out, step->node->aggregation->key->type));
    emit_line(out, "%s row;", c_type(out, step->row));
    if (step->stamp) emit_line(out, "df_stamp stamp;");
    emit_close(out, c_text(out, " %s;", names->queued_row));
    emit_end(out);

    emit_begin(out);
    emit_open(out, "static bool %s(df_stage *stage, df_combiner *output)", names->add_queued);
    emit_line(out, "const %s *self = output->queue;", names->queued_row);
    emit_open(out, "for (size_t count = df_combiner_take_queue(output); count; count--, self++)");
    emit_line(out, "if (!%s(stage, output, self->address, self->key, self->row%s)) return false;", add,
              step->stamp ? ", self->stamp" : "");
    emit_close(out, "");
    emit_line(out, "return true;");
    emit_close(out, "");
    emit_end(out);
}

const char *emit_combine(Program *program, const Step *step) {
    Emitter *out = program->out;
    const Aggregation *aggregation = step->node->aggregation;
    AggregateNames *names = aggregate_names(program, step->edge->to);
    IrLambda key = step->edge->key;
    const char *add = emit_add_to_group(program, step, names), *stamp = step->stamp ? ", stamp" : "";
    /* An operator upstream may go on to change, in place, a list that it has emitted. */
    bool may_queue = key.body && !type_has_collections(step->row);
    if (may_queue) emit_queue(out, step, add, names);

    const char *name = emit_step_start(out, step, "combine"), *combiner = c_local(out, "combiner");
    emit_context(out);
    emit_line(out, "df_combiner *%s = stage->outputs[%u].combiner;", combiner, step->edge->output);
    emit_line(out, "%s key = %s;", c_type(out, aggregation->key->type), key.body ? emit_lambda(out, key, "row") : "{}");
    emit_line(out, "uint64_t hash = %s;", c_hash(out, aggregation->key->type, "key"));
    emit_line(out, "df_pane *pane = df_panes_at(&%s->panes, %s);", combiner,
              aggregation->window_start ? "range" : "DF_NO_WINDOW");
    if (may_queue) {
        emit_open(out, "if (DF_UNLIKELY(%s->queues_rows))", combiner);
        emit_line(out, "%s *entry = df_combiner_enqueue(%s, sizeof *entry, pane, hash);", names->queued_row, combiner);
        emit_line(out, "*entry = (%s){{pane, hash, 0}, key, row%s};", names->queued_row, stamp);
        emit_line(out, "return %s->queued_count < DF_QUEUED_ROWS || %s(stage, %s);", combiner, names->add_queued,
                  combiner);
        emit_close(out, "");
    }
    emit_line(out, "return %s(stage, %s, (df_group_address){pane, hash, 0}, key, row%s);", add, combiner, stamp);
    emit_stage_function_end(out, step->row, "row");
    return name;
}

static const char *emit_group_row(Program *program, const Stage *stage) {
    Emitter *out = program->out;
    const Aggregation *aggregation = stage->node->aggregation;
    const char *state_type = c_type(out, aggregation_state(out, aggregation));
    Callees next = emit_steps(program, stage->next);
    const char *name = c_node_name(out, "result", stage->node), *key_type = c_type(out, aggregation->key->type);

    emit_heading(out, "The row of one group of ", stage->node);
    emit_origin(out, stage->node->call.span);
    emit_open(out, "DF_INLINE bool %s(df_stage *stage, %s key, const %s *self%s)", name, key_type, state_type,
              aggregation->window_start ? ", const df_closed_groups *batch" : "");
    emit_declared(out, "key");
    emit_declared(out, "self");
    emit_context(out);
    emit_bind(out, aggregation->key, "key");
    if (aggregation->window_start) {
        emit_bind(out, aggregation->window_start, "batch->window_start");
        emit_bind(out, aggregation->window_end, "batch->window_end");
    }
    emit_line(out, "%s row = %s;", c_type(out, stage->row), emit_result_of_state(out, stage->node, "*self"));
    if (next.stamp)
        emit_line(out, "df_stamp stamp = df_stamp_at(%s);", aggregation->window_end ? "batch->window_end - 1" : "0");
    emit_tail_calls(out, next, "row");
    emit_stage_function_end(out, aggregation->key->type, "key");
    return name;
}

const char *emit_closed_groups_loop(Program *program, const Stage *stage) {
    Emitter *out = program->out;
    const char *result = emit_group_row(program, stage), *name = c_node_name(out, "run_groups", stage->node);
    emit_begin(out);
    emit_open(out, "static bool %s(df_stage *stage, const df_closed_groups *batch)", name);
    emit_open(out, "for (size_t i = 0; i < batch->count; i++)");
    emit_line(out, "const %s *entry = batch->items[i].group;", aggregate_names(program, stage)->group.type);
    emit_line(out, "if (!%s(stage, entry->key, batch->items[i].state%s)) return false;", result,
              stage->node->aggregation->window_start ? ", batch" : "");
    emit_close(out, "");
    emit_line(out, "return true;");
    emit_close(out, "");
    emit_end(out);
    return name;
}
