#include "tests/unit/values/support.h"

#include <dflow/patterns.h>

#include <string.h>

#include "runtime/values/patterns/program.h"

static const char *captured(df_context *context, const char *pattern, df_str text) {
    df_optional_list groups = {0};
    assert_true(df_pattern_captures(context, text, padded(context, pattern), &groups));
    return groups.present ? list_text(context, groups.value) : "none";
}

static bool matches(df_context *context, df_str pattern, df_str text) {
    bool found = false;
    assert_true(df_pattern_matches(context, text, pattern, &found));
    return found;
}

static void the_leftmost_first_match_is_found(void **state) {
    static const char *const cases[][3] = {
        {"", "abc", "[]"},
        {"a|ab", "xab", "[a]"},
        {"(a+?)(a*)", "aaa", "[aaa][a][aa]"},
        {"(?U)(a+)(a+?)", "aaa", "[aaa][a][aa]"},
        {"(a)|(b)", "b", "[b][][b]"},
        {"(a|b)*", "ab", "[ab][b]"},
        {"(|a)*", "aa", "[][]"},
        {"a{2,3}", "aaaa", "[aaa]"},
        {"a{,2}", "a{,2}", "[a{,2}]"},
        {"^.{3}$", "日本語", "[日本語]"},
        {"a$", "a\n", "none"},
        {"(?m)^b$", "a\nb\nc", "[b]"},
        {"a.b|(?s:c.d)", "a\nb c\nd", "[c\nd]"},
        {"\\Bb\\w*\\b", "b abc_1é", "[bc_1]"},
        {"\\Aa|b\\z", "bab", "[b]"},
        {"(?i)straẞe k", "STRAßE \u212a", "[STRAßE \u212a]"},
        {"(?i)[^a]", "Ab", "[b]"},
        {"(a(?i)b)c", "aBC aBc", "[aBc][aB]"},
        {"[]a-]+", "x]-a", "[]-a]"},
        {"[[:upper:]\\d]+[[:^alpha:]]", "aB1-", "[B1-]"},
        {"\\p{Greek}+\\PL\\pN", "aβγ 7", "[βγ 7]"},
        {"\\x41\\x{e9}\\101\\t\\.", "AéA\t.", "[AéA\t.]"},
        {"\\Q(.*\\E+", "(.**", "[(.**]"},
        {"(?P<key>\\w+)=(?<value>\\S*)", " a=b ", "[a=b][a][b]"},
    };
    for (size_t i = 0; i < DF_COUNT(cases); i++)
        assert_string_equal(captured(*state, cases[i][0], padded(*state, cases[i][1])), cases[i][2]);
}

static void a_bad_pattern_says_what_is_wrong(void **state) {
    static const char *const cases[][2] = {
        {"x(a", "\"(a\" has no closing )"},
        {"a)", "no opening"},
        {"[a", "no closing ]"},
        {"a**", "nothing to repeat"},
        {"(?<!a)", "lookaround"},
        {"(a)\\1", "backreference"},
        {"a{2,1}", "wrong way"},
        {"(a{100}){11}", "1000 repeats"},
        {"\\p{Elvish}", "not a known class"},
        {"[z-a]", "backwards"},
        {"(?x)", "flags"},
        {"(?P<n>a)(?P<n>b)", "second time"},
        {"\\", "escapes nothing"},
        {"\\Z", "not an escape"},
        {"\\x{110000}", "hex"},
    };
    for (size_t i = 0; i < DF_COUNT(cases); i++) {
        df_optional_str problem = df_pattern_problem(*state, padded(*state, cases[i][0]));
        assert_non_null(strstr(c_text(*state, problem.value), cases[i][1]));
    }
    char deep[5000];
    assert_true(df_pattern_problem(*state, padded_bytes(*state, memset(deep, '(', sizeof deep), sizeof deep)).present);
    df_str wide = df_str_replace(*state, padded_bytes(*state, deep, 200), DF_STR("("), DF_STR("a{1000}"));
    assert_non_null(strstr(c_text(*state, df_pattern_problem(*state, wide).value), "too large"));
}

