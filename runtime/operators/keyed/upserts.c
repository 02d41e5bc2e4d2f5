/* Makes exact changes of those that a source gives by key: a row replaces that of its key, and a deletion needs nothing
 * but the key. */
#include "runtime/operators/keyed/shown.h"

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    bool is_new;
    df_entry *entry = df_write_entry(self, row, &is_new);
    df_held next = {.bytes = row->bytes};
    if (!entry || !df_show(self, df_entry_state(entry), row->stamp.deletes ? NULL : &next, DF_START_OF_TIME))
        return false;
    if (row->stamp.deletes) df_store_remove(&self->store, entry);
    return true;
}

const df_operator df_upserts = {.describe = df_shown_type, .on_row = on_row};
