/* The rows that a changing table has when its input ends, for what cannot take a row back. Each row is its own key. */
#include "runtime/operators/keyed/operator.h"

static const df_type *describe(df_keyed *self) {
    return DF_RECORD_TYPE(&self->types, sizeof(int64_t), {DF_TEXT("copies"), &df_int_type, 0});
}

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    df_entry *entry = df_write_entry(self, row, NULL);
    int64_t *copies = df_entry_state(entry);
    *copies += row->stamp.deletes ? -1 : 1;
    if (*copies <= 0) df_store_remove(&self->store, entry);
    return true;
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    (void)watermark;
    df_str row = df_entry_key(df_scratch_arena(self), entry);
    for (int64_t *copies = df_entry_state(entry); *copies; --*copies) {
        if (df_should_pause(self)) return DF_MORE;
        if (!df_emit(self, row, df_stamp_at(0))) return DF_FAILED;
    }
    return DF_DONE;
}

const df_operator df_final_rows = {.describe = describe, .on_row = on_row, .on_due = on_due};
