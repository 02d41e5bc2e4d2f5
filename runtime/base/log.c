#include "runtime/base/log.h"

#include <stdarg.h>
#include <stdio.h>

#include <dflow/buffer.h>

void df_say(df_log *log, df_level level, const char *format, ...) {
    if (!log) return;
    df_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    df_buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    log(level, message.data);
    df_buffer_free(&message);
}

const char *df_level_prefix(df_level level) {
    return level == DF_ERROR ? "error: " : level == DF_WARNING ? "warning: " : "";
}

static void print_all(df_level level, const char *message) {
    fprintf(stderr, "%s%s\n", df_level_prefix(level), message);
}

static void print_warnings(df_level level, const char *message) {
    if (level != DF_NOTICE) print_all(level, message);
}

df_log *df_process_log = print_all;

df_log *df_standard_error_log(bool is_quiet) { return is_quiet ? print_warnings : print_all; }
