#include <string.h>

#include "compiler/report/explanation.h"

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

void explain_rule(df_buffer *out, Rule rule) {
    const RuleInfo *info = rule_info(rule);
    const Explanation *explanation = explanation_of(rule);
    df_buffer_printf(out, "%s[%s]: %s\n\n", severity_name(info->severity), info->name, info->summary);
    append_wrapped(out, explanation->text, TERMINAL_WIDTH);
    df_buffer_append_text(out, "\nWrong:\n\n");
    append_indented(out, explanation->wrong);
    df_buffer_append_text(out, "\nRight:\n\n");
    append_indented(out, explanation->right);
    if (info->may_be_allowed)
        df_buffer_printf(out, "\nTo accept it, write `@allow(\"%s\")` before the declaration.\n", info->name);
}

void explain_list(df_buffer *out) {
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        const RuleInfo *info = rule_info(rule);
        df_buffer_printf(out, "%-20s%-9s%s\n", info->name, severity_name(info->severity), info->summary);
    }
}

static const char manual_opening[] =
    "# Rules\n\n"
    "<!-- Made by `dflow explain --markdown` from compiler/report/explanation.c. -->\n\n"
    "Every finding of `dflow check` belongs to one of these rules, and `dflow explain RULE` prints its entry.\n"
    "`@allow(\"rule\")` before a declaration silences a rule there, and `--allow rule` everywhere; only the rules "
    "marked\n"
    "below can be silenced. [Checking pipelines in CI](ci.md) describes the command.\n\n"
    "| Rule | Severity | Can be allowed | Finding |\n"
    "|---|---|---|---|\n";

void explain_manual(df_buffer *out) {
    df_buffer_append_text(out, manual_opening);
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        const RuleInfo *info = rule_info(rule);
        df_buffer_printf(out, "| [`%s`](#%s) | %s | %s | %s |\n", info->name, info->name, severity_name(info->severity),
                         info->may_be_allowed ? "yes" : "", info->summary);
    }
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        const Explanation *explanation = explanation_of(rule);
        df_buffer_printf(out, "\n## %s\n\n", rule_info(rule)->name);
        append_wrapped(out, explanation->text, MANUAL_WIDTH);
        df_buffer_printf(out, "\nWrong:\n\n```dflow\n%s```\n\nRight:\n\n```dflow\n%s```\n", explanation->wrong,
                         explanation->right);
    }
}
