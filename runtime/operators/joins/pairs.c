#include "runtime/operators/joins/pairs.h"

#include <dflow/wire.h>

const df_type *df_sides_type(df_keyed *self) {
    return DF_RECORD_TYPE(&self->types, sizeof(df_sides),
                          {DF_TEXT("left"), df_held_rows_type(self, DF_LEFT), offsetof(df_sides, rows[DF_LEFT])},
                          {DF_TEXT("right"), df_held_rows_type(self, DF_RIGHT), offsetof(df_sides, rows[DF_RIGHT])});
}

bool df_can_never_show(const df_keyed *self, const df_keyed_row *row) {
    return row->key.hash == df_null_key_hash(row->input) && !row->key.bytes.size &&
           !df_keeps_unmatched(self, row->input);
}

/* A side whose rows are optional already gets no second flag. */
static char *put_side(char *to, const df_type *type, const df_str *row, bool may_be_absent) {
    if (!row || (may_be_absent && type->kind != DF_OPTIONAL)) to = df_put_bool(to, row);
    return row ? df_str_copy(to, *row) : to;
}

static df_str pack_pair(df_keyed *self, uint32_t side, df_str row, const df_str *partner, bool are_both_optional) {
    char *start = df_arena_bytes(df_scratch_arena(self), 2 * sizeof(bool) + row.size + (partner ? partner->size : 0));
    char *to = start;
    for (uint32_t each = DF_LEFT; each <= DF_RIGHT; each++)
        to = put_side(to, self->plan->inputs[each].row, each == side ? &row : partner,
                      are_both_optional || df_keeps_unmatched(self, df_other_side(each)));
    return (df_str){start, (size_t)(to - start)};
}

bool df_emit_pair(df_keyed *self, uint32_t side, df_str row, const df_str *partner, df_stamp stamp) {
    return df_emit(self, pack_pair(self, side, row, partner, false), stamp);
}

/* Goes through the rows of one side, with one partner or none. */
static df_result emit_side(df_keyed *self, df_sides *sides, uint32_t side, const df_held *partner, df_stamp stamp,
                           bool by_row_time) {
    df_spot *spot = &sides->next[side];
    for (const df_held *row; (row = df_held_at(&sides->rows[side], *spot));) {
        if (df_should_pause(self)) return DF_MORE;
        if (by_row_time) stamp.time = partner ? df_greatest(row->time, partner->time) : row->time;
        if (!df_emit_pair(self, side, row->bytes, partner ? &partner->bytes : NULL, stamp)) return DF_FAILED;
        *spot = df_timeline_next(&sides->rows[side], *spot);
    }
    *spot = DF_FIRST_SPOT;
    return DF_DONE;
}

df_result df_emit_all_pairs(df_keyed *self, df_sides *sides, df_stamp stamp, bool by_row_time) {
    for (uint32_t side = DF_LEFT; side <= DF_RIGHT; side++)
        if (df_timeline_is_empty(&sides->rows[df_other_side(side)]))
            return df_keeps_unmatched(self, side) ? emit_side(self, sides, side, NULL, stamp, by_row_time) : DF_DONE;
    df_spot *spot = &sides->next[DF_LEFT];
    for (const df_held *left; (left = df_held_at(&sides->rows[DF_LEFT], *spot));) {
        df_result result = emit_side(self, sides, DF_RIGHT, left, stamp, by_row_time);
        if (result != DF_DONE) return result;
        *spot = df_timeline_next(&sides->rows[DF_LEFT], *spot);
    }
    *spot = DF_FIRST_SPOT;
    return DF_DONE;
}

bool df_emit_late(df_keyed *self, const df_keyed_row *row, int64_t late_from) {
    const df_keyed_plan *plan = self->plan;
    if (plan->emit_late)
        return plan->emit_late(&self->stage, pack_pair(self, row->input, row->bytes, NULL, true), row->stamp);
    bool is_taken = plan->inputs[row->input].has_late_output && row->sent_watermark >= late_from;
    if (plan->late_slot != DF_NO_SLOT && !is_taken)
        df_count_late(&self->stage.late[plan->late_slot], row->stamp, late_from);
    return true;
}
