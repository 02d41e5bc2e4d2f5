#include "compiler/cli/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "compiler/base/prose.h"
#include "compiler/report/report.h"
#include "runtime/monitor/journal.h"

static bool is_json;

void messages_become_json(void) {
    is_json = true;
    df_journal_open(true, false);
}

int command_fail(df_code code, const char *format, ...) {
    df_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    df_buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    if (is_json)
        df_journal_tell_exit(code, message.data);
    else
        df_process_log(DF_ERROR, message.data);
    df_buffer_free(&message);
    return code;
}

int command_finish(df_status *status) {
    df_code code = status->code;
    if (code != DF_OK && *status->message) command_fail(code, "%s", status->message);
    df_status_clear(status);
    return code;
}

static void log_finding(const Diag *diag) {
    df_buffer message = {0}, fields = {0};
    prose_append_finding(&message, diag);
    df_buffer_append(&message, "", 1);
    df_buffer_printf(&fields, ",\"rule\":\"%s\",\"file\":", diag->rule->name);
    prose_append_json(&fields, diag->span.file->path);
    df_buffer_printf(&fields, ",\"line\":%u,\"column\":%u", span_line(diag->span), span_column(diag->span));
    df_level level = diag->severity == SEVERITY_ERROR ? DF_ERROR : DF_WARNING;
    df_journal_tell((df_journal_entry){level, "finding", message.data, .fields = fields.data});
    df_buffer_free(&message);
    df_buffer_free(&fields);
}

static int log_findings(const Diags *diags) {
    vec_each (diag, diags->found) log_finding(*diag);
    return diags->error_count ? command_fail(DF_BAD_DATA, "the pipeline has errors") : DF_OK;
}

int front_end_print(Diags *diags) {
    diags_sort(diags);
    if (is_json) return log_findings(diags);
    df_buffer out = {0};
    report_text(&out, diags, report_wants_colour(STDERR_FILENO));
    if (out.size) fwrite(out.data, 1, out.size, stderr);
    df_buffer_free(&out);
    return diags->error_count ? DF_BAD_DATA : DF_OK;
}
