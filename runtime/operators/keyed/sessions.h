/* Session windows: finding, merging and closing each key's sessions, whatever they hold. */
#pragma once

#include "runtime/operators/keyed/operator.h"

typedef struct df_session {
    int64_t start, end;
    bool is_shown; /* Its rows have been given, and are taken back if it changes. */
    _Alignas(DF_ARENA_ALIGNMENT) char contents[];
} df_session;

typedef struct df_session_contents {
    size_t size;
    bool (*start)(df_keyed *self, void *contents);
    bool (*add)(df_keyed *self, void *contents, const df_keyed_row *row);
    bool (*merge)(df_keyed *self, void *contents, void *later);
    /* Emits its rows with that stamp. After DF_MORE it is called again. */
    df_result (*give)(df_keyed *self, const df_entry *entry, df_session *session, df_stamp stamp);
} df_session_contents;

const df_type *df_sessions_type(df_keyed *self, const df_type *contents);
/* The row is not late. */
bool df_add_to_session(df_keyed *self, const df_session_contents *contents, const df_keyed_row *row);
df_result df_close_sessions(df_keyed *self, const df_session_contents *contents, df_entry *entry, int64_t watermark);
