#include "runtime/base/log.h"

#include <stdarg.h>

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
