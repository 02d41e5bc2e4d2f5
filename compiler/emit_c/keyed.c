#include "compiler/emit_c/keyed.h"

#include "compiler/emit_c/folds.h"
#include "compiler/emit_c/handlers.h"
#include "compiler/plan/identity.h"

/* The way in. */

/* Adds a test for each part of the key that may be null. */
static void add_null_tests(Emitter *out, Texts *tests, const Type *type, const char *value) {
    if (type->kind == TYPE_OPTIONAL) {
        vec_push(emitter_arena(out), tests, c_text(out, "%s.present", value));
        add_null_tests(out, tests, type->item, c_text(out, "%s.value", value));
    }
    for (size_t i = 0; i < type->field_count; i++)
        add_null_tests(out, tests, type->fields[i].type, c_text(out, "%s.%s", value, c_field(out, type, i)));
}

const char *c_has_no_null(Emitter *out, const Type *type, const char *value) {
    Texts tests = {0};
    add_null_tests(out, &tests, type, value);
    return tests.count ? c_join(out, tests, " && ") : NULL;
}

/* Declares `hash`, and returns the key. `*is_there` is then NULL, or the test that it is one. */
static const char *emit_key_and_hash(Emitter *out, const Step *step, const char **is_there) {
    const Keyed *keyed = &step->edge->to->keyed;
    IrLambda lambda = keyed->inputs.items[step->input].key;
    emit_context(out);
    emit_line(out, "%s key = %s;", c_type(out, lambda.body->type), emit_lambda(out, lambda, "row"));
    const char *key = lambda.body->type == keyed->key ? "key" : "key.value", *hash = c_hash(out, keyed->key, key);
    const char *test = keyed->matches_keys ? c_has_no_null(out, lambda.body->type, "key") : NULL;
    if (test) {
        emit_line(out, "bool %s = %s;", *is_there = c_local(out, "has_key"), test);
        hash = c_text(out, "%s ? %s : df_null_key_hash(%u)", *is_there, hash, step->input);
    }
    emit_line(out, "uint64_t hash = %s;", hash);
    return key;
}

const char *emit_keyed_send(Program *program, const Step *step) {
    Emitter *out = program->out;
    const Keyed *keyed = &step->edge->to->keyed;
    bool is_own_key = keyed->kind == KEYED_FINAL_ROWS;
    const char *name = emit_step_start(out, step, "send"), *key = NULL, *is_there = NULL;
    if (is_own_key || !keyed->key)
        emit_line(out, "uint64_t hash = %s;", is_own_key ? c_hash_of_row(out, step->row) : "0");
    else
        key = emit_key_and_hash(out, step, &is_there);
    const char *key_start = c_local(out, "key_start"), *row_start = c_local(out, "row_start");
    emit_line(out, "df_buffer *batch = df_output_lane(&stage->outputs[%u], hash);", step->edge->output);
    emit_row_count(out, step->edge);
    emit_line(out, "size_t %s = df_begin_keyed_row(batch);", key_start);
    if (is_there) emit_open(out, "if (%s)", is_there);
    if (key) emit_put(out, keyed->key, "batch", key);
    if (is_there) emit_close(out, "");
    if (is_own_key) emit_line(out, "df_any_put(batch, %s, &row);", c_descriptor(out, step->row));
    emit_line(out, "size_t %s = batch->size;", row_start);
    if (!is_own_key) emit_put(out, step->row, "batch", "row");
    emit_line(out, "df_end_keyed_row(batch, %s, %s, hash, %u);", key_start, row_start, step->input);
    if (step->stamp) emit_line(out, "df_put_stamp(batch, stamp, %s);", c_stamp_parts(out, step->stamp));
    emit_line(out, "return true;");
    emit_stage_function_end(out, step->row, "row");
    return name;
}

/* The way out. */

static const char *emit_unpacking(Program *program, const Stage *stage, const char *role, Steps steps) {
    Emitter *out = program->out;
    Callees next = emit_steps(program, steps);
    const char *name =
        emit_function_start(out, stage->node, "bool", role, "df_stage *stage, df_str input, df_stamp stamp");
    emit_context(out);
    if (steps.count) emit_unpacked(out, steps.items[0]->row, "row", "input");
    emit_tail_calls(out, next, "row");
    return emit_function_end(out, name);
}

