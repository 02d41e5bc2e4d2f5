#include "runtime/connectors/patience.h"

#include <signal.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include <dflow/arena.h>
#include <dflow/print.h>
#include <dflow/time.h>

#define QUIET_TIME (3 * DF_SECOND)
#define UNBROKEN_TIME (500 * DF_MILLISECOND) /* A shorter wait is no reason to stop without a last checkpoint. */

bool df_check_signals(df_status *status) {
    sigset_t pending;
    sigpending(&pending);
    if (sigismember(&pending, SIGINT)) return df_fail(status, DF_INTERRUPTED, "stopped by Ctrl-C");
    return !sigismember(&pending, SIGTERM) || df_fail(status, DF_TERMINATED, "stopped by SIGTERM");
}

bool df_outage_bear(df_outage *outage, int64_t patience, df_log *log, const char *cause, df_status *status,
                    const char *format, ...) {
    int64_t waited = df_steady_clock() - outage->since;
    if (waited >= patience || (waited >= QUIET_TIME && !outage->has_warned)) {
        df_arena arena = {0};
        va_list arguments;
        va_start(arguments, format);
        const char *wish = df_arena_vprintf(&arena, format, arguments);
        va_end(arguments);
        char limit[DF_PRINT_ROOM + 1];
        *df_print_duration_literal(limit, patience) = '\0';
        if (waited >= patience)
            df_fail(status, DF_OUTSIDE, "cannot %s, after trying for %s: %s", wish, limit, cause);
        else
            df_say(log, DF_WARNING, "cannot %s, and will try for %s: %s", wish, limit, cause);
        df_arena_free(&arena);
    }
    outage->has_warned = waited >= QUIET_TIME;
    return waited < patience && (waited < UNBROKEN_TIME || df_check_signals(status));
}

void df_outage_pause(const df_outage *outage) {
    usleep((useconds_t)df_least(20 * DF_MILLISECOND + (df_steady_clock() - outage->since) / 4, DF_SECOND - 1));
}
