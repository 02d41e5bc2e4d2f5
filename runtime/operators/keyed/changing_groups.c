/* An aggregate whose table is given as it changes: one without a window, or one whose windows allow lateness. A group's
 * row is brought up to date once for each batch that touches it. */
#include "runtime/operators/keyed/by_window.h"
#include "runtime/operators/keyed/folding.h"
#include "runtime/operators/keyed/shown.h"

typedef struct group {
    int64_t row_count, changed_at;
    bool has_changed;
    df_shown shown;
    df_timeline rows; /* Where the result must be computed anew when one leaves. `state` is then unused. */
    _Alignas(DF_ARENA_ALIGNMENT) char state[];
} group;

/* After a `ttl` has run out, only the rows themselves tell whether a deletion is of one that was counted. */
static bool keeps_rows(const df_keyed_plan *plan) {
    return plan->inputs[0].retracts && (!plan->fold->remove || plan->ttl);
}

static const df_type *describe(df_keyed *self) {
    const df_type *state = self->plan->fold->state;
    return DF_RECORD_TYPE(&self->types, sizeof(group) + state->size, DF_MEMBER(group, row_count, &df_int_type),
                          DF_MEMBER(group, changed_at, &df_timestamp_type),
                          DF_MEMBER(group, has_changed, &df_bool_type), DF_MEMBER(group, shown, df_shown_type(self)),
                          DF_MEMBER(group, rows, df_held_rows_type(self, 0)), DF_MEMBER(group, state, state));
}

static bool apply(df_keyed *self, group *own, const df_keyed_row *row) {
    const df_fold *fold = self->plan->fold;
    bool deletes = row->stamp.deletes, is_kept = keeps_rows(self->plan);
    if (deletes && !(is_kept ? df_release(self, &own->rows, row) : own->row_count > 0)) return true;
    own->row_count += deletes ? -1 : 1;
    if (is_kept && !deletes) df_hold_table_row(self, &own->rows, row);
    if (is_kept) return true;
    /* Starting afresh leaves no rounding behind. */
    if (!own->row_count) return fold->start(&self->stage, df_state_arena(self), own->state);
    return (deletes ? fold->remove : fold->add)(&self->stage, df_state_arena(self), own->state, row->bytes, row->stamp);
}

static df_entry *change_group(df_keyed *self, const df_keyed_row *row) {
    bool is_new;
    df_entry *entry = df_write_entry(self, row, &is_new);
    if (!entry) return NULL;
    group *own = df_entry_state(entry);
    if (is_new && !self->plan->fold->start(&self->stage, df_state_arena(self), own->state)) return NULL;
    own->has_changed = true;
    own->changed_at = df_stamp_moment(row->stamp);
    return apply(self, own, row) ? entry : NULL;
}

static bool change_windows(df_keyed *self, const df_keyed_row *row) {
    df_windows windows = self->plan->windows;
    df_range range = df_windows_holding(&self->stage.context, windows, row->stamp.time);
    if (!df_keep_open_windows(windows, &range, row->stamp.watermark)) return true; /* It was judged upstream. */
    for (int64_t window = range.first; window <= range.last; window++) {
        df_keyed_row placed = df_row_in_window(self, row, window);
        df_entry *entry = change_group(self, &placed);
        if (!entry) return false;
        df_wake_at(self, entry, df_window_end(windows, window));
    }
    return true;
}

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    if (self->plan->windows.size) return change_windows(self, row);
    df_entry *entry = change_group(self, row);
    if (entry) df_wake_soon(self, entry);
    return entry;
}

static bool show_result(df_keyed *self, group *own, df_fold_subject subject, int64_t time) {
    if (!own->has_changed) return true;
    own->has_changed = false;
    if (!own->row_count) return df_show(self, &own->shown, NULL, own->changed_at);
    const void *state = keeps_rows(self->plan)
                            ? df_fold_rows(self, &own->rows, DF_FIRST_SPOT, df_timeline_end(&own->rows))
                            : own->state;
    df_held row = {.time = time};
    return state && df_fold_result(self, subject, state, &row.bytes) &&
           df_show(self, &own->shown, &row, own->changed_at);
}

static bool show_window(df_keyed *self, df_entry *entry, int64_t watermark) {
    df_fold_subject window = df_window_of_entry(self, entry);
    if (!show_result(self, df_entry_state(entry), window, window.window_end - 1)) return false;
    int64_t closes_at = window.window_end + self->plan->windows.lateness;
    if (closes_at <= watermark)
        df_store_remove(&self->store, entry);
    else
        df_wake_at(self, entry, closes_at);
    return true;
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    if (self->plan->windows.size) return df_result_of(show_window(self, entry, watermark));
    group *own = df_entry_state(entry);
    if (!show_result(self, own, (df_fold_subject){.key = df_entry_key(df_scratch_arena(self), entry)}, 0))
        return DF_FAILED;
    if (!own->row_count) df_store_remove(&self->store, entry);
    return DF_DONE;
}

static bool on_expiry(df_keyed *self, df_entry *entry) {
    group *own = df_entry_state(entry);
    return df_show(self, &own->shown, NULL, self->plan->is_timed ? entry->expires : DF_START_OF_TIME);
}

const df_operator df_changing_groups = {
    .describe = describe, .on_row = on_row, .on_due = on_due, .on_expiry = on_expiry};
