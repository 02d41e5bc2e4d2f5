#include "runtime/operators/keyed/shown.h"

#include <dflow/strings.h>

const df_type *df_shown_type(df_keyed *self) {
    return df_optional_type(&self->types, df_held_type(self, self->plan->row), sizeof(df_shown));
}

static bool emit_change(df_keyed *self, const df_held *row, int64_t moment, bool deletes) {
    df_stamp stamp = {row->time, df_greatest(moment, self->passed), .position = row->position, .deletes = deletes};
    return df_emit(self, row->bytes, stamp);
}

static bool is_same(const df_held *one, const df_held *other) {
    return one->time == other->time && one->position == other->position && df_str_equal(one->bytes, other->bytes);
}

bool df_show(df_keyed *self, df_shown *shown, const df_held *row, int64_t moment) {
    if (shown->is_present && row && is_same(&shown->row, row)) return true;
    if (shown->is_present && !emit_change(self, &shown->row, moment, true)) return false;
    shown->is_present = row;
    if (!row) return true;
    shown->row = *row;
    shown->row.bytes = df_str_keep(df_state_arena(self), row->bytes);
    return emit_change(self, row, moment, false);
}
