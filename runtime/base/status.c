#include <dflow/status.h>

#include <stdarg.h>
#include <stdio.h>

bool df_fail(df_status *status, df_code code, const char *format, ...) {
    if (status->code != DF_OK) return false;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&status->message, format, arguments) < 0) df_out_of_memory();
    va_end(arguments);
    status->code = code;
    return false;
}

bool df_fail_with(df_status *status, const df_status *cause) {
    return df_fail(status, cause->code, "%s", cause->message);
}

void df_status_clear(df_status *status) {
    df_free(status->message);
    *status = (df_status){0};
}
