#include <string.h>

#include <dflow/buffer.h>

#include "compiler/base/limits.h"
#include "tests/unit/syntax/parsing.h"
#include "tests/unit/unit.h"

/* The text is `opening`, `before` a number of times, `middle`, then `after` as many times. */
typedef struct Shape {
    const char *opening, *before, *middle, *after;
} Shape;

static Parsed parse_shape(Shape shape, size_t count) {
    df_buffer text = {0};
    df_buffer_append_text(&text, shape.opening);
    for (size_t i = 0; i < count; i++) df_buffer_append_text(&text, shape.before);
    df_buffer_append_text(&text, shape.middle);
    for (size_t i = 0; i < count; i++) df_buffer_append_text(&text, shape.after);
    Parsed parsed = parse_bytes(text.data, text.size);
    df_buffer_free(&text);
    return parsed;
}

static void assert_refused(Shape shape, size_t count, const char *limit) {
    const char *message = only_finding(parse_shape(shape, count))->message;
    if (!strstr(message, limit)) fail_msg("%s%s: %s", shape.opening, shape.before, message);
}

static void allows_nesting_of_256_and_no_more(void **state) {
    (void)state;
    static const Shape shapes[] = {
        {"let a = ", "(", "1", ")"},
        {"let a = ", "[", "1", "]"},
        {"let a = ", "f(", "1", ")"},
        {"let a = ", "{ a: ", "1", "}"},
        {"let a = ", "\"${", "1", "}\""},
        {"let a = ", "!", "b", ""},
        {"let a = ", "-", "b", ""},
        {"let a = ", "x => ", "1", ""},
        {"type T = ", "list<", "int", ">"},
        {"type T = ", "fn() -> ", "int", ""},
        {"let a = ", "if b then ", "1", " else 2"},
    };
    for (size_t i = 0; i < DF_COUNT(shapes); i++) {
        assert_int_equal(parse_shape(shapes[i], LIMIT_NESTING).diags.found.count, 0);
        assert_refused(shapes[i], LIMIT_NESTING + 1, "nesting is deeper than the limit of 256");
        assert_refused(shapes[i], 50000, "nesting is deeper than the limit of 256");
    }
}

static void allows_long_chains_up_to_their_own_limit(void **state) {
    (void)state;
    static const Shape shapes[] = {
        {"let a = ", "1 + ", "1", ""},
        {"let a = ", "b ?? ", "1", ""},
        {"let a = b", " |> f()", "", ""},
        {"let a = ", "if b then 1 else ", "2", ""},
        {"fn f() { ", "if b { } else ", "{ } }", ""},
    };
    for (size_t i = 0; i < DF_COUNT(shapes); i++) {
        assert_int_equal(parse_shape(shapes[i], 100000).diags.found.count, 0);
        assert_refused(shapes[i], 200000, "chain of operations is longer than the limit");
    }
}

static void refuses_a_file_over_4_mib(void **state) {
    (void)state;
    const Shape spaces = {"", " ", "", ""};
    assert_int_equal(parse_shape(spaces, LIMIT_SOURCE_BYTES).diags.found.count, 0);
    assert_refused(spaces, LIMIT_SOURCE_BYTES + 1, "limit of 4 MiB");
}

static void refuses_a_million_nodes(void **state) {
    (void)state;
    assert_refused((Shape){"let a = [", "1,", "] let b = 2", ""}, LIMIT_NODES, "limit of 1,000,000 nodes");
}

static void gives_up_on_text_that_is_all_mistakes(void **state) {
    (void)state;
    Parsed parsed = parse_shape((Shape){"", "let a = *\n", "", ""}, 5000);
    assert_int_equal(parsed.diags.found.count, 1000);
    assert_true(parsed.file->is_abandoned);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allows_nesting_of_256_and_no_more),
        cmocka_unit_test(allows_long_chains_up_to_their_own_limit),
        cmocka_unit_test(refuses_a_file_over_4_mib),
        cmocka_unit_test(refuses_a_million_nodes),
        cmocka_unit_test(gives_up_on_text_that_is_all_mistakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
