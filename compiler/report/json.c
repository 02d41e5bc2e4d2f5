/* Findings as plain JSON and as SARIF. Both put one finding on a line. */
#include <ctype.h>
#include <string.h>

#include "compiler/base/prose.h"
#include "compiler/report/report.h"
#include "compiler/review/catalog.h"

static void write_place(df_buffer *out, Span span) {
    df_buffer_append_text(out, "\"file\":");
    prose_append_json(out, span.file->path);
    df_buffer_printf(out, ",\"line\":%u,\"column\":%u,\"end_line\":%u,\"end_column\":%u,", span_line(span),
                     span_column(span), span_line(span_after(span)), span_column(span_after(span)));
}

static void write_finding(df_buffer *out, const Diag *diag) {
    df_buffer_append_text(out, "{");
    write_place(out, diag->span);
    df_buffer_printf(out, "\"severity\":\"%s\",\"rule\":\"%s\",\"message\":", severity_name(diag->severity),
                     diag->rule->name);
    prose_append_json(out, diag->message);
    df_buffer_append_text(out, ",\"notes\":[");
    vec_each (note, diag->notes) {
        df_buffer_append_text(out, note == diag->notes.items ? "{" : ",{");
        if (note->span.file) write_place(out, note->span);
        df_buffer_append_text(out, "\"message\":");
        prose_append_json(out, note->message);
        df_buffer_append_text(out, "}");
    }
    df_buffer_append_text(out, "],\"hints\":[");
    vec_each (hint, diag->hints) {
        if (hint != diag->hints.items) df_buffer_append_text(out, ",");
        prose_append_json(out, *hint);
    }
    df_buffer_append_text(out, "]}");
}

static void write_each(df_buffer *out, const Diags *diags, void (*write)(df_buffer *out, const Diag *diag)) {
    df_buffer_append_text(out, "[");
    vec_each (diag, diags->found) {
        df_buffer_append_text(out, diag == diags->found.items ? "\n" : ",\n");
        write(out, *diag);
    }
    df_buffer_append_text(out, diags->found.count ? "\n]" : "]");
}

void report_json(df_buffer *out, const Diags *diags) {
    write_each(out, diags, write_finding);
    df_buffer_append_text(out, "\n");
}

static void write_uri(df_buffer *out, const char *path) {
    if (path[0] == '/') df_buffer_append_text(out, "file://");
    for (const unsigned char *next = (const unsigned char *)path; *next; next++) {
        df_buffer_printf(out, isalnum(*next) || strchr("/-._~", *next) ? "%c" : "%%%02X", *next);
    }
}

static void write_sarif_place(df_buffer *out, Span span) {
    df_buffer_append_text(out, "\"physicalLocation\":{\"artifactLocation\":{\"uri\":\"");
    write_uri(out, span.file->path);
    df_buffer_printf(out, "\"},\"region\":{\"startLine\":%u,\"startColumn\":%u,\"endLine\":%u,\"endColumn\":%u}}",
                     span_line(span), span_column(span), span_line(span_after(span)), span_column(span_after(span)));
}

static void write_sarif_notes(df_buffer *out, const Diag *diag) {
    int count = 0;
    vec_each (note, diag->notes) {
        if (!note->span.file) continue;
        df_buffer_printf(out, "%s{\"id\":%d,", count ? "," : "", count);
        count++;
        write_sarif_place(out, note->span);
        df_buffer_append_text(out, ",\"message\":{\"text\":");
        prose_append_json(out, note->message);
        df_buffer_append_text(out, "}}");
    }
}

static void write_sarif_result(df_buffer *out, const Diag *diag) {
    df_buffer_printf(out,
                     "{\"ruleId\":\"%s\",\"ruleIndex\":%zu,\"level\":\"%s\",\"message\":{\"text\":", diag->rule->name,
                     rule_index(diag->rule), severity_name(diag->severity));
    df_buffer text = {0};
    prose_append_finding(&text, diag);
    df_buffer_append(&text, "", 1);
    prose_append_json(out, text.data);
    df_buffer_free(&text);
    df_buffer_append_text(out, "},\"locations\":[{");
    write_sarif_place(out, diag->span);
    df_buffer_append_text(out, "}],\"relatedLocations\":[");
    write_sarif_notes(out, diag);
    df_buffer_append_text(out, "]}");
}

static void write_sarif_rule(df_buffer *out, const Rule *rule) {
    df_buffer_printf(out, "%s\n{\"id\":\"%s\",\"shortDescription\":{\"text\":", rule_index(rule) ? "," : "",
                     rule->name);
    prose_append_json(out, rule->summary);
    df_buffer_append_text(out, "},\"help\":{\"text\":");
    prose_append_json(out, rule->explanation);
    df_buffer_printf(out, "},\"defaultConfiguration\":{\"level\":\"%s\"}}", severity_name(rule->severity));
}

void report_sarif(df_buffer *out, const Diags *diags) {
    df_buffer_append_text(out, "{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\",\"version\":\"2.1.0\","
                               "\"runs\":[{\"columnKind\":\"unicodeCodePoints\",\"tool\":{\"driver\":{"
                               "\"name\":\"dflow\",\"version\":\"" DFLOW_VERSION "\",\"rules\":[");
    for (size_t i = 0; rule_at(i); i++) write_sarif_rule(out, rule_at(i));
    df_buffer_append_text(out, "\n]}},\"results\":");
    write_each(out, diags, write_sarif_result);
    df_buffer_append_text(out, "}]}\n");
}
