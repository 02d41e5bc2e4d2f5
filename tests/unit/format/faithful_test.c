/* The comparison that stands between a mistake in the layout and a user's file. */
#include <string.h>

#include "compiler/format/format.h"
#include "tests/unit/unit.h"

static bool is_faithful(const char *before, const char *after) {
    df_arena arena = {0};
    bool verdict = format_is_faithful(source_from_text(&arena, "before", before, strlen(before)),
                                      source_from_text(&arena, "after", after, strlen(after)));
    df_arena_free(&arena);
    return verdict;
}

static void white_space_may_change(void **state) {
    (void)state;
    assert_true(is_faithful("let a=[1,2]// one \r\n", "let a = [\n  1,\n  2\n] // one\n"));
    assert_true(is_faithful("\n\n", ""));
}

static void tokens_may_not(void **state) {
    (void)state;
    assert_false(is_faithful("let a = [1]", "let a = [1,]"));
    assert_false(is_faithful("let a = 1_000", "let a = 1000"));
    assert_false(is_faithful("let a = \"x y\"", "let a = \"x  y\""));
    assert_false(is_faithful("let a = \"${b}\"", "let a = \"${c}\""));
    assert_false(is_faithful("let a = b let c = d", "let a = blet c = d"));
    assert_false(is_faithful("let a = b // one\n + c", "let a = b // one + c"));
}

static void comments_may_not_change_move_or_go(void **state) {
    (void)state;
    assert_false(is_faithful("let a = 1 // one", "let a = 1"));
    assert_false(is_faithful("let a = 1 // one", "let a = 1 //one"));
    assert_false(is_faithful("/// One.\nlet a = 1", "let a = 1 /// One."));
    assert_false(is_faithful("let a = \"${b // one\n}\"", "let a = \"${b}\""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(white_space_may_change),
        cmocka_unit_test(tokens_may_not),
        cmocka_unit_test(comments_may_not_change_move_or_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
