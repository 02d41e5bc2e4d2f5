#include "runtime/operators/keyed/by_window.h"

#include <dflow/wire.h>

df_keyed_row df_row_in_window(df_keyed *self, const df_keyed_row *row, int64_t window) {
    int64_t end = df_window_end(self->plan->windows, window);
    self->scratch.size = 0;
    char *start = df_buffer_reserve(&self->scratch, row->key.bytes.size + sizeof end);
    df_put_int(df_str_copy(start, row->key.bytes), end);

    uint64_t within_group = UINT64_MAX >> DF_KEY_GROUP_BITS;
    df_keyed_row placed = *row;
    placed.key = (df_key){row->key.hash ^ (df_hash_int(end) & within_group), {start, row->key.bytes.size + sizeof end}};
    return placed;
}

df_fold_subject df_window_of_entry(df_keyed *self, const df_entry *entry) {
    df_fold_subject subject = {.key = df_entry_key(df_scratch_arena(self), entry)};
    subject.key.size -= sizeof subject.window_end;
    subject.window_end = (int64_t)df_load64(subject.key.data + subject.key.size);
    subject.window_start = df_window_start(&self->stage.context, self->plan->windows, subject.window_end);
    return subject;
}
