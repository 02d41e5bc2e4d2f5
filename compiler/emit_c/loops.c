#include "compiler/emit_c/loops.h"

#include "compiler/plan/keys.h"

static const char *end_loop(Emitter *out, const char *name) {
    emit_close(out, "");
    emit_line(out, "return true;");
    emit_close(out, "");
    emit_end(out);
    return name;
}

static bool has_tombstone_rows(Emitter *out, const Node *source) {
    return mark_tombstone_key(source, DF_NEW_ARRAY(emitter_arena(out), bool, source->row->field_count));
}

/* Operators before `eventTime` drop them. */
static void emit_first_loop_tombstone(Emitter *out, const Branch *branch) {
    emit_open(out, "if (df_is_tombstone(df_deletes_of(chunk), i))");
    if (!branch->first_loop->next.count) emit_line(out, "df_timed_rows_add_tombstone(output, i);");
    emit_line(out, "continue;");
    emit_close(out, "");
}

static void emit_tombstone(Emitter *out, const Branch *branch, Callees next) {
    emit_open(out, "if (df_is_tombstone(input->deletes, %s))",
              branch->kind == DF_BRANCH_TIMED ? "input->times[i].record" : "i");
    for (size_t i = 0; i < next.steps.count; i++) {
        if (!takes_tombstones(next.steps.items[i]->node)) continue;
        emit_line(out, "stamp.deletes = true;");
        emit_line(out, "if (!%s(stage, rows[i], stamp)) return false;", next.names[i]);
    }
    emit_line(out, "continue;");
    emit_close(out, "");
}

const char *emit_first_loop(Program *program, const Stage *source, const Branch *branch) {
    Emitter *out = program->out;
    const char *first = emit_first_loop_steps(program, branch->first_loop),
               *name = c_node_name(out, "find_times", branch->node);
    emit_begin(out);
    emit_comment(out, "The first loop over a chunk of `%s`: it only finds each row's time.",
                 source->node->declaration->name);
    emit_open(out, "static bool %s(df_stage *stage, const df_chunk *chunk, df_timed_rows *output)", name);
    emit_line(out, "const %s *rows = (const void *)chunk->rows.data;", c_type(out, source->row));
    emit_open(out, "for (size_t i = 0; i < chunk->row_count; i++)");
    if (has_tombstone_rows(out, source->node)) emit_first_loop_tombstone(out, branch);
    emit_line(out, "if (!%s(stage, rows[i], output, i)) return false;", first);
    return end_loop(out, name);
}

static const char *c_stamp_of_row(Emitter *out, const Branch *branch) {
    const char *stamp = "df_slice_stamp(input, i)";
    if (branch->kind == DF_BRANCH_TIMED)
        stamp = c_text(out, "df_slice_timed_stamp(input, i, %s)",
                       builtin_argument(&branch->node->call, "maxAhead") ? "true" : "false");
    return branch->node->is_table ? c_text(out, "df_slice_change(input, %s)", stamp) : stamp;
}

static const char *start_branch_loop(Emitter *out, const Branch *branch) {
    const char *name = c_node_name(out, branch->kind == DF_BRANCH_REJECTED ? "run_rejected" : "run", branch->node);
    emit_heading(out, "The loop over the rows of ", branch->node);
    emit_open(out, "static bool %s(df_stage *stage, df_slice *restrict input)", name);
    emit_line(out, "const %s *rows = input->rows;", c_type(out, branch->node->row));
    return name;
}

static const char *emit_test(Emitter *out, const Step *filter) {
    const char *name = c_node_name(out, "keeps", filter->node), *row = c_type(out, filter->row);
    emit_heading(out, "", filter->node);
    emit_origin(out, filter->node->call.span);
    emit_open(out, "DF_INLINE bool %s(df_stage *stage, %s row)", name, row);
    emit_declared(out, "stage");
    emit_declared(out, "row");
    emit_context(out);
    emit_line(out, "return %s;", c_bare(out, emit_lambda(out, filter->node->function, "row")));
    emit_stage_function_end(out, filter->row, "row");
    return name;
}

static const char *emit_selecting_loop(Program *program, const Branch *branch) {
    Emitter *out = program->out;
    Callees next = emit_steps(program, branch->next.items[0]->next);
    const char *test = emit_test(out, branch->next.items[0]), *name = start_branch_loop(out, branch);
    emit_line(out, "df_selection output;");
    emit_open(out, "for (size_t i = input->from; i < input->to;)");
    emit_line(out, "size_t count = 0;");
    emit_open(out, "for (size_t end = df_selection_end(input, i); i < end; i++)");
    emit_line(out, "output.indexes[count] = i;");
    if (next.stamp) emit_line(out, "output.stamps[count] = %s;", c_stamp_of_row(out, branch));
    emit_line(out, "count += %s(stage, rows[i]);", test);
    emit_close(out, "");
    emit_open(out, "for (size_t kept = 0; kept < count; kept++)");
    if (next.stamp) emit_line(out, "df_stamp stamp = output.stamps[kept];");
    emit_calls(out, next, "rows[output.indexes[kept]]");
    emit_close(out, "");
    return end_loop(out, name);
}

