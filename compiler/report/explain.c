#include "compiler/report/explain.h"

#include <string.h>

#include "compiler/review/catalog.h"

enum { TERMINAL_WIDTH = 100, MANUAL_WIDTH = 120 };

static void append_wrapped(df_buffer *out, const char *text, size_t width) {
    for (size_t column = 0; *text; text += strspn(text, " ")) {
        size_t size = strcspn(text, " ");
        bool fits = column + 1 + size <= width;
        if (column) df_buffer_append_text(out, fits ? " " : "\n");
        column = column && fits ? column + 1 + size : size;
        df_buffer_append(out, text, size);
        text += size;
    }
    df_buffer_append_text(out, "\n");
}

static void append_indented(df_buffer *out, const char *code) {
    for (const char *end; (end = strchr(code, '\n')); code = end + 1) {
        df_buffer_printf(out, "%s%.*s\n", end == code ? "" : "    ", (int)(end - code), code);
    }
}

void explain_rule(df_buffer *out, const Rule *rule) {
    df_buffer_printf(out, "%s[%s]: %s\n\n", severity_name(rule->severity), rule->name, rule->summary);
    append_wrapped(out, rule->explanation, TERMINAL_WIDTH);
    df_buffer_append_text(out, "\nWrong:\n\n");
    append_indented(out, rule->wrong);
    df_buffer_append_text(out, "\nRight:\n\n");
    append_indented(out, rule->right);
    if (rule_may_be_allowed(rule))
        df_buffer_printf(out, "\nTo accept it, write `@allow(\"%s\")` before the declaration.\n", rule->name);
}

void explain_list(df_buffer *out) {
    for (size_t i = 0; rule_at(i); i++) {
        const Rule *rule = rule_at(i);
        df_buffer_printf(out, "%-20s%-9s%s\n", rule->name, severity_name(rule->severity), rule->summary);
    }
}

static const char manual_opening[] =
    "# Rules\n\n"
    "<!-- Made by `dflow explain --markdown` from compiler/rules/. -->\n\n"
    "Every finding of `dflow check` belongs to one of these rules, and `dflow explain RULE` prints its entry.\n"
    "`@allow(\"rule\")` before a declaration silences a rule there, and `--allow rule` everywhere; only the rules "
    "marked\n"
    "below can be silenced. [Checking pipelines in CI](ci.md) describes the command.\n\n"
    "| Rule | Severity | Can be allowed | Finding |\n"
    "|---|---|---|---|\n";

void explain_manual(df_buffer *out) {
    df_buffer_append_text(out, manual_opening);
    for (size_t i = 0; rule_at(i); i++) {
        const Rule *rule = rule_at(i);
        df_buffer_printf(out, "| [`%s`](#%s) | %s | %s | %s |\n", rule->name, rule->name, severity_name(rule->severity),
                         rule_may_be_allowed(rule) ? "yes" : "", rule->summary);
    }
    for (size_t i = 0; rule_at(i); i++) {
        const Rule *rule = rule_at(i);
        df_buffer_printf(out, "\n## %s\n\n", rule->name);
        append_wrapped(out, rule->explanation, MANUAL_WIDTH);
        df_buffer_printf(out, "\nWrong:\n\n```dflow\n%s```\n\nRight:\n\n```dflow\n%s```\n", rule->wrong, rule->right);
    }
}
