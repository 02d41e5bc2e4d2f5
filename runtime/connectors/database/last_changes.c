#include "runtime/connectors/database/last_changes.h"

#include <dflow/changes.h>
#include <dflow/hash.h>
#include <dflow/table.h>

typedef struct entry {
    uint64_t hash;
    df_change change;
} entry;

static bool has_key(const void *found, const void *key) {
    return df_str_equal(((const entry *)found)->change.key, *(const df_str *)key);
}

static void append(df_buffer *to, df_str bytes, df_str ending) {
    df_buffer_append(to, bytes.data, bytes.size);
    df_buffer_append(to, ending.data, ending.size);
}

void df_last_changes(df_str parcel, df_buffer *rows, df_str row_ending, df_buffer *deletions, df_str deletion_ending) {
    df_table keys = {0};
    for (df_cursor changes = {parcel.data, parcel.data + parcel.size}; df_cursor_more(&changes);) {
        df_change change = df_get_change(&changes);
        uint64_t hash = df_hash_str(change.key);
        entry *last = df_table_find(&keys, sizeof *last, hash, has_key, &change.key);
        if (!last) last = df_table_add(&keys, sizeof *last, hash);
        last->change = change;
    }
    for (size_t i = 0; i < keys.count; i++) {
        const entry *last = df_table_entry(&keys, sizeof *last, i);
        if (last->change.deletes)
            append(deletions, last->change.key, deletion_ending);
        else
            append(rows, last->change.value, row_ending);
    }
    df_table_free(&keys);
}
