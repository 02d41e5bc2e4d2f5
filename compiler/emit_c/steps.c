/* The function of each kind of step. */
#include "compiler/emit_c/aggregate.h"
#include "compiler/emit_c/chain.h"
#include "compiler/emit_c/codecs.h"
#include "compiler/emit_c/keyed.h"
#include "compiler/emit_c/lookup.h"

static const char *transform_role(const Node *node) {
    switch (node->kind) {
    case NODE_FILTER: return "filter";
    case NODE_FLAT_MAP: return "flat_map";
    case NODE_FILTER_MAP: return "filter_map";
    default: return "map";
    }
}

/* Computes the node's function and returns the row to pass on. For `flatMap` it opens a loop, which the caller closes.
 */
static const char *emit_transformed_row(Emitter *out, const Node *node) {
    emit_context(out);
    const char *value = emit_lambda(out, node->function, "row");
    switch (node->kind) {
    case NODE_FILTER: emit_line(out, "if (!%s) return true;", value); return "row";
    case NODE_FILTER_MAP: emit_line(out, "if (!%s.present) return true;", value); return c_text(out, "%s.value", value);
    case NODE_FLAT_MAP:
        emit_line(out, "df_list rows = %s;", value);
        emit_open(out, "for (int64_t i = 0; i < rows.count; i++)");
        return c_text(out, "((const %s *)rows.items)[i]", c_type(out, node->row));
    default: return value;
    }
}

static const char *emit_transform(Program *program, const Step *step) {
    Emitter *out = program->out;
    Callees next = emit_steps(program, step->next);
    const char *name = emit_step_start(out, step, transform_role(step->node));
    const char *row = emit_transformed_row(out, step->node);
    if (step->node->kind == NODE_FLAT_MAP) {
        emit_calls(out, next, row);
        emit_close(out, "");
        emit_line(out, "return true;");
    } else {
        emit_tail_calls(out, next, row);
    }
    emit_stage_function_end(out, step->row, "row");
    return name;
}

static void emit_time_of_row(Emitter *out, const Step *step, bool keeps_row) {
    emit_context(out);
    const char *time = step->node->function.body ? emit_lambda(out, step->node->function, "row") : "output->read_at";
    emit_line(out, "if (!df_timed_rows_add(context, output, record, %s, %s))", time,
              c_place(out, step->node->call.span));
    emit_line(out, "    return df_stage_fault(stage, %s, (%s[]){row});", c_descriptor(out, step->row),
              c_type(out, step->row));
    if (keeps_row) emit_line(out, "*(%s *)df_buffer_extend(&output->rows, sizeof row) = row;", c_type(out, step->row));
}

static const char *emit_first_loop_step(Program *program, const Step *step, bool is_first) {
    Emitter *out = program->out;
    const char *next = step->next.count ? emit_first_loop_step(program, step->next.items[0], false) : NULL;
    const char *name = c_node_name(out, next ? transform_role(step->node) : "event_time", step->node);
    const char *row_type = c_type(out, step->row);
    emit_heading(out, "", step->node);
    emit_origin(out, step->node->call.span);
    emit_open(out, "%s bool %s(df_stage *stage, %s row, df_timed_rows *output, size_t record)", c_step_linkage(step),
              name, row_type);
    emit_declared(out, "row");
    if (next)
        emit_line(out, "if (!%s(stage, %s, output, record)) return false;", next,
                  emit_transformed_row(out, step->node));
    else
        emit_time_of_row(out, step, !is_first);
    if (step->node->kind == NODE_FLAT_MAP) emit_close(out, "");
    emit_line(out, "return true;");
    emit_stage_function_end(out, step->row, "row");
    return name;
}

const char *emit_first_loop_steps(Program *program, const Step *first) {
    return emit_first_loop_step(program, first, true);
}

static const char *c_change(Emitter *out, const Step *step, const char *op) {
    const char *type = c_type(out, step->change);
    if (step->shape == CHANGE_NESTED) return c_text(out, "(%s){%s, row}", type, op);
    if (step->shape == CHANGE_TEXT)
        return c_text(out, "df_str_concat(context, (df_str[]){%s, DF_STR(\" \"), row}, 3)", op);
    const char *fields = op;
    for (size_t i = 0; i < step->row->field_count; i++)
        fields = c_text(out, "%s, row.%s", fields, c_field(out, step->row, i));
    return c_text(out, "(%s){%s}", type, fields);
}

