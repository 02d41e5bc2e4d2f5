#include "runtime/operators/keyed/held.h"

#include <dflow/any.h>
#include <dflow/wire.h>

const df_type *df_held_type(df_keyed *self, const df_type *row) {
    const df_type *packed = df_packed_type(&self->types, row);
    return DF_RECORD_TYPE(&self->types, sizeof(df_held), DF_MEMBER(df_held, time, &df_timestamp_type),
                          DF_MEMBER(df_held, position, &df_int_type), DF_MEMBER(df_held, mark, &df_int_type),
                          {DF_TEXT("row"), packed, offsetof(df_held, bytes)});
}

const df_type *df_held_rows_type(df_keyed *self, uint32_t input) {
    return df_timeline_type(&self->types, df_held_type(self, self->plan->inputs[input].row));
}

static const void *unpack(df_keyed *self, const df_type *type, df_str bytes) {
    void *value = df_arena_allocate(df_scratch_arena(self), type->size);
    df_any_get(df_scratch_arena(self), DF_CURSOR_OVER(bytes), type, value);
    return value;
}

static int compare_stamps(const df_held *one, const df_held *other) {
    if (one->time != other->time) return one->time < other->time ? -1 : 1;
    return (one->position > other->position) - (one->position < other->position);
}

int df_compare_held(df_keyed *self, uint32_t input, const df_held *one, const df_held *other) {
    int order = compare_stamps(one, other);
    const df_keyed_input *from = &self->plan->inputs[input];
    bool goes_by_value = !one->position || self->plan->ties_by_value || from->retracts;
    if (order || !goes_by_value || df_str_equal(one->bytes, other->bytes)) return order;
    return df_any_compare(from->row, unpack(self, from->row, one->bytes), unpack(self, from->row, other->bytes));
}

df_held *df_hold_at(df_keyed *self, df_timeline *rows, const df_keyed_row *row, df_spot *spot) {
    df_held *held = df_timeline_insert(df_state_arena(self), rows, sizeof *held, spot);
    *held = df_as_held(row);
    held->bytes = df_str_keep(df_state_arena(self), row->bytes);
    return held;
}

df_held *df_hold_last(df_keyed *self, df_timeline *rows, const df_keyed_row *row) {
    df_spot end = df_timeline_end(rows);
    return df_hold_at(self, rows, row, &end);
}

typedef struct sought_row {
    df_keyed *self;
    uint32_t input;
    df_held row;
} sought_row;

static bool is_not_after(const void *item, const void *wanted) {
    const sought_row *sought = wanted;
    return df_compare_held(sought->self, sought->input, item, &sought->row) <= 0;
}

static df_spot after_equals(df_keyed *self, const df_timeline *rows, const df_keyed_row *row) {
    return df_timeline_seek(rows, sizeof(df_held), is_not_after, &(sought_row){self, row->input, df_as_held(row)});
}

df_held *df_hold_in_order(df_keyed *self, df_timeline *rows, const df_keyed_row *row) {
    df_spot spot = after_equals(self, rows, row);
    return df_hold_at(self, rows, row, &spot);
}

df_held *df_hold_table_row(df_keyed *self, df_timeline *rows, const df_keyed_row *row) {
    return self->plan->inputs[row->input].retracts ? df_hold_in_order(self, rows, row) : df_hold_last(self, rows, row);
}

bool df_release(df_keyed *self, df_timeline *rows, const df_keyed_row *deletion) {
    df_spot spot = after_equals(self, rows, deletion);
    const df_held *found = df_timeline_before(rows, sizeof *found, spot), wanted = df_as_held(deletion);
    if (!found || df_compare_held(self, deletion->input, found, &wanted) != 0) return false;
    df_timeline_remove(rows, sizeof *found, df_timeline_previous(rows, spot));
    return true;
}
