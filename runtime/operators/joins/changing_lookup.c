/* A lookup whose right side changes while the job runs. Each left row meets the right rows that are there as it comes.
 */
#include "runtime/operators/joins/pairs.h"

static const df_type *describe(df_keyed *self) { return df_held_rows_type(self, DF_RIGHT); }

static bool change_table(df_keyed *self, const df_keyed_row *row) {
    df_entry *entry = df_write_entry(self, row, NULL);
    df_timeline *rows = df_entry_state(entry);
    if (row->stamp.deletes)
        df_release(self, rows, row);
    else
        df_hold_table_row(self, rows, row);
    if (df_timeline_is_empty(rows)) df_store_remove(&self->store, entry);
    return true;
}

static bool look_up(df_keyed *self, const df_keyed_row *row) {
    df_entry *entry;
    if (!df_find_entry(self, row, &entry)) return false;
    if (!entry) return !df_keeps_unmatched(self, DF_LEFT) || df_emit_pair(self, DF_LEFT, row->bytes, NULL, row->stamp);
    const df_timeline *rows = df_entry_state(entry);
    const df_held *match;
    for (df_spot spot = DF_FIRST_SPOT; (match = df_held_at(rows, spot)); spot = df_timeline_next(rows, spot))
        if (!df_emit_pair(self, DF_LEFT, row->bytes, &match->bytes, row->stamp)) return false;
    return true;
}

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    if (df_can_never_show(self, row)) return true;
    return row->input == DF_LEFT ? look_up(self, row) : change_table(self, row);
}

const df_operator df_changing_lookup = {.describe = describe, .on_row = on_row};
