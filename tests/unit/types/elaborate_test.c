/* What the graph says, where running a job would not show it. */
#include <stdio.h>
#include <string.h>

#include <dflow/buffer.h>

#include "compiler/checker/elaborate.h"
#include "tests/unit/types/verify.h"
#include "tests/unit/unit.h"

#define ROWS "source rows: { id: int, n: int?, at: timestamp } = fromFile(\"a.csv\", csv()) |> eventTime(.at)\n"

static df_arena arena;
static Diags diags;

static const Graph *elaborate_text(const char *text) {
    df_arena_reset(&arena);
    diags = (Diags){.arena = &arena};
    const Graph *graph = elaborate(&arena, source_from_text(&arena, "job.dflow", text, strlen(text)), &diags);
    const char *problem = diags.error_count ? NULL : verify_graph(&arena, graph);
    if (problem) fail_msg("%s", problem);
    return graph;
}

/* The node that the last declaration gives. */
static const Node *last_node(const char *text) {
    const Graph *graph = elaborate_text(text);
    if (diags.error_count) fail_msg("%s", diags.found.items[0]->message);
    return graph->nodes.items[graph->nodes.count - 1];
}

static void traits_follow_the_arguments(void **state) {
    (void)state;
    assert_true(last_node("param n: int  source s: int = fromSequence(count: n + 1)")->traits.bounded);
    assert_false(last_node("param n: int?  source s: int = fromSequence(count: n)")->traits.bounded);
    assert_false(last_node("param f: bool  source s: int = fromFile(\"a\", json(), follow: f)")->traits.bounded);
    assert_true(last_node("param p: string  source s: int = fromFile(p, json())")->traits.replayable);
    assert_false(last_node("let p = \"-\"  source s: int = fromFile(p, json())")->traits.replayable);
    assert_true(last_node(ROWS "sink s = rows |> toPostgres(\"d\", \"t\", key: .id)")->traits.takes_tables);
    assert_false(last_node(ROWS "sink s = rows |> toKafka(\"b\", \"t\", json())")->traits.takes_tables);
}

static void tables_come_from_what_can_change(void **state) {
    (void)state;
    static const struct {
        const char *stream;
        bool is_table;
    } CASES[] = {
        {"k |> aggregate({})", true},
        {"k |> window(tumbling(1m)) |> aggregate({})", false},
        {"k |> window(tumbling(1m), allowedLateness: 1s) |> aggregate({})", true},
        {"join(k, k)", false},
        {"leftJoin(k, k)", true},
        {"leftJoin(k, k, within: 1s)", false},
        {"lookup(rows, k |> latest() |> keyBy(.id), on: .n)", false},
        {"union(rows, k |> latest()) |> map(.id)", true},
    };
    for (size_t i = 0; i < DF_COUNT(CASES); i++) {
        char text[256];
        snprintf(text, sizeof text, ROWS "let k = rows |> keyBy(.id)  let s = %s", CASES[i].stream);
        if (last_node(text)->is_table != CASES[i].is_table) fail_msg("%s", CASES[i].stream);
    }
}

static void simple_aggregators_keep_plain_state(void **state) {
    (void)state;
    const Node *node = last_node(ROWS "let s = rows |> aggregate({ a: count(), b: sum(.n), c: min(.id), d: max(.n) })");
    vec_each (call, node->aggregation->calls) {
        assert_int_equal(call->state->type->field_count, 1);
        assert_int_equal(call->state->type->fields[0].type->kind, TYPE_INT);
    }
    assert_int_equal(node->row->fields[2].type->kind, TYPE_INT);
    assert_int_equal(node->row->fields[3].type->kind, TYPE_OPTIONAL);
}

static void a_function_has_one_instance_for_each_type(void **state) {
    (void)state;
    const Node *node =
        last_node(ROWS "fn same<T>(x: T) = x  let s = rows |> map({ a: same(.id), b: same(1), c: same(.at) })");
    const IrExpr *const *calls = node->function.body->operands.items;
    assert_ptr_equal(calls[0]->function, calls[1]->function);
    assert_ptr_not_equal(calls[0]->function, calls[2]->function);
}

static void only_arguments_fixed_at_launch_give_requirements(void **state) {
    (void)state;
    assert_int_equal(elaborate_text("fn f(t: timestamp) = hour(t)")->requirements.count, 0);
    assert_int_equal(elaborate_text("fn f(t: timestamp, z: string) = hour(t, zone: z)")->requirements.count, 0);
    assert_int_equal(elaborate_text("param z: string  fn f(t: timestamp) = hour(t, zone: z)")->requirements.count, 1);
}

/* In `step`, both `$` stand for the name of the declaration before. */
static void assert_doubling_is_refused(const char *first, const char *keyword, const char *step, const char *use) {
    df_buffer text = {0};
    df_buffer_printf(&text, ROWS "%s\n", first);
    for (int i = 1; i <= 40; i++) {
        df_buffer_printf(&text, "%s x%d", keyword, i);
        for (const char *next = step; *next; next++) {
            if (*next == '$')
                df_buffer_printf(&text, "x%d", i - 1);
            else
                df_buffer_append(&text, next, 1);
        }
        df_buffer_append_text(&text, "\n");
    }
    df_buffer_append(&text, use, strlen(use) + 1);
    elaborate_text(text.data);
    df_buffer_free(&text);
    assert_int_equal(diags.found.count, 1);
    assert_non_null(strstr(diags.found.items[0]->message, "1,000,000 nodes"));
}

static void expansion_past_the_limit_is_refused(void **state) {
    (void)state;
    assert_doubling_is_refused("type x0 = int", "type", " = { a: $, b: $ }", "");
    assert_doubling_is_refused("type x0<T> = T", "type", "<T> = $<$<T>>", "");
    assert_doubling_is_refused("let x0 = 1", "let", " = { a: $, b: $ }", "");
    assert_doubling_is_refused("fn x0<T>(s: Stream<T>) = s |> filter(true)", "fn", "<T>(s: Stream<T>) = $($(s))",
                               "let s = x40(rows)");
    assert_doubling_is_refused("fn x0<T>(x: T) -> int = 1", "fn", "<T>(x: T) -> int = $({ a: x }) + $({ b: x })",
                               "let n = x40(1)");
}

static int free_arena(void **state) {
    (void)state;
    df_arena_free(&arena);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traits_follow_the_arguments),
        cmocka_unit_test(tables_come_from_what_can_change),
        cmocka_unit_test(simple_aggregators_keep_plain_state),
        cmocka_unit_test(a_function_has_one_instance_for_each_type),
        cmocka_unit_test(only_arguments_fixed_at_launch_give_requirements),
        cmocka_unit_test(expansion_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
