/* `ordered`: rows wait until the watermark has passed them. Late rows were left out upstream. */
#include "runtime/operators/keyed/held.h"

static const df_type *describe(df_keyed *self) { return df_held_rows_type(self, 0); }

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    df_entry *entry = df_write_entry(self, row, NULL);
    df_hold_in_order(self, df_entry_state(entry), row);
    df_wake_after(self, entry, row->stamp.time);
    return true;
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    df_timeline *waiting = df_entry_state(entry);
    while (df_timeline_first_time(waiting) < watermark) {
        if (df_should_pause(self)) return DF_MORE;
        const df_held *row = df_take_first_held(waiting);
        if (!df_emit(self, row->bytes, df_held_stamp(self, row))) return DF_FAILED;
    }
    df_wake_after(self, entry, df_timeline_first_time(waiting));
    if (df_timeline_is_empty(waiting)) df_store_remove(&self->store, entry);
    return DF_DONE;
}

const df_operator df_ordered = {.describe = describe, .on_row = on_row, .on_due = on_due};
