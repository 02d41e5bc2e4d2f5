#include <stdio.h>
#include <string.h>

#include "tests/unit/syntax/parsing.h"
#include "tests/unit/unit.h"

static Parsed parse_sound(const char *text) {
    Parsed parsed = parse_text(text);
    if (parsed.diags.found.count) fail_msg("%s: %s", text, parsed.diags.found.items[0]->message);
    return parsed;
}

static const AstExpr *expression(const char *text) {
    char line[200];
    snprintf(line, sizeof line, "let v = %s", text);
    return parse_sound(line).file->declarations.items[0]->value;
}

static void assert_covers(Span span, const char *text) {
    assert_int_equal(span.end - span.start, strlen(text));
    assert_memory_equal(span_text(span), text, strlen(text));
}

static void follows_the_order_of_operators(void **state) {
    (void)state;
    const AstExpr *expr = expression("if p then q else a || b && c == d ?? try e + f * -g! as int");
    assert_int_equal(expr->kind, AST_IF);
    expr = expr->choice.otherwise;
    static const AstExprKind loosest_first[] = {AST_OR,  AST_AND, AST_EQUAL,   AST_COALESCE,
                                                AST_TRY, AST_ADD, AST_MULTIPLY};
    for (size_t i = 0; i < DF_COUNT(loosest_first); i++) {
        assert_int_equal(expr->kind, loosest_first[i]);
        expr = expr->kind == AST_TRY ? expr->operand : expr->binary.right;
    }
    assert_int_equal(expr->kind, AST_CAST);
    assert_int_equal(expr->cast.value->kind, AST_NEGATE);
    assert_int_equal(expr->cast.value->operand->kind, AST_UNWRAP);
    assert_covers(expression("a - b - c")->binary.left->span, "a - b");
    assert_covers(expression("a ?? b ?? c")->binary.right->span, "b ?? c");
}

static void rewrites_pipes_and_short_fields(void **state) {
    (void)state;
    const AstExpr *call = expression("xs |> f() |> g({ .c.d, ...r }, by: 1)");
    assert_covers(call->span, "g({ .c.d, ...r }, by: 1)");
    assert_true(call->call.is_piped);
    assert_int_equal(call->call.arguments.count, 3);
    assert_string_equal(call->call.arguments.items[0].value->call.callee.text, "f");
    assert_string_equal(call->call.arguments.items[2].name.text, "by");
    const AstEntry *entries = call->call.arguments.items[1].value->entries.items;
    assert_string_equal(entries[0].name.text, "d");
    assert_int_equal(entries[0].value->field.record->field.record->kind, AST_IT);
    assert_null(entries[1].name.text);
    assert_string_equal(expression(".`unit price`")->field.name.text, "unit price");
}

static void reads_numbers(void **state) {
    (void)state;
    assert_true(expression("-9_223_372_036_854_775_808")->number.integer == INT64_MIN);
    assert_int_equal(expression("- -9223372036854775808")->kind, AST_NEGATE);
    AstNumber huge = expression("9223372036854775808")->number;
    assert_false(huge.fits_int);
    assert_string_equal(huge.text, "9223372036854775808");
    AstNumber fraction = expression("-1_000.50")->number;
    assert_string_equal(fraction.text, "-1000.50");
    assert_true(fraction.real == -1000.5 && !fraction.fits_int);
    assert_false(expression("1e6")->number.fits_int);
}

static void reads_durations_and_timestamps(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int64_t microseconds;
    } cases[] = {
        {"1us", 1},
        {"250ms", 250000},
        {"-5s", -5000000},
        {"10m", 600000000},
        {"2h", 7200000000},
        {"1_0d", 864000000000},
        {"@1970-01-02", 86400000000},
        {"@1969-12-31T23:59:59.5Z", -500000},
        {"@1970-01-01T00:00:00.000001Z", 1},
        {"@1970-01-01T02:00:00+02:00", 0},
        {"@1970-01-01T00:00:00-00:30", 1800000000},
        {"@2024-02-29", 1709164800000000},
    };
    for (size_t i = 0; i < DF_COUNT(cases); i++)
        assert_int_equal(expression(cases[i].text)->microseconds, cases[i].microseconds);
}

static void reads_strings(void **state) {
    (void)state;
    static const char wanted[] = "a\"\\$\n\r\t\0\xF0\x9F\x98\x80 $5";
    df_str text = expression("\"a\\\"\\\\\\$\\n\\r\\t\\0\\u{1F600} $5\"")->text;
    assert_int_equal(text.size, sizeof wanted - 1);
    assert_memory_equal(text.data, wanted, sizeof wanted);
    assert_string_equal(expression("r\"\\d+\"")->text.data, "\\d+");
    assert_string_equal(expression("r#\"say \"hi\"\"#")->text.data, "say \"hi\"");
    assert_int_equal(expression("\"\"")->text.size, 0);
    AstExprs pieces = expression("\"id ${ { a: 1 }.a }!\"")->items;
    assert_int_equal(pieces.count, 3);
    assert_int_equal(pieces.items[1]->kind, AST_FIELD);
    assert_string_equal(pieces.items[2]->text.data, "!");
}

static void keeps_documentation_attributes_and_comments(void **state) {
    (void)state;
    const AstFile *file =
        parse_sound("\xEF\xBB\xBF/// First.\r\n///\r\n// Aside.\r\n@allow(\"unused\")\r\n/// Last.\r\n"
                    "fn f() { /// Inside.\r\n}\r\n//// Rule.\r\nlet b = 1 // End.")
            .file;
    const AstDeclaration *first = file->declarations.items[0];
    assert_string_equal(first->documentation, "First.\n\nLast.");
    assert_string_equal(first->attributes.items[0].name.text, "allow");
    assert_int_equal(span_line(first->span), 6);
    assert_ptr_equal(ast_declaration_at(file, first->span.end - 1), first);
    assert_null(ast_declaration_at(file, first->span.end));
    assert_null(file->declarations.items[1]->documentation);
    assert_int_equal(file->comments.count, 7);
    assert_covers(file->comments.items[0], "/// First.");
    assert_int_equal(span_column(file->comments.items[0]), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_order_of_operators),
        cmocka_unit_test(rewrites_pipes_and_short_fields),
        cmocka_unit_test(reads_numbers),
        cmocka_unit_test(reads_durations_and_timestamps),
        cmocka_unit_test(reads_strings),
        cmocka_unit_test(keeps_documentation_attributes_and_comments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
