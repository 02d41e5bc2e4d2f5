/* A join of rows that are near in time. A pair is given when its second row comes. A row is held until no partner could
 * still be on time, and its `mark` says whether it has found one. */
#include "runtime/operators/joins/pairs.h"

/* How long after a row of that side a partner's time may be. */
static int64_t reach(const df_keyed_plan *plan, uint32_t side) { return side == DF_LEFT ? plan->after : plan->before; }

/* An unmatched row has the last instant at which it could have matched, which may be before its own. */
static int64_t delay(const df_keyed_plan *plan) { return df_greatest(0, -df_least(plan->before, plan->after)); }

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    int64_t time = row->stamp.time, late_from = df_row_late_from(row->stamp, 0);
    if (row->stamp.watermark >= late_from) return df_emit_late(self, row, late_from);
    if (df_can_never_show(self, row)) return true;
    df_entry *entry = df_write_entry(self, row, NULL);
    if (!entry) return false;
    df_sides *sides = df_entry_state(entry);
    uint32_t side = row->input, other = df_other_side(side);
    int64_t last_chance = time + reach(self->plan, side);
    df_wake_after(self, entry, last_chance);

    df_spot spot = df_timeline_from(&sides->rows[side], sizeof(df_held), time + 1);
    df_held *held = df_hold_at(self, &sides->rows[side], row, &spot);
    spot = df_timeline_from(&sides->rows[other], sizeof(df_held), time - reach(self->plan, other));
    for (df_held *partner; (partner = df_held_at(&sides->rows[other], spot)) && partner->time <= last_chance;) {
        held->mark = partner->mark = true;
        if (!df_emit_pair(self, side, row->bytes, &partner->bytes,
                          df_made_stamp(self, df_greatest(time, partner->time))))
            return false;
        spot = df_timeline_next(&sides->rows[other], spot);
    }
    return true;
}

static df_result release_side(df_keyed *self, df_entry *entry, uint32_t side, int64_t watermark) {
    df_timeline *rows = &((df_sides *)df_entry_state(entry))->rows[side];
    while (!df_timeline_is_empty(rows)) {
        int64_t last_chance = df_timeline_first_time(rows) + reach(self->plan, side);
        if (last_chance >= watermark) {
            df_wake_after(self, entry, last_chance);
            break;
        }
        if (df_should_pause(self)) return DF_MORE;
        const df_held *row = df_take_first_held(rows);
        bool is_given = !row->mark && df_keeps_unmatched(self, side);
        if (is_given && !df_emit_pair(self, side, row->bytes, NULL, df_made_stamp(self, last_chance))) return DF_FAILED;
    }
    return DF_DONE;
}

static df_result release(df_keyed *self, df_entry *entry, int64_t watermark) {
    df_result result = release_side(self, entry, DF_LEFT, watermark);
    return result == DF_DONE ? release_side(self, entry, DF_RIGHT, watermark) : result;
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    df_result result = release(self, entry, watermark);
    if (result == DF_DONE && df_sides_are_empty(df_entry_state(entry))) df_store_remove(&self->store, entry);
    return result;
}

static bool on_expiry(df_keyed *self, df_entry *entry) {
    df_result result;
    while ((result = release(self, entry, DF_END_OF_TIME)) == DF_MORE) self->work = 0;
    return result == DF_DONE;
}

const df_operator df_interval_join = {
    .describe = df_sides_type, .on_row = on_row, .on_due = on_due, .on_expiry = on_expiry, .delay = delay};
