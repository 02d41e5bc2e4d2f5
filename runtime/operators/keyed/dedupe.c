/* `dedupe`. A key is forgotten once `within` has passed since its last row was kept, by a row's own time or by the
 * watermark. A row's stamp is never behind the watermark, so it makes no difference which is noticed first. */
#include "runtime/operators/keyed/operator.h"

typedef struct seen_key {
    int64_t kept_at;
} seen_key;

static const df_type *describe(df_keyed *self) {
    return DF_RECORD_TYPE(&self->types, sizeof(seen_key), DF_MEMBER(seen_key, kept_at, &df_timestamp_type));
}

static int64_t forgotten_at(const df_keyed *self, df_entry *entry) {
    const seen_key *seen = df_entry_state(entry);
    return self->plan->within ? seen->kept_at + self->plan->within : DF_END_OF_TIME;
}

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    df_entry *entry;
    if (!df_find_entry(self, row, &entry)) return false;
    if (entry && df_stamp_moment(row->stamp) < forgotten_at(self, entry)) return true;
    if (!entry) entry = df_store_add(&self->store, row->key);
    *(seen_key *)df_entry_state(entry) = (seen_key){df_stamp_moment(row->stamp)};
    df_renew_entry(self, entry, row->stamp);
    df_wake_at(self, entry, forgotten_at(self, entry));
    return df_emit(self, row->bytes, row->stamp);
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    if (forgotten_at(self, entry) <= watermark)
        df_store_remove(&self->store, entry);
    else
        df_wake_at(self, entry, forgotten_at(self, entry));
    return DF_DONE;
}

const df_operator df_dedupe = {.describe = describe, .on_row = on_row, .on_due = on_due};