/* The plan. */

static void add_field(Emitter *out, Texts *fields, const char *name, const char *value) {
    if (value) vec_push(emitter_arena(out), fields, c_text(out, ".%s = %s", name, value));
}

static void add_flag(Emitter *out, Texts *fields, const char *name, bool is_set) {
    add_field(out, fields, name, is_set ? "true" : NULL);
}

static void add_argument(Emitter *out, Texts *fields, const char *field, const Builtin *call, const char *name) {
    if (builtin_argument(call, name)) add_field(out, fields, field, emit_argument(out, call, name, "0"));
}

static const char *c_inputs(Emitter *out, const Keyed *keyed) {
    Texts inputs = {0};
    vec_each (input, keyed->inputs) {
        Texts fields = {0};
        add_field(out, &fields, "row", c_descriptor(out, input->row));
        add_flag(out, &fields, "retracts", input->retracts);
        add_flag(out, &fields, "keeps_unmatched", input->keeps_unmatched);
        add_flag(out, &fields, "has_late_output", input->has_late_output);
        vec_push(emitter_arena(out), &inputs, c_text(out, "{%s}", c_join(out, fields, ", ")));
    }
    return c_text(out, "(df_keyed_input[]){%s}", c_join(out, inputs, ", "));
}

static void add_arguments(Emitter *out, const Stage *stage, Texts *fields) {
    const Builtin *call = &stage->node->call;
    const Node *window = stage->keyed.window;
    add_argument(out, fields, "ttl", call, "ttl");
    add_argument(out, fields, "before", call, "before");
    add_argument(out, fields, "after", call, "after");
    add_argument(out, fields, "count", call, "last");
    if (stage->keyed.kind == KEYED_DEDUPE) add_argument(out, fields, "within", call, "within");
    if (stage->keyed.kind == KEYED_RUNNING) add_field(out, fields, "over", emit_argument(out, call, "over", "-1"));
    if (!window) return;
    add_argument(out, fields, "gap", &window->window, "gap");
    add_argument(out, fields, "count", &window->window, "n");
    add_field(out, fields, "windows", emit_windows(out, window));
}

void add_keyed_fields(Program *program, const Stage *stage, Texts *fields) {
    Emitter *out = program->out;
    const Keyed *keyed = &stage->keyed;
    add_field(out, fields, "kind", c_text(out, "&df_%s", keyed_kind_name(keyed->kind)));
    add_field(out, fields, "kind_name", c_text(out, "\"%s\"", keyed_kind_name(keyed->kind)));
    add_field(out, fields, "key", keyed->key ? c_descriptor(out, keyed->key) : NULL);
    add_field(out, fields, "row", c_descriptor(out, stage->row));
    add_field(out, fields, "inputs", c_inputs(out, keyed));
    add_field(out, fields, "input_count", c_text(out, "%zu", keyed->inputs.count));
    add_field(out, fields, "stamp", c_stamp_parts(out, stage->stamp));
    add_field(out, fields, "late_slot",
              keyed->late_slot == DF_NO_SLOT ? "DF_NO_SLOT" : c_text(out, "%d", keyed->late_slot));
    add_field(out, fields, "reader_stage", keyed->reader ? c_text(out, "%u", keyed->reader->id) : "DF_NO_STAGE");
    add_flag(out, fields, "is_changing", keyed->is_changing);
    add_flag(out, fields, "is_timed", keyed->is_timed);
    add_flag(out, fields, "in_time_order", keyed->in_time_order);
    add_flag(out, fields, "ties_by_value", keyed->ties_by_value);
    if (!stage_is_helper(stage)) add_arguments(out, stage, fields);
    if (stage->node->aggregation) add_field(out, fields, "fold", c_text(out, "&%s", emit_fold(out, stage)));
    if (keyed->late.count)
        add_field(out, fields, "emit_late", emit_unpacking(program, stage, "emit_late", keyed->late));
    if (keyed->kind == KEYED_USER_OPERATOR)
        add_field(out, fields, "handlers", emit_handlers(program, stage));
    else
        add_field(out, fields, "emit", emit_unpacking(program, stage, "emit", stage->next));
}
