#include "runtime/operators/late.h"

#include <inttypes.h>

static uint64_t out_of_order(df_late_rows late) { return late.count - late.left_behind; }

void df_late_rows_merge(df_late_rows *late, df_late_rows more) {
    /* The tie is settled by place, so the warning is the same whichever thread saw which row. */
    bool is_worse =
        more.overshoot != late->overshoot ? more.overshoot > late->overshoot : more.raised_by < late->raised_by;
    if (out_of_order(more) && (is_worse || !out_of_order(*late))) {
        late->overshoot = more.overshoot;
        late->raised_by = more.raised_by;
    }
    late->count += more.count;
    late->left_behind += more.left_behind;
}

/* Rounded up to a unit that is at most a tenth of it. */
static void write_lag(df_buffer *text, int64_t micros) {
    static const struct {
        const char *name;
        int64_t micros;
    } units[] = {{"d", 86400000000}, {"h", 3600000000}, {"m", 60000000}, {"s", 1000000}, {"ms", 1000}, {"us", 1}};
    size_t unit = 0;
    while (unit + 1 < DF_COUNT(units) && micros / units[unit].micros < 10) unit++;
    df_buffer_printf(text, "%" PRId64 "%s", (micros - 1) / units[unit].micros + 1, units[unit].name);
}

void df_describe_late_rows(df_buffer *text, const df_late_plan *plan, df_late_rows late, const char *raised_by) {
    bool one = late.count == 1;
    df_buffer_printf(text, "%s: %" PRIu64 " late %s left out of the %s of `%s`\n", plan->place, late.count,
                     one ? "row was" : "rows were", plan->what, plan->name);
    if (raised_by)
        df_buffer_printf(text, "  the row at %s had raised the watermark past %s\n", raised_by,
                         one ? "it" : "the latest");
    if (late.left_behind)
        df_buffer_printf(text, "  %" PRIu64 " came from input that was idle, or not yet there, while time went on\n",
                         late.left_behind);
    df_buffer_append_text(text, "  hint: ");
    if (late.left_behind)
        df_buffer_printf(text, "a longer `idle` waits for quiet input%s", out_of_order(late) ? ", and " : "");
    if (out_of_order(late)) {
        df_buffer_append_text(text, "`lag: ");
        write_lag(text, plan->lag + late.overshoot + 1);
        df_buffer_printf(text, "` would have kept %s", late.left_behind ? "the rest" : one ? "it" : "them");
    }
    df_buffer_printf(text, "; or name the %s with `let` and send `late(...)` to a sink", plan->what);
}
