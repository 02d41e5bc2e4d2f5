#include <string.h>

#include "tests/unit/syntax/parsing.h"
#include "tests/unit/unit.h"

static const struct {
    const char *text;
    uint32_t column;
    const char *in_hint;
} mistakes[] = {
    {"let a = filter(.country = \"NO\")", 25, "`==`"},
    {"let a = f(lag = 5s)", 15, "`name: value`"},
    {"let a = { b = 1 }", 13, "`:`"},
    {"let a = { b, c }", 12, "`.name`"},
    {"let a = 1 < b < 3", 15, "do not chain"},
    {"let a = 1;", 10, "no semicolons"},
    {"let a = b and c", 11, "`&&`"},
    {"let a = b OR c", 11, "`||`"},
    {"let a = not b", 13, "`!`"},
    {"let a = b is null", 11, "== null"},
    {"let a = b <> c", 12, "`!=`"},
    {"let a = b === c", 13, "by value"},
    {"let a = b ? c : d", 11, "if c then a else b"},
    {"let a = b | f()", 11, "to pipe"},
    {"let a = 'text'", 9, "double quotes"},
    {"let a = “text”", 9, "double quotes"},
    {"let a = \"text", 9, "same line"},
    {"let a = r\"text", 9, "one line"},
    {"let a = \"\\d\"", 10, "raw string"},
    {"let a = \"\\u{D800}\"", 10, "10FFFF"},
    {"let a = 5min", 9, "one of"},
    {"let a = 5 s", 11, "no space"},
    {"let a = 0x1F", 9, "1_000"},
    {"let a = .5", 10, "0.5"},
    {"let a = 1e999", 9, "largest"},
    {"let a = 999999999999999d", 9, "longest"},
    {"let a = @2026-01-01T00:00", 9, "with seconds"},
    {"let a = @2026-02-30", 9, "year, month, day"},
    {"let a = 1 # note", 11, "`//`"},
    {"let a = 1 /* note */", 11, "`//`"},
    {"let a = 1 -- the note", 18, "`//`"},
    {"let größe = 1", 7, "backticks"},
    {"let if = 1", 5, "reserved"},
    {"let a = f(g(1)", 10, "missing `)`"},
    {"let a = f([1, 2)", 16, "with `]`"},
    {"let a = f(1))", 13, "closes nothing"},
    {"let a = [1 2]", 12, "`,` missing"},
    {"let a = 1 +", 12, "an expression"},
    {"let a = b |> f", 15, "f()"},
    {"let a = b |> len() > 0", 20, "parentheses"},
    {"let a = b.len()", 14, "x.f()"},
    {"let a = f((x) => x)", 15, "no parentheses"},
    {"let a = f(lambda x: x)", 18, "x => e"},
    {"let a = f\"{b}\"", 10, "${x}"},
    {"let a = f(x -> x)", 13, "x => e"},
    {"let a = if b { 1 } else { 2 }", 14, "then a else b"},
    {"let a = if b then 1", 20, "needs an `else`"},
    {"let a = 1 + if b then 1 else 2", 13, "parentheses"},
    {"let a: list<int>= []", 16, "a space"},
    {"let a: int[] = []", 11, "list<T>"},
    {"type T = { a: int b: int }", 19, "`,` missing"},
    {"source s = f()", 10, "source name: T"},
    {"sorce s: T = f()", 1, "`source`"},
    {"def f() = 1", 1, "`fn`"},
    {"rows |> print()", 1, "sink name"},
    {"import \"${a}.dflow\"", 8, "fixed text"},
    {"import lib", 8, "a string"},
    {"fn f(x) = x", 7, "name: T"},
    {"fn f(): int = 1", 7, "`->`"},
    {"fn f(x: int) -> int { x + 1 }", 25, "return value"},
    {"fn f() { while a { } }", 16, "for x in xs"},
    {"fn f() { x *= 2 }", 12, "`+=`"},
    {"fn f() { for a in b { break } }", 29, "by `return`"},
    {"fn f() { for a in 0..5 { } }", 21, "range(from, to)"},
    {"fn f() { a.push(1) }", 16, "x.f()"},
    {"fn f() { m[k]!.n = 1 }", 14, "assign it back"},
    {"let a = count(*)", 15, "count()"},
    {"let a = 1h30m", 9, "1h + 30m"},
    {"let a = { \"b\": 1 }", 11, "no quotes"},
    {"type T = decimal(10, 2)", 20, "only its scale"},
    {"type T = [int]", 10, "list<T>"},
    {"type T = { a?: int }", 13, "name: T?"},
    {"operator o() { let a = 1 }", 16, "`state`"},
    {"let a = \"caf\xE9\"", 13, "UTF-8"},
    {"// Totals.\rlet a = 1\r", 11, "CRLF"},
    {"let a = 1 // caf\xE9 \"", 17, "UTF-8"},
};

static void points_at_each_mistake_and_says_what_to_write(void **state) {
    (void)state;
    for (size_t i = 0; i < DF_COUNT(mistakes); i++) {
        const Diag *diag = only_finding(parse_text(mistakes[i].text));
        if (span_column(diag->span) != mistakes[i].column || !strstr(diag->hints.items[0], mistakes[i].in_hint))
            fail_msg("%s: column %u: %s", mistakes[i].text, span_column(diag->span), diag->hints.items[0]);
    }
}

static void folds_what_was_expected_into_a_phrase(void **state) {
    (void)state;
    assert_string_equal(only_finding(parse_text("let a = * 2"))->message, "expected an expression, found `*`");
    assert_string_equal(only_finding(parse_text("let a: = 2"))->message, "expected a type, found `=`");
    assert_string_equal(only_finding(parse_text("fn f() { 1 }"))->message, "expected a statement or `}`, found `1`");
    assert_string_equal(only_finding(parse_text("let a = f(b c)"))->message,
                        "expected an operator, `,` or `)`, found `c`");
}

static void shows_both_ends_of_an_unclosed_bracket(void **state) {
    (void)state;
    const Diag *diag = only_finding(parse_text("let a = b\n  |> map({ x: 1 }\n  |> f()\nlet c = 1"));
    assert_int_equal(span_line(diag->span), 2);
    assert_int_equal(span_line(diag->notes.items[0].span), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_at_each_mistake_and_says_what_to_write),
        cmocka_unit_test(folds_what_was_expected_into_a_phrase),
        cmocka_unit_test(shows_both_ends_of_an_unclosed_bracket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
