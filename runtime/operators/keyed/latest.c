/* `latest`: a table of each key's last row. */
#include <dflow/strings.h>

#include "runtime/operators/keyed/shown.h"

typedef struct latest_row {
    df_held last;
    /* A table that is given only once it is final has no more than that. */
    int64_t changed_at;
    df_shown shown;
    df_timeline rows; /* All of them, if they can leave. */
} latest_row;

static const df_type *describe(df_keyed *self) {
    const df_type *last = df_held_type(self, self->plan->row);
    if (!self->plan->is_changing)
        return DF_RECORD_TYPE(&self->types, sizeof(df_held), DF_MEMBER(latest_row, last, last));
    return DF_RECORD_TYPE(&self->types, sizeof(latest_row), DF_MEMBER(latest_row, last, last),
                          DF_MEMBER(latest_row, changed_at, &df_timestamp_type),
                          DF_MEMBER(latest_row, shown, df_shown_type(self)),
                          DF_MEMBER(latest_row, rows, df_held_rows_type(self, 0)));
}

static void keep_if_later(df_keyed *self, latest_row *state, const df_keyed_row *row, bool is_first) {
    df_held next = df_as_held(row);
    if (!is_first && df_compare_held(self, 0, &next, &state->last) < 0) return;
    next.bytes = df_str_keep(df_state_arena(self), next.bytes);
    state->last = next;
}

/* It has no time of its own, so it deletes whatever has come before it. */
static bool on_tombstone(df_keyed *self, const df_keyed_row *row) {
    df_entry *entry;
    if (!df_find_entry(self, row, &entry)) return false;
    if (!entry) return true;
    latest_row *state = df_entry_state(entry);
    if (self->plan->is_changing &&
        !df_show(self, &state->shown, NULL, df_greatest(state->changed_at, row->stamp.watermark)))
        return false;
    df_store_remove(&self->store, entry);
    return true;
}

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    if (row->stamp.deletes && !self->plan->inputs[0].retracts) return on_tombstone(self, row);
    bool is_new;
    df_entry *entry = df_write_entry(self, row, &is_new);
    if (!entry) return false;
    latest_row *state = df_entry_state(entry);
    if (is_new || !self->plan->inputs[0].retracts) keep_if_later(self, state, row, is_new);
    if (!self->plan->is_changing) return true;

    if (row->stamp.deletes)
        df_release(self, &state->rows, row);
    else if (self->plan->inputs[0].retracts)
        df_hold_in_order(self, &state->rows, row);
    state->changed_at = df_stamp_moment(row->stamp);
    df_wake_soon(self, entry);
    return true;
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    (void)watermark;
    latest_row *state = df_entry_state(entry);
    if (!self->plan->is_changing)
        return df_result_of(df_emit(self, state->last.bytes, df_held_stamp(self, &state->last)));
    const df_held *last = self->plan->inputs[0].retracts ? df_timeline_last(&state->rows, sizeof *last) : &state->last;
    if (!df_show(self, &state->shown, last, state->changed_at)) return DF_FAILED;
    if (!last) df_store_remove(&self->store, entry);
    return DF_DONE;
}

static bool on_expiry(df_keyed *self, df_entry *entry) {
    latest_row *state = df_entry_state(entry);
    return df_show(self, &state->shown, NULL, self->plan->is_timed ? entry->expires : DF_START_OF_TIME);
}

const df_operator df_latest = {.describe = describe, .on_row = on_row, .on_due = on_due, .on_expiry = on_expiry};
