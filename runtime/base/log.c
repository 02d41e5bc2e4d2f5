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

static void print_all(df_level level, const char *message) {
    fprintf(stderr, "%s%s\n", level == DF_WARNING ? "warning: " : "", message);
}

static void print_warnings(df_level level, const char *message) {
    if (level == DF_WARNING) print_all(level, message);
}

df_log *df_standard_error_log(bool is_quiet) { return is_quiet ? print_warnings : print_all; }
