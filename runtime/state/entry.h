/* What a store keeps for one key, in memory and as stored. */
#pragma once

#include <dflow/arena.h>
#include <dflow/stamp.h>
#include <dflow/wire.h>

typedef enum df_time_kind { DF_EVENT_TIME, DF_CLOCK_TIME, DF_TIME_KINDS } df_time_kind;

typedef struct df_key {
    uint64_t hash;
    df_str bytes;
} df_key;

enum { DF_SHORT_KEY_BYTES = 30, DF_LONG_KEY = 255 };

/* How an entry in memory differs from what is on disk. A part is to be merged with whatever is there. */
enum { DF_IS_ON_DISK = 1, DF_IS_CHANGED = 2, DF_IS_REMOVED = 4, DF_IS_PART = 8 };

typedef struct df_entry {
    uint64_t hash;
    union {
        df_str long_key;
        struct {
            char short_key[DF_SHORT_KEY_BYTES];
            uint8_t key_size; /* Or DF_LONG_KEY. */
            uint8_t flags;
        };
    };
    /* These are DF_END_OF_TIME for never. */
    int64_t due[DF_TIME_KINDS];
    int64_t expires;
    _Alignas(DF_ARENA_ALIGNMENT) char state[];
} df_entry;

static inline void *df_entry_state(df_entry *entry) { return entry->state; }

/* Good until the entry moves. */
static inline df_key df_key_of(const df_entry *entry) {
    return (df_key){entry->hash,
                    entry->key_size == DF_LONG_KEY ? entry->long_key : (df_str){entry->short_key, entry->key_size}};
}

/* A copy in the arena. */
static inline df_str df_entry_key(df_arena *arena, const df_entry *entry) {
    return df_str_keep(arena, df_key_of(entry).bytes);
}

/* As stored, an entry is `{ hash, key, due, clock_due, expires, state }`, with optional times. */
const df_type *df_stored_entry_type(df_arena *arena, const df_type *key, const df_type *state);

typedef struct df_entry_head {
    df_key key;
    int64_t due[DF_TIME_KINDS], expires;
} df_entry_head;

enum { DF_MOST_TIME_BYTES = 3 * (sizeof(bool) + sizeof(int64_t)) };

static inline char *df_put_time(char *to, int64_t time) {
    return time == DF_END_OF_TIME ? df_put_bool(to, false) : df_put_int(df_put_bool(to, true), time);
}

static inline int64_t df_get_time(df_cursor *cursor) {
    return df_get_bool(cursor) ? df_get_int(cursor) : DF_END_OF_TIME;
}

/* Reads all but its state. */
static inline df_entry_head df_get_entry_head(df_cursor *cursor) {
    df_entry_head head;
    head.key.hash = (uint64_t)df_get_int(cursor);
    head.key.bytes = df_get_str(cursor);
    for (size_t kind = 0; kind < DF_TIME_KINDS; kind++) head.due[kind] = df_get_time(cursor);
    head.expires = df_get_time(cursor);
    return head;
}

void df_put_entry(df_buffer *buffer, const df_type *state, const df_entry *entry);
