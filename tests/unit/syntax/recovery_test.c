#include <string.h>

#include <dflow/buffer.h>

#include "tests/unit/syntax/parsing.h"
#include "tests/unit/unit.h"

/* `wanted` has each declaration's name, with `!` if it is broken, then `@` and the line of each finding. */
static void assert_recovers(const char *text, const char *wanted) {
    Parsed parsed = parse_text(text);
    df_buffer found = {0};
    vec_each (declaration, parsed.file->declarations) {
        const char *name = (*declaration)->name.text;
        df_buffer_printf(&found, "%s%s ", name ? name : "_", (*declaration)->is_broken ? "!" : "");
    }
    vec_each (diag, parsed.diags.found) df_buffer_printf(&found, "@%u", span_line((*diag)->span));
    const char *outline = df_arena_text(parsed.arena, found.data, found.size);
    df_buffer_free(&found);
    if (strcmp(outline, wanted) != 0) fail_msg("got `%s`, not `%s`, for:\n%s", outline, wanted, text);
}

static void resumes_at_the_next_declaration(void **state) {
    (void)state;
    assert_recovers("let a = 1\nlet b = * 2\nlet c = [1,, 2]\nlet d = 4", "a b! c! d @2@3");
    assert_recovers("let a = * 1  let b = 2", "a! b @1");
    assert_recovers("let a = 1;\nlet b = 2;\nlet c = 3", "a! b! c @1@2");
    assert_recovers("  let a = * 1\n  let b = 2\n", "a! b @1");
    assert_recovers("let a = x\n  |> f(.p = 1)\n  |> g(source)\nsink b = a", "a! b @2");
    assert_recovers("let a = 1e999\nlet b = @2026-02-30\nlet c = 1", "a! b! c @1@2");
    assert_recovers("let a = \"open\nlet b = \"${open\"\nlet c = \"shut\"", "a! b! c @1@2");
    assert_recovers("@allow(\"unused\")\nlet a = *\n@allow(\"unused\")\nlet b = 1", "a! b @2");
    assert_recovers("@allow(\"unused\"\nlet a = 1\nlet b = 1", "a! b @2");
    assert_recovers("extern fn f(x) -> int\nextern fn g() -> int", "f! g @1");
}

static void does_not_swallow_the_next_declaration(void **state) {
    (void)state;
    assert_recovers("let a = 1 +\nsink b = c", "a! b @1");
    assert_recovers("let a = x |>\n\nsource b: T = f()", "a! b @1");
    assert_recovers("let a = f(g(1)\nlet b = 2", "a! b @1");
    assert_recovers("type T = { a: int,\ntype U = int", "T! U @1");
    assert_recovers("let a =\nlet b = 2", "a! b @1");
    assert_recovers("let a = x.\nlet b = 2", "a! b @1");
    assert_recovers("fn f() {\n  return 1\n\nlet b = 2\nsink c = d", "f! b c @1");
    assert_recovers("fn f() {\n  return 1\n\nlet b = { x: 2 }\n", "f! b @1");
}

static void does_not_take_statements_for_declarations(void **state) {
    (void)state;
    assert_recovers("fn f() {\nlet a = * 1\nlet b = 2\n}\nlet c = 3", "f! c @2");
    assert_recovers("fn f() -> int\n  let a = 1\n  let b = 2\n  return a\n}\nlet c = 3", "f! c @2");
    assert_recovers("fn f() {\n  if a { } }\n  return 2\n}\nlet c = 3", "f! c @3");
    assert_recovers("fn f() {\n  if a { } }\n  let b = 1\n  return 2\n}\nlet c = 3", "f! c @4");
    assert_recovers("fn f() {\n  fn g() = 1\n  return 2\n}\nlet c = 3", "f! c @2");
}

static void leaves_a_whole_declaration_before_stray_text(void **state) {
    (void)state;
    assert_recovers("let a = 1\nsorce b: T = f()\nlet c = 3", "a b! c @2");
    assert_recovers("fn a() { }\nb = 2\nlet c = 3", "a b! c @2");
    assert_recovers("let a = 1\na |> print()\nlet c = 3", "a _! c @2");
    assert_recovers("let a = *\nvar b = 2\nlet c = 3", "a! b! c @1@2");
    assert_recovers("# one\n# two\nlet c = 3", "_! c @1");
    assert_recovers("-- sum of sales\nlet c = 3", "_! c @1");
}

static void finds_each_mistake_in_a_body(void **state) {
    (void)state;
    assert_recovers("fn f() {\n  let a = * 1\n  let b = 2\n  if a = b { }\n  return a +\n}\nlet c = 3", "f! c @2@4@6");
    assert_recovers("fn f() {\n  let a = g(1\n  let b = 2\n  return a\n}", "f! @3");
    assert_recovers("test \"t\" {\n  given a = [1,,]\n  expect b = [2 3]\n}", "_! @2@3");
    assert_recovers("test \"t\" {\n  given a = [{ b: 1 ]\n  expect c = []\n}", "_! @2");
    assert_recovers("fn f() = {\n  a: * 1,\n  if: 2,\n}", "f! @2");
}

static void remembers_what_a_broken_declaration_mentions(void **state) {
    (void)state;
    const AstDeclaration *broken = parse_text("sink out = rows |> filter(.price = limit)").file->declarations.items[0];
    assert_int_equal(broken->kind, AST_SINK);
    assert_int_equal(broken->mentions.count, 3);
    assert_string_equal(broken->mentions.items[0].text, "rows");
    assert_string_equal(broken->mentions.items[2].text, "limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resumes_at_the_next_declaration),
        cmocka_unit_test(does_not_swallow_the_next_declaration),
        cmocka_unit_test(does_not_take_statements_for_declarations),
        cmocka_unit_test(leaves_a_whole_declaration_before_stray_text),
        cmocka_unit_test(finds_each_mistake_in_a_body),
        cmocka_unit_test(remembers_what_a_broken_declaration_mentions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
