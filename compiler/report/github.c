#include <string.h>

#include "compiler/base/prose.h"
#include "compiler/report/report.h"

/* Takes the text out of `text`. Its glyphs leave no line end but "\n", and no zero byte. */
static void write_escaped(df_buffer *out, df_buffer *text, const char *special) {
    for (size_t i = 0; i < text->size; i++) {
        df_buffer_printf(out, strchr(special, text->data[i]) ? "%%%02X" : "%c", text->data[i]);
    }
    df_buffer_free(text);
}

static void write_annotation(df_buffer *out, const Diag *diag) {
    Span start = diag->span, end = span_after(start);
    df_buffer path = {0}, message = {0};
    prose_append(&path, start.file->path);
    prose_append_finding(&message, diag);

    df_buffer_printf(out, "::%s file=", severity_name(diag->severity));
    write_escaped(out, &path, "%:,");
    df_buffer_printf(out, ",line=%u,endLine=%u", span_line(start), span_line(end));
    if (span_line(start) == span_line(end)) /* GitHub takes columns only within one line. */
        df_buffer_printf(out, ",col=%u,endColumn=%u", span_column(start), span_column(end));
    df_buffer_printf(out, ",title=%s::", diag->rule->name);
    write_escaped(out, &message, "%\n");
    df_buffer_append_text(out, "\n");
}

void report_github(df_buffer *out, const Diags *diags) {
    vec_each (diag, diags->found) write_annotation(out, *diag);
}
