#include "compiler/testing/steps.h"

#include <string.h>

#include "compiler/emit_c/expr.h"
#include "compiler/emit_c/types.h"
#include "compiler/testing/bench.h"

typedef struct TestWriter {
    Emitter *out;
    const Graph *pipeline;
    const Test *test;
    bool is_running; /* The pipeline has input that is yet to end. */
} TestWriter;

static const char *step_refusal(Folder *folder, const TestStep *step) {
    if (step->kind == TEST_GIVEN_PARAM && fold(folder, step->value).outcome == FOLD_UNKNOWN)
        return "a param is given before anything runs, so its value cannot use a param or an `extern fn`";
    return step->kind == TEST_GIVEN_PARAM ? fold(folder, step->value).fault : NULL;
}

const char *test_refusal(df_arena *arena, Folder *folder, const Test *test) {
    bool has_ended = false;
    vec_each (step, test->steps) {
        const char *refusal = step_refusal(folder, step);
        bool needs_input = step->kind == TEST_GIVEN_ROWS || step->kind == TEST_GIVEN_RAW ||
                           step->kind == TEST_ADVANCE || step->kind == TEST_RESTART;
        if (needs_input && has_ended)
            refusal = "input has already ended: at `finish`, or without an `advance` at the first `expect`";
        has_ended |= step->kind == TEST_FINISH || (step->kind == TEST_EXPECT && !test_moves_time(test));
        if (refusal)
            return df_arena_printf(arena, "%s:%u: %s\n", step->span.file->path, span_line(step->span), refusal);
    }
    return NULL;
}

static const char *c_quoted(Emitter *out, const char *text) { return c_string(out, text, strlen(text)); }

static const char *begin_function(Emitter *out, const char *role, const char *name, const char *parameters) {
    name = c_name(out, role, name);
    emit_begin(out);
    emit_open(out, "DF_COLD static bool %s(%s)", name, parameters);
    return name;
}

static const char *begin_test_function(Emitter *out, const char *role, const Test *test) {
    return begin_function(out, role, test->title, "DF_UNUSED df_test *df_self, DF_UNUSED df_context *context");
}

static void end_function(Emitter *out) {
    emit_line(out, "return true;");
    if (emit_fault_label(out)) emit_line(out, "return false;");
    emit_close(out, "");
    emit_end(out);
}

static const char *emit_projection(Emitter *out, const TestStep *step) {
    const char *name = begin_function(out, "written", step->name,
                                      "DF_UNUSED df_context *context, DF_UNUSED const void *row, void *df_written");
    emit_bind(out, step->written.parameter, c_text(out, "(*(const %s *)row)", c_type(out, step->node->row)));
    const char *value = emit_expr_at(out, step->written.body, step->span);
    emit_line(out, "*(%s *)df_written = %s;", c_type(out, step->written.body->type), value);
    end_function(out);
    return name;
}

static void emit_finish(TestWriter *writer) {
    if (writer->is_running) emit_line(writer->out, "if (!df_test_finish(df_self)) return false;");
    writer->is_running = false;
}

static void emit_expect(TestWriter *writer, const TestStep *step) {
    Emitter *out = writer->out;
    if (!test_moves_time(writer->test)) emit_finish(writer);
    if (writer->is_running) emit_line(out, "if (!df_test_settle(df_self)) return false;");
    const char *expectation =
        c_text(out, "&(df_expectation){%s, %s, %u, %s, %s}", c_place(out, step->span), c_quoted(out, step->name),
               step->node->id, c_descriptor(out, step->written.body->type), emit_projection(out, step));
    const char *rows = emit_expr_at(out, step->value, step->span);
    emit_line(out, "if (!df_test_expect(df_self, %s, %s)) return false;", expectation, rows);
}

static bool shows_operands(const IrExpr *test) {
    return (test->kind >= IR_EQUAL && test->kind <= IR_CONTAINS) || test->kind == IR_IS_NULL;
}

static const IrExpr *variable_as_expr(Emitter *out, const Type *type, const char *name, Span span) {
    IrLocal *local = DF_NEW(emitter_arena(out), IrLocal);
    *local = (IrLocal){.name = name, .type = type};
    emit_bind(out, local, name);
    IrExpr *expr = DF_NEW(emitter_arena(out), IrExpr);
    *expr = (IrExpr){.kind = IR_LOCAL, .type = type, .span = span, .local = local};
    return expr;
}