static void a_group_that_took_no_part_is_null(void **state) {
    df_context *context = *state;
    df_optional_str group;
    assert_true(df_pattern_extract(context, DF_STR("b"), DF_STR("(a)?b"), 1, &group) && !group.present);
    assert_fault(context, df_pattern_extract(context, DF_STR("b"), DF_STR("(a)?b"), 2, &group),
                 "the pattern \"(a)?b\" has no group 2: its last is 1");
}

static void the_three_engines_agree(void **state) {
    static const char *const pieces[] = {"a",  "b",   "é",    ".",    "[^a]", "(", "(",  ")", ")",
                                         ")*", ")+?", "(a|)", "(b*)", "|",    "*", "+",  "?", "{1,2}",
                                         "^",  "$",   "\\b",  "\\B",  "(?m)", "[", "\\", NULL};
    static const char *const letters[] = {"a", "a", "b", "é", " ", "\n", NULL};
    df_context *context = *state;
    uint64_t seed = 1;
    for (int i = 0; i < 30000; i++, df_arena_reset(&context->arena)) {
        df_str pattern = random_text(context, &seed, pieces, 8), text = random_text(context, &seed, letters, 8);
        df_pattern_tree tree = df_pattern_parse(&context->arena, pattern);
        if (!tree.root) continue;
        const df_program *program = df_program_compile(&context->arena, &tree);
        ptrdiff_t by_backtracking[32], by_pike[32];
        bool found = matches(context, pattern, text);
        assert_int_equal(df_backtrack(program, text, by_backtracking), found);
        assert_int_equal(df_pike_search(program, text, by_pike), found);
        if (found) assert_memory_equal(by_backtracking, by_pike, program->slot_count * sizeof *by_pike);
    }
}

/* Naive backtracking would never end here, and the text is too long for the bounded kind. */
static void nested_repeats_take_linear_time(void **state) {
    enum { SIZE = 200000 };
    df_context *context = *state;
    char *bytes = memset(df_arena_bytes(&context->arena, SIZE), 'a', SIZE);
    bytes[SIZE - 1] = 'b';
    df_optional_str group;
    assert_false(matches(context, DF_STR("^(a+)+$"), (df_str){bytes, SIZE}));
    for (size_t size = 2000; size <= SIZE; size *= 10) {
        assert_true(
            df_pattern_extract(context, (df_str){bytes + SIZE - size, size}, DF_STR("(a*)*c|(a+)b"), 2, &group));
        assert_int_equal(group.value.size, size - 1);
    }
}

/* This pattern has 2^20 states, far more than the DFA keeps. */
static void the_dfa_stays_right_and_small_when_it_fills(void **state) {
    df_context *context = *state;
    df_pattern_tree tree = df_pattern_parse(&context->arena, DF_STR("a[ab]{19}$"));
    df_arena arena = {0};
    df_dfa *dfa = df_dfa_new(&arena, df_program_compile(&context->arena, &tree));
    uint64_t seed = 2;
    for (int i = 0; i < 1000; i++) {
        df_str text = random_text(context, &seed, (const char *[]){"a", "b", NULL}, 200);
        assert_int_equal(df_dfa_matches(dfa, text), text.size >= 20 && text.data[text.size - 20] == 'a');
    }
    assert_in_range(arena.reserved_bytes, 1 << 20, 8 << 20);
    df_arena_free(&arena);
}

static void patterns_may_differ_from_row_to_row(void **state) {
    df_context *context = *state;
    for (int i = 0; i < 10000; i++) {
        df_str pattern = padded(context, df_arena_printf(&context->arena, "^%d$", i % 5000));
        assert_int_equal(matches(context, pattern, DF_STR("4321")), i % 5000 == 4321);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(the_leftmost_first_match_is_found),   CONTEXT_TEST(a_bad_pattern_says_what_is_wrong),
        CONTEXT_TEST(a_group_that_took_no_part_is_null),   CONTEXT_TEST(the_three_engines_agree),
        CONTEXT_TEST(nested_repeats_take_linear_time),     CONTEXT_TEST(the_dfa_stays_right_and_small_when_it_fills),
        CONTEXT_TEST(patterns_may_differ_from_row_to_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
