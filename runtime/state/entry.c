#include "runtime/state/entry.h"

#include <dflow/any.h>

#include "runtime/state/layout.h"

const df_type *df_stored_entry_type(df_arena *arena, const df_type *key, const df_type *state) {
    const df_type *time = df_optional_type(arena, &df_timestamp_type, 0);
    return DF_RECORD_TYPE(arena, 0, DF_STORED(hash, &df_int_type), DF_STORED(key, df_packed_type(arena, key)),
                          DF_STORED(due, time), DF_STORED(clock_due, time), DF_STORED(expires, time),
                          DF_STORED(state, state));
}

void df_put_entry(df_buffer *buffer, const df_type *state, const df_entry *entry) {
    df_str key = df_key_of(entry).bytes;
    char *to = df_buffer_reserve(buffer, sizeof entry->hash + DF_MOST_SIZE_BYTES + key.size + DF_MOST_TIME_BYTES);
    to = df_put_str(df_put_int(to, (int64_t)entry->hash), key);
    to = df_put_time(df_put_time(to, entry->due[DF_EVENT_TIME]), entry->due[DF_CLOCK_TIME]);
    df_put_end(buffer, df_put_time(to, entry->expires));
    df_any_put(buffer, state, entry->state);
}