/* Computes the operands of `test` into variables, which `described` then lists, and returns the test over those. */
static const IrExpr *name_operands(Emitter *out, const IrExpr *test, Span use, const char **described) {
    df_arena *arena = emitter_arena(out);
    IrExpr *copy = DF_NEW(arena, IrExpr);
    *copy = (IrExpr){.kind = test->kind, .type = test->type, .span = test->span};
    const char *items = "";
    for (size_t i = 0; i < test->operands.count; i++) {
        const Type *type = test->operands.items[i]->type;
        const char *name =
            emit_variable(out, type, i ? "right" : "left", emit_expr_at(out, test->operands.items[i], use));
        vec_push(arena, &copy->operands, variable_as_expr(out, type, name, test->span));
        items = c_text(out, "%s%s{%s, &%s}", items, i ? ", " : "", c_descriptor(out, type), name);
    }
    *described = c_text(out, "(df_described[]){%s}, %zu", items, test->operands.count);
    return copy;
}

/* Leaves a block open, which runs if the condition is true. Returns how many. Of `a && b`, the false one is shown. */
static size_t emit_check(Emitter *out, const IrExpr *condition, Span step) {
    if (condition->kind == IR_AND) {
        size_t opened = emit_check(out, condition->operands.items[0], step);
        return opened + emit_check(out, condition->operands.items[1], step);
    }
    bool is_negated = condition->kind == IR_NOT;
    const IrExpr *test = is_negated ? condition->operands.items[0] : condition;
    const char *described = "NULL, 0";
    if (shows_operands(test)) test = name_operands(out, test, step, &described);
    Span shown = span_contains(step, condition->span) ? condition->span : step;
    emit_open(out, is_negated ? "if (%s)" : "if (!(%s))", emit_expr_at(out, test, step));
    emit_line(out, "df_test_refute(df_self, %s, %s, %s);", c_place(out, step),
              c_string(out, span_text(shown), shown.end - shown.start), described);
    emit_reopen(out, "else");
    return 1;
}

static void emit_step(TestWriter *writer, const TestStep *step) {
    Emitter *out = writer->out;
    switch (step->kind) {
    case TEST_GIVEN_ROWS:
        emit_line(out, "df_test_give_rows(df_self, %u, %s, %s);", step->node->id,
                  emit_expr_at(out, step->value, step->span),
                  step->node->is_table ? c_descriptor(out, step->value->type->item) : "NULL");
        break;
    case TEST_GIVEN_RAW:
        emit_line(out, "df_test_give_raw(df_self, %u, %s);", step->node->id,
                  emit_expr_at(out, step->value, step->span));
        break;
    case TEST_ADVANCE:
        if (writer->is_running)
            emit_line(out, "if (!df_test_advance(df_self, %s)) return false;",
                      emit_expr_at(out, step->value, step->span));
        break;
    case TEST_RESTART:
        if (writer->is_running) emit_line(out, "if (!df_test_restart(df_self)) return false;");
        break;
    case TEST_EXPECT: emit_expect(writer, step); break;
    case TEST_ASSERT:
        for (size_t open = emit_check(out, step->value, step->span); open; open--) emit_close(out, "");
        break;
    case TEST_FINISH: emit_finish(writer); break;
    case TEST_GIVEN_PARAM: break; /* It comes before the launch. */
    }
}

static bool has_global(const Graph *graph, const IrGlobal *wanted) {
    vec_each (global, graph->globals)
        if (*global == wanted) return true;
    return false;
}

static const char *emit_given_params(Emitter *out, Folder *folder, const Graph *bench, const Test *test) {
    const char *name = NULL;
    vec_each (step, test->steps) {
        if (step->kind != TEST_GIVEN_PARAM || !has_global(bench, step->param)) continue;
        if (!name) name = begin_test_function(out, "params", test);
        const char *value = emit_expr_at(out, fold(folder, step->value).value, step->span);
        emit_line(out, "%s = %s;", c_global(out, step->param), value);
        emit_line(out, "df_test_give_param(df_self, %s);", c_quoted(out, step->param->name));
    }
    if (name) end_function(out);
    return name ? name : "NULL";
}

static void emit_rejections(const TestWriter *writer) {
    vec_each (step, writer->test->steps) {
        if (step->kind != TEST_GIVEN_RAW) continue;
        bool keeps = test_keeps_unreadable(emitter_arena(writer->out), writer->pipeline, writer->test, step->node);
        emit_line(writer->out, "df_test_set_rejection(df_self, %u, %s);", step->node->id, keeps ? "true" : "false");
    }
}

const char *emit_test(Emitter *out, Folder *folder, const Graph *pipeline, const Graph *bench, const char *program,
                      const Test *test) {
    emit_include(out, "dflow/testing.h");
    const char *params = emit_given_params(out, folder, bench, test);
    const char *steps = begin_test_function(out, "test", test);
    TestWriter writer = {out, pipeline, test, .is_running = test_runs_pipeline(test)};
    emit_rejections(&writer);
    vec_each (step, test->steps) emit_step(&writer, step);
    if (!test_moves_time(test)) emit_finish(&writer);
    end_function(out);
    return c_text(out, "{&%s, %s, %s}", program, params, steps);
}