static const char *emit_changes(Program *program, const Step *step) {
    Emitter *out = program->out;
    Callees next = emit_steps(program, step->next);
    const char *name = emit_step_start(out, step, "changes"), *op = c_local(out, "op");
    emit_include(out, "dflow/strings.h");
    emit_context(out);
    emit_line(out, "df_str %s = %sDF_STR(\"insert\");", op,
              step->retracts ? "stamp.deletes ? DF_STR(\"delete\") : " : "");
    emit_line(out, "%s output = %s;", c_type(out, step->change), c_change(out, step, op));
    if (next.stamp) emit_line(out, "stamp = df_stamp_of_change(stamp);");
    emit_tail_calls(out, next, "output");
    emit_stage_function_end(out, step->row, "row");
    return name;
}

/* Both open a block for a late row, and return the watermark from which it was. */
static const char *emit_window_test(Emitter *out, const Node *node) {
    const char *windows = c_local(out, "windows");
    emit_line(out, "const df_windows %s = %s;", windows, emit_windows(out, node));
    emit_line(out, "df_range range = df_windows_holding(context, %s, stamp.time);", windows);
    if (builtin_argument(&node->window, "every"))
        emit_line(out, "if (range.first > range.last) return true; /* It falls between two windows. */");
    emit_open(out, "if (!df_keep_open_windows(%s, &range, stamp.watermark))", windows);
    return c_text(out, "df_window_closes_at(%s, range.last)", windows);
}

static const char *emit_row_test(Emitter *out, const Node *node) {
    if (builtin_argument(&node->window, "n")) {
        emit_open(out, "if (false)");
        return "0";
    }
    const char *late_from =
        c_text(out, "df_row_late_from(stamp, %s)", emit_argument(out, &node->call, "allowedLateness", "0"));
    emit_open(out, "if (DF_UNLIKELY(stamp.watermark >= %s))", late_from);
    return late_from;
}

static const char *emit_judge(Program *program, const Step *step) {
    Emitter *out = program->out;
    const Node *node = step->node;
    Callees next = emit_steps(program, step->next), late = emit_steps(program, step->late);
    const char *name = emit_step_start(out, step, node->kind == NODE_WINDOW ? "window" : "judge");
    emit_context(out);
    const char *late_from =
        builtin_argument(&node->window, "size") ? emit_window_test(out, node) : emit_row_test(out, node);
    if (step->slot != DF_NO_SLOT) emit_line(out, "df_count_late(&stage->late[%d], stamp, %s);", step->slot, late_from);
    emit_tail_calls(out, late, "row");
    emit_close(out, "");
    emit_tail_calls(out, next, "row");
    emit_stage_function_end(out, step->row, "row");
    return name;
}

void emit_row_count(Emitter *out, const Edge *edge) { emit_line(out, "stage->outputs[%u].row_count++;", edge->output); }

static const char *emit_send(Program *program, const Step *step) {
    Emitter *out = program->out;
    const Edge *edge = step->edge;
    const char *name = emit_step_start(out, step, "send");
    if (edge->partitioner == DF_HASH) {
        emit_context(out);
        const char *hash = edge->key.body ? c_hash(out, edge->key.body->type, emit_lambda(out, edge->key, "row"))
                                          : c_hash_of_row(out, step->row);
        emit_line(out, "df_buffer *batch = df_output_lane(&stage->outputs[%u], %s);", edge->output, hash);
    } else {
        emit_line(out, "df_buffer *batch = stage->outputs[%u].lanes;", edge->output);
    }
    emit_row_count(out, edge);
    if (step->stamp) emit_line(out, "df_put_stamp(batch, stamp, %s);", c_stamp_parts(out, step->stamp));
    emit_put(out, step->row, "batch", "row");
    emit_line(out, "return true;");
    emit_stage_function_end(out, step->row, "row");
    return name;
}

