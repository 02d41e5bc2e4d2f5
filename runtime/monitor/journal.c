#include "runtime/monitor/journal.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <dflow/print.h>
#include <dflow/time.h>

#include "runtime/base/clock.h"
#include "runtime/base/console.h"
#include "runtime/base/fatal.h"
#include "runtime/monitor/wording.h"

#define JSON_LINE "{\"time\":\"%s\",\"level\":\"%s\",\"event\":\"%s\",\"message\":%s%s}\n"

static struct { bool is_json, is_quiet; } journal;

static const char *print_time(char *room) {
    *df_print_timestamp(room, df_wall_clock() / DF_MILLISECOND * DF_MILLISECOND) = '\0';
    return room;
}

/* It may allocate nothing. */
static void tell_last_words(const char *message) {
    char time[DF_PRINT_ROOM + 1], quoted[DF_LAST_WORDS_BYTES + 2], line[sizeof time + sizeof quoted + 128];
    snprintf(quoted, sizeof quoted, "\"%s\"", message);
    if (journal.is_json)
        snprintf(line, sizeof line, JSON_LINE, print_time(time), "error", "exit", quoted, ",\"exit_status\":3");
    else
        snprintf(line, sizeof line, "error: %s\n", message);
    df_console_write_message(line, strlen(line));
    _exit(DF_OUTSIDE);
}

void df_journal_open(bool is_json, bool is_quiet) {
    journal.is_json = is_json;
    journal.is_quiet = is_quiet;
    df_process_log = df_journal_say;
    df_on_giving_up = tell_last_words;
    if (!is_json && !is_quiet) df_console_open();
}

static void format_json(df_buffer *text, df_journal_entry entry) {
    static const char *const levels[] = {[DF_NOTICE] = "info", [DF_WARNING] = "warning", [DF_ERROR] = "error"};
    char time[DF_PRINT_ROOM + 1];
    df_arena arena = {0};
    df_buffer_printf(text, JSON_LINE, print_time(time), levels[entry.level], entry.event,
                     df_json_quoted(&arena, entry.message), entry.fields ? entry.fields : "");
    df_arena_free(&arena);
}

void df_journal_format(df_buffer *text, df_journal_entry entry) {
    if (journal.is_quiet && entry.level == DF_NOTICE && !entry.is_vital) return;
    if (journal.is_json)
        format_json(text, entry);
    else
        df_buffer_printf(text, "%s%s\n", df_level_prefix(entry.level), entry.message);
}

void df_journal_tell(df_journal_entry entry) {
    df_buffer text = {0};
    df_journal_format(&text, entry);
    if (text.size) df_console_write_message(text.data, text.size);
    df_buffer_free(&text);
}

void df_journal_say(df_level level, const char *message) {
    df_journal_tell((df_journal_entry){level, "message", .message = message});
}

void df_journal_tell_exit(df_code code, const char *message) {
    char fields[32];
    snprintf(fields, sizeof fields, ",\"exit_status\":%d", code);
    bool was_stopped = code == DF_INTERRUPTED || code == DF_TERMINATED;
    df_journal_tell((df_journal_entry){was_stopped ? DF_NOTICE : DF_ERROR, "exit", message, fields, .is_vital = true});
}
