/* A join over all rows of a key, or of a key and window.
 *
 * An entry is at first closed, and only gathers rows. When it opens it gives all its pairs, and from then on it follows
 * each change. A window opens at its end, and is forgotten once it allows no more lateness. A table that is given only
 * once it is final opens last of all. Any other join is open from the start. */
#include "runtime/operators/joins/pairs.h"
#include "runtime/operators/keyed/by_window.h"

typedef struct joined_key {
    df_sides sides;
    bool is_open;
} joined_key;

static const df_type *describe(df_keyed *self) {
    return DF_RECORD_TYPE(&self->types, sizeof(joined_key), DF_MEMBER(joined_key, sides, df_sides_type(self)),
                          DF_MEMBER(joined_key, is_open, &df_bool_type));
}

static bool is_open_from_start(const df_keyed *self) {
    return !self->plan->windows.size && (self->plan->is_changing || !df_keeps_unmatched(self, DF_LEFT));
}

/* One row's coming or going, in an open entry. */
typedef struct change {
    df_keyed *self;
    const df_keyed_row *row;
    int64_t window_end;
} change;

/* Pairs of a stream can be late only if one of their rows was, which its `mark` remembers. */
static df_stamp stamp_for(change made, int64_t time, const df_held *partner, bool deletes) {
    const df_keyed_plan *plan = made.self->plan;
    df_stamp stamp = made.row->stamp;
    int64_t watermark =
        plan->is_changing || !partner ? df_stamp_moment(stamp) : df_greatest(stamp.watermark, partner->mark);
    return (df_stamp){plan->windows.size ? made.window_end - 1 : time, watermark, .deletes = deletes};
}

static bool change_pairs(change made, const df_timeline *partners) {
    const df_keyed_row *row = made.row;
    if (df_timeline_is_empty(partners) && df_keeps_unmatched(made.self, row->input))
        return df_emit_pair(made.self, row->input, row->bytes, NULL,
                            stamp_for(made, row->stamp.time, NULL, row->stamp.deletes));
    const df_held *partner;
    for (df_spot spot = DF_FIRST_SPOT; (partner = df_held_at(partners, spot));
         spot = df_timeline_next(partners, spot)) {
        df_stamp stamp = stamp_for(made, df_greatest(row->stamp.time, partner->time), partner, row->stamp.deletes);
        if (!df_emit_pair(made.self, row->input, row->bytes, &partner->bytes, stamp)) return false;
    }
    return true;
}

/* The row is the first or the last of its side, so the other side's rows gain or lose their only match. */
static bool change_unmatched(change made, const df_timeline *partners) {
    uint32_t side = df_other_side(made.row->input);
    if (!df_keeps_unmatched(made.self, side)) return true;
    const df_held *partner;
    for (df_spot spot = DF_FIRST_SPOT; (partner = df_held_at(partners, spot)); spot = df_timeline_next(partners, spot))
        if (!df_emit_pair(made.self, side, partner->bytes, NULL,
                          stamp_for(made, partner->time, partner, !made.row->stamp.deletes)))
            return false;
    return true;
}

static bool put_in(change made, joined_key *own) {
    df_timeline *rows = &own->sides.rows[made.row->input], *partners = &own->sides.rows[df_other_side(made.row->input)];
    bool is_first = df_timeline_is_empty(rows);
    df_hold_table_row(made.self, rows, made.row)->mark = made.row->sent_watermark;
    return !own->is_open || ((!is_first || change_unmatched(made, partners)) && change_pairs(made, partners));
}

static bool take_out(change made, joined_key *own) {
    df_timeline *rows = &own->sides.rows[made.row->input], *partners = &own->sides.rows[df_other_side(made.row->input)];
    if (!df_release(made.self, rows, made.row)) return true;
    return change_pairs(made, partners) && (!df_timeline_is_empty(rows) || change_unmatched(made, partners));
}

static int64_t opens_at(const df_keyed *self, int64_t window_end) {
    return window_end + (self->plan->is_changing ? 0 : self->plan->windows.lateness);
}

static bool join_in_windows(df_keyed *self, const df_keyed_row *row) {
    df_windows windows = self->plan->windows;
    df_range range = df_windows_holding(&self->stage.context, windows, row->stamp.time);
    if (range.first > range.last) return true;
    if (!df_keep_open_windows(windows, &range, row->stamp.watermark))
        return df_emit_late(self, row, df_window_closes_at(windows, range.last));
    for (int64_t window = range.first; window <= range.last && !df_can_never_show(self, row); window++) {
        df_keyed_row placed = df_row_in_window(self, row, window);
        df_entry *entry = df_write_entry(self, &placed, NULL);
        change made = {self, row, df_window_end(windows, window)};
        joined_key *own = df_entry_state(entry);
        if (!own->is_open) df_wake_at(self, entry, opens_at(self, made.window_end));
        if (!put_in(made, own)) return false;
    }
    return true;
}

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    if (self->plan->windows.size) return join_in_windows(self, row);
    if (df_can_never_show(self, row)) return true;
    df_entry *entry = df_write_entry(self, row, NULL);
    joined_key *own = df_entry_state(entry);
    own->is_open = is_open_from_start(self);
    if (!(row->stamp.deletes ? take_out : put_in)((change){self, row, 0}, own)) return false;
    if (df_sides_are_empty(&own->sides)) df_store_remove(&self->store, entry);
    return true;
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    joined_key *own = df_entry_state(entry);
    bool has_window = self->plan->windows.size;
    int64_t end = has_window ? df_window_of_entry(self, entry).window_end : 0;
    df_result result =
        own->is_open ? DF_DONE : df_emit_all_pairs(self, &own->sides, df_made_stamp(self, end - 1), !has_window);
    if (result != DF_DONE || !has_window) return result;
    own->is_open = true;
    if (end + self->plan->windows.lateness <= watermark)
        df_store_remove(&self->store, entry);
    else
        df_wake_at(self, entry, end + self->plan->windows.lateness);
    return DF_DONE;
}

const df_operator df_join = {
    .describe = describe, .on_row = on_row, .on_due = on_due, .ends_silently = is_open_from_start};
