/* A join over sessions. The rows of both sides make up a key's sessions together, as in Flink. */
#include "runtime/operators/joins/pairs.h"
#include "runtime/operators/keyed/sessions.h"

static bool start(df_keyed *self, void *sides) {
    (void)self;
    *(df_sides *)sides = (df_sides){0};
    return true;
}

static bool add(df_keyed *self, void *sides, const df_keyed_row *row) {
    df_hold_last(self, &((df_sides *)sides)->rows[row->input], row);
    return true;
}

/* The order of the rows does not matter, so the shorter timeline is the one that moves. */
static void merge_rows(df_keyed *self, df_timeline *rows, df_timeline more) {
    if (more.blocks.count > rows->blocks.count) {
        df_timeline longer = more;
        more = *rows;
        *rows = longer;
    }
    while (!df_timeline_is_empty(&more))
        *(df_held *)df_timeline_append(df_state_arena(self), rows, sizeof(df_held)) = *df_take_first_held(&more);
}

static bool merge(df_keyed *self, void *sides, void *later) {
    for (uint32_t side = DF_LEFT; side <= DF_RIGHT; side++)
        merge_rows(self, &((df_sides *)sides)->rows[side], ((df_sides *)later)->rows[side]);
    return true;
}

static df_result give(df_keyed *self, const df_entry *entry, df_session *session, df_stamp stamp) {
    (void)entry;
    void *sides = session->contents;
    return df_emit_all_pairs(self, sides, stamp, false);
}

static const df_session_contents both_sides = {sizeof(df_sides), start, add, merge, give};

static const df_type *describe(df_keyed *self) { return df_sessions_type(self, df_sides_type(self)); }

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    int64_t late_from = df_row_late_from(row->stamp, self->plan->windows.lateness);
    if (row->stamp.watermark >= late_from) return df_emit_late(self, row, late_from);
    return df_can_never_show(self, row) || df_add_to_session(self, &both_sides, row);
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    return df_close_sessions(self, &both_sides, entry, watermark);
}

const df_operator df_session_join = {.describe = describe, .on_row = on_row, .on_due = on_due};