static void emit_partitioned(Emitter *out, const Step *step, const char *encode) {
    IrLambda partition = step->node->partition_by;
    const char *start = c_local(out, "start");
    emit_include(out, "dflow/partition.h");
    emit_context(out);
    emit_line(out, "%s key = %s;", c_type(out, partition.body->type), emit_lambda(out, partition, "row"));
    emit_line(out, "size_t %s = batch->size;", start);
    emit_line(out, "if (!df_begin_partitioned_row(context, batch, %s, &key, %s))",
              c_descriptor(out, partition.body->type), c_place(out, step->node->call.span));
    emit_line(out, "    return df_stage_fault(stage, %s, (%s[]){row});", c_descriptor(out, step->row),
              c_type(out, step->row));
    emit_line(out, "if (!%s) return false;", encode);
    emit_line(out, "df_end_partitioned_row(batch, %s);", start);
    emit_line(out, "return true;");
}

static const char *emit_encode(Program *program, const Step *step) {
    Emitter *out = program->out;
    const char *encoder = emit_encoder(out, step->node, step->row), *format = c_format(program, step->edge->to);
    const char *name = emit_step_start(out, step, "write");
    emit_line(out, "df_buffer *batch = stage->outputs[%u].lanes;", step->edge->output);
    emit_row_count(out, step->edge);
    const char *call = c_text(out, "%s(%s.codec, batch, &row, &stage->status)", encoder, format);
    if (step->node->partition_by.body)
        emit_partitioned(out, step, call);
    else
        emit_line(out, "return %s;", call);
    emit_stage_function_end(out, step->row, "row");
    return name;
}

static void emit_change_value(Program *program, const Step *step, const char *encoder) {
    Emitter *out = program->out;
    if (!step->node->format.name) return emit_put(out, step->row, "batch", "row");
    const char *arguments = c_text(out, "%s.codec, batch, &row, &stage->status", c_format(program, step->edge->to));
    if (encoder)
        emit_line(out, "if (!%s(%s) || !df_drop_row_end(batch)) return false;", encoder, arguments);
    else
        emit_line(out, "if (!%s.encode_message(%s)) return false;", step->node->format.symbol, arguments);
}

static const char *emit_send_change(Program *program, const Step *step) {
    Emitter *out = program->out;
    IrLambda key = step->node->sink_key;
    const char *encoder = format_writes_lines(&step->node->format) ? emit_encoder(out, step->node, step->row) : NULL;
    const char *name = emit_step_start(out, step, "write");
    const char *key_start = c_local(out, "key_start"), *value_start = c_local(out, "value_start");
    emit_include(out, "dflow/changes.h");
    emit_context(out);
    if (key.body) emit_line(out, "%s key = %s;", c_type(out, key.body->type), emit_lambda(out, key, "row"));
    emit_line(out, "df_buffer *batch = stage->outputs[%u].lanes;", step->edge->output);
    emit_row_count(out, step->edge);
    emit_line(out, "size_t %s = df_begin_change(batch);", key_start);
    if (key.body) emit_put(out, key.body->type, "batch", "key");
    emit_line(out, "size_t %s = batch->size;", value_start);
    if (step->retracts)
        emit_line(out, "if (stamp.deletes) return df_end_change(batch, %s, %s, true);", key_start, value_start);
    emit_change_value(program, step, encoder);
    emit_line(out, "return df_end_change(batch, %s, %s, false);", key_start, value_start);
    emit_stage_function_end(out, step->row, "row");
    return name;
}

static const char *emit_discard(Program *program, const Step *step) {
    const char *name = emit_step_start(program->out, step, "discard");
    emit_line(program->out, "return true;");
    emit_stage_function_end(program->out, step->row, "row");
    return name;
}

Callees emit_steps(Program *program, Steps steps) {
    static const char *(*const emitters[])(Program *, const Step *) = {
        [STEP_TRANSFORM] = emit_transform,   [STEP_CHANGES] = emit_changes,         [STEP_JUDGE] = emit_judge,
        [STEP_SEND_KEYED] = emit_keyed_send, [STEP_LOOKUP] = emit_lookup,           [STEP_SEND] = emit_send,
        [STEP_COMBINE] = emit_combine,       [STEP_ENCODE] = emit_encode,           [STEP_FILL] = emit_lookup_fill,
        [STEP_DISCARD] = emit_discard,       [STEP_SEND_CHANGE] = emit_send_change,
    };
    Callees callees = {steps, DF_NEW_ARRAY(emitter_arena(program->out), const char *, steps.count), 0};
    for (size_t i = 0; i < steps.count; i++) {
        callees.names[i] = emitters[steps.items[i]->kind](program, steps.items[i]);
        callees.stamp |= steps.items[i]->stamp;
    }
    return callees;
}
