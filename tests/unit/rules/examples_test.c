#include <string.h>

#include "compiler/cli/front_end.h"
#include "compiler/report/explain.h"
#include "tests/unit/unit.h"

static df_arena arena;

/* The findings live until the arena is reset. */
static Diags check(const SourceFile *source, Purpose purpose) {
    Diags diags = {.arena = &arena};
    const Graph *graph = front_end_check(&(FrontEnd){&arena, purpose, .diags = &diags}, source);
    assert_int_equal(graph == NULL, diags.error_count > 0);
    diags_sort(&diags);
    return diags;
}

static Diags check_text(const char *text, Purpose purpose) {
    df_arena_reset(&arena);
    return check(source_from_text(&arena, "example.dflow", text, strlen(text)), purpose);
}

static void assert_count(Diags diags, size_t count, const char *text) {
    if (diags.found.count == count) return;
    front_end_print(&diags);
    fail_msg("%zu findings, not %zu, in:\n%s", diags.found.count, count, text);
}

static void each_wrong_example_gives_its_finding_where_marked(void **state) {
    (void)state;
    for (size_t i = 0; rule_at(i); i++) {
        const Rule *rule = rule_at(i);
        Diags diags = check_text(rule->wrong, PURPOSE_CHECK);
        assert_count(diags, rule->is_beyond_check ? 0 : 1, rule->wrong);
        vec_each (diag, diags.found) {
            assert_string_equal((*diag)->rule->name, rule->name);
            const char *mark = df_arena_printf(&arena, "// %s: %s\n", severity_name((*diag)->severity), rule->name);
            const char *text = span_text((*diag)->span);
            assert_ptr_equal(strstr(text, mark), strchr(text, '\n') + 1 - strlen(mark));
            if ((*diag)->hints.count == 0) fail_msg("no hint for `%s`", rule->name);
        }
    }
}

static void each_right_example_gives_none(void **state) {
    (void)state;
    for (size_t i = 0; rule_at(i); i++) {
        const Rule *rule = rule_at(i);
        const char *text = rule->right;
        assert_count(check_text(text, PURPOSE_CHECK), 0, text);
    }
}

static void the_manual_is_current(void **state) {
    (void)state;
    const SourceFile *page = source_load(&arena, "../../../docs/rules.md");
    assert_non_null(page);
    df_buffer manual = {0};
    explain_manual(&manual);
    bool is_current = manual.size == page->size && memcmp(manual.data, page->text, page->size) == 0;
    df_buffer_free(&manual);
    if (!is_current) fail_msg("run `dflow explain --markdown > docs/rules.md`");
}

static void the_need_for_a_sink_depends_on_the_purpose(void **state) {
    (void)state;
    static const char library[] = "let a = 1", sinkless[] = "source a: int = fromSequence(count: 1)";
    assert_count(check_text(library, PURPOSE_CHECK), 0, library);
    assert_count(check_text(sinkless, PURPOSE_TEST), 0, sinkless);
    Diags diags = check_text(library, PURPOSE_BUILD);
    assert_count(diags, 1, library);
    assert_string_equal(diags.found.items[0]->rule->name, "no-sink");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_wrong_example_gives_its_finding_where_marked),
        cmocka_unit_test(each_right_example_gives_none),
        cmocka_unit_test(the_manual_is_current),
        cmocka_unit_test(the_need_for_a_sink_depends_on_the_purpose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
