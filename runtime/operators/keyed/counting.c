/* An aggregate over windows of so many rows. */
#include "runtime/operators/keyed/folding.h"

typedef struct window {
    int64_t row_count;
    int64_t moment; /* The furthest that time had come with its rows, so that its own row is never late. */
    _Alignas(DF_ARENA_ALIGNMENT) char state[];
} window;

static const df_type *describe(df_keyed *self) {
    const df_type *state = self->plan->fold->state;
    return DF_RECORD_TYPE(&self->types, sizeof(window) + state->size, DF_MEMBER(window, row_count, &df_int_type),
                          DF_MEMBER(window, moment, &df_timestamp_type), DF_MEMBER(window, state, state));
}

static bool close_window(df_keyed *self, df_entry *entry) {
    const window *own = df_entry_state(entry);
    df_fold_subject subject = {.key = df_entry_key(df_scratch_arena(self), entry)};
    if (!df_emit_result(self, subject, own->state, df_made_stamp(self, df_greatest(own->moment, self->passed))))
        return false;
    df_store_remove(&self->store, entry);
    return true;
}

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    const df_fold *fold = self->plan->fold;
    bool is_new;
    df_entry *entry = df_write_entry(self, row, &is_new);
    window *own = df_entry_state(entry);
    if (is_new && !fold->start(&self->stage, df_state_arena(self), own->state)) return false;
    own->moment = df_greatest(is_new ? DF_START_OF_TIME : own->moment, df_stamp_moment(row->stamp));
    if (!fold->add(&self->stage, df_state_arena(self), own->state, row->bytes, row->stamp)) return false;
    return ++own->row_count < self->plan->count || close_window(self, entry);
}

/* Only the end of input makes one due. */
static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    (void)watermark;
    return df_result_of(close_window(self, entry));
}

const df_operator df_counting_windows = {.describe = describe, .on_row = on_row, .on_due = on_due};
