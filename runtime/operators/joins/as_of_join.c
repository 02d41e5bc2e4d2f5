/* An as-of join. A left row waits until the watermark has passed it, since only then is the newest right row at or
 * before it known. With a `ttl`, a right row is good for that long after its own time. */
#include "runtime/operators/joins/pairs.h"

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    int64_t late_from = df_row_late_from(row->stamp, 0);
    if (row->stamp.watermark >= late_from) return df_emit_late(self, row, late_from);
    if (df_can_never_show(self, row)) return true;
    df_entry *entry = df_store_find(&self->store, row->key);
    if (!entry) entry = df_store_add(&self->store, row->key);
    df_hold_in_order(self, &((df_sides *)df_entry_state(entry))->rows[row->input], row);
    df_wake_after(self, entry, row->stamp.time);
    return true;
}

/* The last time at which the first version is the one that counts. */
static int64_t first_holds_until(const df_keyed *self, const df_timeline *versions) {
    if (df_timeline_is_empty(versions)) return DF_END_OF_TIME;
    const df_held *second = df_held_at(versions, df_timeline_next(versions, DF_FIRST_SPOT));
    int64_t until = self->plan->ttl ? df_timeline_first_time(versions) + self->plan->ttl - 1 : DF_END_OF_TIME;
    return second ? df_least(until, second->time - 1) : until;
}

static void move_on_to(const df_keyed *self, df_timeline *versions, int64_t time) {
    while (first_holds_until(self, versions) < time) df_take_first_held(versions);
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    df_sides *sides = df_entry_state(entry);
    df_timeline *waiting = &sides->rows[DF_LEFT], *versions = &sides->rows[DF_RIGHT];
    while (df_timeline_first_time(waiting) < watermark) {
        if (df_should_pause(self)) return DF_MORE;
        const df_held *row = df_take_first_held(waiting);
        move_on_to(self, versions, row->time);
        const df_held *version = df_timeline_first_time(versions) <= row->time ? df_timeline_first(versions) : NULL;
        if (!version && !df_keeps_unmatched(self, DF_LEFT)) continue;
        if (!df_emit_pair(self, DF_LEFT, row->bytes, version ? &version->bytes : NULL, df_made_stamp(self, row->time)))
            return DF_FAILED;
    }
    move_on_to(self, versions, watermark);
    df_wake_after(self, entry, df_least(df_timeline_first_time(waiting), first_holds_until(self, versions)));
    if (df_sides_are_empty(sides)) df_store_remove(&self->store, entry);
    return DF_DONE;
}

const df_operator df_as_of_join = {.describe = df_sides_type, .on_row = on_row, .on_due = on_due};
