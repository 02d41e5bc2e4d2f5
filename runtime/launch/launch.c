#include <dflow/job.h>

bool df_launch_fault(df_launch *launch) {
    return df_fail(&launch->status, DF_BAD_DATA, "%s: %s", launch->context.fault.place, launch->context.fault.message);
}

bool df_launch_refuse(df_launch *launch, const char *place, df_str message) {
    return df_fail(&launch->status, DF_BAD_USAGE, "%s: %.*s", place, (int)message.size, message.data);
}

bool df_launch_configure(df_launch *launch, const char *place, df_format_plan *format, const df_type *row) {
    df_status cause = {0};
    format->codec = format->format->configure(&launch->context.arena, format->settings, row, &cause);
    if (format->codec) return true;
    df_fail(&launch->status, cause.code, "%s: %s", place, cause.message);
    df_status_clear(&cause);
    return false;
}