const char *emit_branch_loop(Program *program, const Stage *source, const Branch *branch) {
    Emitter *out = program->out;
    bool has_tombstones = branch->kind != DF_BRANCH_REJECTED && has_tombstone_rows(out, source->node);
    if (branch->selects && !has_tombstones) return emit_selecting_loop(program, branch);
    Callees next = emit_steps(program, branch->next);
    const char *name = start_branch_loop(out, branch);
    emit_open(out, "for (size_t i = input->from; i < input->to; i++)");
    if (next.stamp) emit_line(out, "df_stamp stamp = %s;", c_stamp_of_row(out, branch));
    if (has_tombstones) emit_tombstone(out, branch, next);
    emit_calls(out, next, "rows[i]");
    return end_loop(out, name);
}

static void emit_read_row(Emitter *out, const Stage *stage, bool uses_stamp) {
    if (stage->stamp)
        emit_line(out, "%sdf_get_stamp(cursor, %s);", uses_stamp ? "df_stamp stamp = " : "",
                  c_stamp_parts(out, stage->stamp));
    emit_line(out, "%s row;", c_type(out, stage->row));
    emit_get(out, stage->row, "cursor", "row");
}

const char *emit_batch_loop(Program *program, const Stage *stage) {
    Emitter *out = program->out;
    Callees next = emit_steps(program, stage->next);
    const char *name = c_node_name(out, "run_batch", stage->node);
    emit_heading(out, "The loop over a batch for ", stage->node);
    emit_open(out, "static bool %s(df_stage *stage, df_cursor *restrict cursor, size_t count)", name);
    emit_context(out);
    emit_open(out, "for (size_t i = 0; i < count && df_cursor_more(cursor); i++)");
    emit_read_row(out, stage, next.stamp);
    if (stage->inputs.count > 1 && next.stamp & DF_STAMP_WATERMARK)
        emit_line(out, "df_stamp_catch_up(&stamp, stage->watermark);");
    emit_calls(out, next, "row");
    return end_loop(out, name);
}

static void emit_sort_item(Emitter *out, const Stage *stage, SortNames names) {
    IrLambda key = stage->node->function;
    emit_heading(out, "A row, and its place in the order of ", stage->node);
    emit_open(out, "typedef struct");
    emit_line(out, "%s key;", c_type(out, key.body->type));
    emit_line(out, "df_place position;");
    emit_line(out, "%s row;", c_type(out, stage->row));
    emit_close(out, c_text(out, " %s;", names.item));
    emit_end(out);

    emit_begin(out);
    emit_open(out, "static bool %s(df_stage *stage, df_cursor *cursor, void *output)", names.read);
    emit_declared(out, "stage");
    emit_context(out);
    emit_read_row(out, stage, true);
    emit_line(out, "*(%s *)output = (%s){%s, stamp.position, row};", names.item, names.item,
              emit_lambda(out, key, "row"));
    emit_line(out, "return true;");
    emit_stage_function_end(out, stage->row, "row");
}

/* Ties keep the order read. Rows that share a position came from one row, or were made by an operator: they keep their
 * order of arrival unless threads would decide that, and then go by their values. */
static void emit_sort_comparison(Emitter *out, const Stage *stage, SortNames names) {
    emit_begin(out);
    emit_open(out, "static int %s(const void *input, const void *entry)", names.compare);
    const char *order = c_local(out, "order");
    emit_line(out, "const %s *self = input, *other = entry;", names.item);
    emit_line(out, "int %s = %s;", order, c_compare(out, stage->node->function.body->type, "self->key", "other->key"));
    emit_line(out, "if (!%s) %s = (self->position > other->position) - (self->position < other->position);", order,
              order);
    if (!stage->inputs.items[0]->in_order)
        emit_line(out, "if (!%s) %s = %s;", order, order, c_compare(out, stage->row, "self->row", "other->row"));
    emit_line(out, "return %s;", order);
    emit_close(out, "");
    emit_end(out);
}

SortNames emit_sort(Program *program, const Stage *stage) {
    Emitter *out = program->out;
    const Node *sink = stage->node;
    SortNames names = {c_node_name(out, "item", sink), c_node_name(out, "read_item", sink),
                       c_node_name(out, "compare_items", sink), c_node_name(out, "run_sorted", sink)};
    emit_sort_item(out, stage, names);
    emit_sort_comparison(out, stage, names);
    Callees next = emit_steps(program, stage->next);
    emit_begin(out);
    emit_open(out, "static bool %s(df_stage *stage, const void *const *rows, size_t count)", names.run);
    emit_open(out, "for (size_t i = 0; i < count; i++)");
    emit_calls(out, next, c_text(out, "((const %s *)rows[i])->row", names.item));
    end_loop(out, names.run);
    return names;
}
