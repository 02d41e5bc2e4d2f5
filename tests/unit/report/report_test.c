#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/report/report.h"
#include "compiler/review/catalog.h"
#include "tests/unit/unit.h"

static df_arena arena;
static df_buffer out;
static Diags diags;

static int start_afresh(void **state) {
    (void)state;
    df_arena_reset(&arena);
    out.size = 0;
    diags = (Diags){.arena = &arena};
    return 0;
}

static Span find(const SourceFile *file, const char *part) {
    uint32_t start = (uint32_t)(strstr(file->text, part) - file->text);
    return (Span){file, start, start + (uint32_t)strlen(part)};
}

static Diag *report_on(const char *path, const char *text, const char *marked) {
    Span span = find(source_from_text(&arena, path, text, strlen(text)), marked);
    return diag_report(&diags, rule_named("unused"), span, "why");
}

static const char *output(void) { return df_arena_text(&arena, out.data, out.size); }

static void assert_holds(const char *part) {
    if (!strstr(output(), part)) fail_msg("no `%s` in:\n%s", part, output());
}

static void prints_the_line_a_marker_notes_and_hints(void **state) {
    (void)state;
    Diag *diag = report_on("a.dflow", "let one = 1\r\n\n\n\n\n\n\n\n\nlet two = 2\r\n", "one");
    diag_note(diag, find(diag->span.file, "2"), "see");
    diag_note(diag, (Span){0}, "first\nsecond");
    diag_hint(diag, "mend");
    report_text(&out, &diags, false);
    assert_string_equal(output(), "a.dflow:1:5: warning[unused]: why\n"
                                  "   1 | let one = 1\n"
                                  "     |     ^^^\n"
                                  "     = note: a.dflow:10:11: see\n"
                                  "  10 | let two = 2\n"
                                  "     |           -\n"
                                  "     = note: first\n"
                                  "             second\n"
                                  "     = hint: mend\n");
}

static void lines_the_marker_up_with_tabs_and_wide_characters(void **state) {
    (void)state;
    report_on("a.dflow", "\t\"e\u0301\u65E5\" + \"\u672C\"\nmore", "\"\u672C\"\nmore");
    report_text(&out, &diags, false);
    assert_string_equal(output(), "a.dflow:1:10: warning[unused]: why\n"
                                  "  1 |     \"e\u0301\u65E5\" + \"\u672C\"\n"
                                  "    |             ^^^^\n");
}

static void shows_a_window_on_a_long_line(void **state) {
    (void)state;
    report_on("a.dflow", df_arena_printf(&arena, "%5000s%5000s", "here", "end"), "here");
    report_text(&out, &diags, false);
    assert_holds("a.dflow:1:4997: ");
    assert_holds(df_arena_printf(&arena, "  1 | ...%54s%86s...\n    | %57s\n", "here", "", "^^^^"));
}

static void keeps_control_characters_from_the_terminal(void **state) {
    (void)state;
    diag_hint(report_on("a\n.dflow", "\033[2J\xFF x", "x"), "\033[2J");
    report_text(&out, &diags, false);
    assert_holds("a\uFFFD.dflow:1:7");
    assert_holds("| \uFFFD[2J\uFFFD x\n    |       ^\n");
    assert_null(strchr(output(), '\033'));
    report_text(&out, &diags, true);
    assert_holds("\033[1;33mwarning[unused]\033[0m");
}

static void wants_colour_only_on_a_terminal_without_no_color(void **state) {
    (void)state;
    int terminal = posix_openpt(O_RDWR | O_NOCTTY), ends[2];
    if (terminal < 0) skip();
    assert_int_equal(pipe(ends), 0);
    setenv("TERM", "xterm", 1);
    unsetenv("NO_COLOR");
    assert_true(report_wants_colour(terminal));
    assert_false(report_wants_colour(ends[1]));
    setenv("NO_COLOR", "1", 1);
    assert_false(report_wants_colour(terminal));
    close(terminal);
    close(ends[0]);
    close(ends[1]);
}

static void writes_json(void **state) {
    (void)state;
    report_json(&out, &diags);
    assert_string_equal(output(), "[]\n");
    out.size = 0;
    Diag *diag = report_on("a\"b.dflow", "\u00E9 one", "one");
    diag_note(diag, (Span){0}, "see");
    diag_hint(diag, "\\");
    report_json(&out, &diags);
    assert_string_equal(output(),
                        "[\n{\"file\":\"a\\\"b.dflow\",\"line\":1,\"column\":3,\"end_line\":1,\"end_column\":6,"
                        "\"severity\":\"warning\",\"rule\":\"unused\",\"message\":\"why\","
                        "\"notes\":[{\"message\":\"see\"}],\"hints\":[\"\\\\\"]}\n]\n");
}

static void writes_sarif_with_paths_as_uris(void **state) {
    (void)state;
    Diag *diag = report_on("my jobs/#1.dflow", "let one", "one");
    diag_note(diag, find(diag->span.file, "let"), "see");
    report_sarif(&out, &diags);
    char result[80];
    snprintf(result, sizeof result, "{\"ruleId\":\"unused\",\"ruleIndex\":%zu,\"level\":\"warning\"",
             rule_index(rule_named("unused")));
    assert_holds(result);
    assert_holds("{\"uri\":\"my%20jobs/%231.dflow\"},\"region\":{\"startLine\":1,\"startColumn\":5,");
    assert_holds("\"relatedLocations\":[{\"id\":0,");
}

static void keeps_a_github_annotation_on_one_line(void **state) {
    (void)state;
    diag_hint(report_on("a,b:c.dflow", "let one", "one"), "100%%\n::error::no");
    report_github(&out, &diags);
    assert_string_equal(output(), "::warning file=a%2Cb%3Ac.dflow,line=1,endLine=1,col=5,endColumn=8,title=unused::"
                                  "why%0Ahint: 100%25%0A::error::no\n");
}

static void sorts_findings_and_drops_repeats(void **state) {
    (void)state;
    report_on("b.dflow", "one\ntwo", "one");
    report_on("a.dflow", "one\ntwo", "two");
    report_on("a.dflow", "one\ntwo", "one");
    report_on("a.dflow", "one\ntwo", "two");
    diags_sort(&diags);
    assert_int_equal(diags.found.count, 3);
    assert_int_equal(diags.found.items[0]->span.start, 0);
    assert_int_equal(diags.found.items[1]->span.start, 4);
    assert_string_equal(diags.found.items[2]->span.file->path, "b.dflow");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(prints_the_line_a_marker_notes_and_hints, start_afresh),
        cmocka_unit_test_setup(lines_the_marker_up_with_tabs_and_wide_characters, start_afresh),
        cmocka_unit_test_setup(shows_a_window_on_a_long_line, start_afresh),
        cmocka_unit_test_setup(keeps_control_characters_from_the_terminal, start_afresh),
        cmocka_unit_test_setup(wants_colour_only_on_a_terminal_without_no_color, start_afresh),
        cmocka_unit_test_setup(writes_json, start_afresh),
        cmocka_unit_test_setup(writes_sarif_with_paths_as_uris, start_afresh),
        cmocka_unit_test_setup(keeps_a_github_annotation_on_one_line, start_afresh),
        cmocka_unit_test_setup(sorts_findings_and_drops_repeats, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
