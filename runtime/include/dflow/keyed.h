/* Keyed operators: those that need each row of a key, rather than partial aggregates.
 *
 * Their logic is ordinary C in the runtime, to which keys and rows are bytes in the format of dflow/wire.h. Generated
 * code packs the rows on their way in, unpacks those that come out, and supplies what the user wrote. */
#pragma once

#include <dflow/hash.h>
#include <dflow/stage.h>
#include <dflow/windows.h>

/* In a batch, each row is this, its key, its fields and its stamp. */
typedef struct __attribute__((packed)) df_keyed_head {
    uint64_t hash;
    uint32_t key_size, row_size;
    uint32_t input; /* The operator's. Inputs from one chain share an edge, so that their rows keep their order. */
} df_keyed_head;

/* A join's null keys are empty, and hash apart by side so that they never meet. */
DF_INLINE uint64_t df_null_key_hash(uint32_t input) { return DF_HASH_NULL + input; }

/* Returns where the key starts. */
DF_INLINE size_t df_begin_keyed_row(df_buffer *batch) {
    df_buffer_extend(batch, sizeof(df_keyed_head));
    return batch->size;
}

DF_INLINE void df_end_keyed_row(df_buffer *batch, size_t key_start, size_t row_start, uint64_t hash, uint32_t input) {
    if (DF_UNLIKELY(batch->size - key_start > UINT32_MAX)) df_out_of_memory();
    df_keyed_head head = {hash, (uint32_t)(row_start - key_start), (uint32_t)(batch->size - row_start), input};
    __builtin_memcpy(batch->data + key_start - sizeof head, &head, sizeof head);
}

/* What the result of a fold may read besides its state. */
typedef struct df_fold_subject {
    df_str key;
    df_str row; /* For `running`. */
    int64_t window_start, window_end;
} df_fold_subject;

/* The aggregator calls of one record, a row at a time. `arena` takes what the state points to. All but `merge` leave a
 * failure in the stage's status; that leaves a fault in the context. */
typedef struct df_fold {
    const df_type *state;
    bool has_collections; /* So a state may be as large as its rows, and is changed in place. */
    bool (*start)(df_stage *stage, df_arena *arena, void *state);
    bool (*add)(df_stage *stage, df_arena *arena, void *state, df_str row, df_stamp stamp);
    /* NULL unless rows can leave and every call can follow that. */
    bool (*remove)(df_stage *stage, df_arena *arena, void *state, df_str row, df_stamp stamp);
    bool (*merge)(df_context *context, df_arena *arena, void *state, const void *later);
    bool (*result)(df_stage *stage, const df_fold_subject *subject, const void *state, df_buffer *row);
} df_fold;

/* One call of a user's handler. */
typedef struct df_handling {
    df_stage *stage;
    void *variables;
    df_arena *arena; /* Takes what they point to. */
    df_str key, row;
    df_stamp stamp; /* Of the row or timer, and so of what is emitted. */
    int64_t watermark;
} df_handling;

typedef bool df_handler(df_handling *handling);

/* The first two are false after a fault. */
bool df_set_timer(df_handling *handling, int64_t at);
bool df_set_clock_timer(df_handling *handling, int64_t at);
void df_cancel_timer(df_handling *handling, int64_t at);
void df_clear_state(df_handling *handling);
/* For a variable with a `ttl`. */
void df_note_write(df_handling *handling, size_t variable);

/* A user's operator. A handler that was not written is NULL. */
typedef struct df_handlers {
    const df_type *variables; /* A record. */
    const void *first_values;
    const int64_t *ttls; /* For each variable, 0 if it has none. NULL if none has one. */
    df_handler *const *on_row;
    df_handler *on_timer, *on_clock, *on_watermark, *on_open, *on_close;
} df_handlers;

typedef struct df_keyed_input {
    const df_type *row;
    bool retracts;
    bool keeps_unmatched; /* The outer side of a join. */
    bool has_late_output; /* A `late` takes the rows that its own window finds late. */
} df_keyed_input;

typedef struct df_operator df_operator;

extern const df_operator df_ordered, df_dedupe, df_latest, df_running, df_changing_groups, df_final_rows, df_sessions,
    df_counting_windows, df_join, df_session_join, df_interval_join, df_as_of_join, df_changing_lookup,
    df_user_operator, df_upserts;

typedef bool df_emit_function(df_stage *stage, df_str row, df_stamp stamp);

enum { DF_NO_SLOT = -1, DF_NO_STAGE = -1 };

typedef struct df_keyed_plan {
    const df_operator *kind;
    const char *kind_name;
    const df_type *key, *row; /* `key` is NULL if all rows go to one instance. */
    const df_keyed_input *inputs;
    uint32_t input_count;
    unsigned stamp; /* The parts that its rows come with. */
    df_emit_function *emit, *emit_late;
    int late_slot; /* Where late rows are counted, if `emit_late` is NULL. */

    bool is_changing;   /* Its table is given as it changes, rather than once it is final. */
    bool is_timed;      /* Its rows have an event time. Otherwise a `ttl` goes by the clock. */
    bool in_time_order; /* All its inputs follow `ordered()`. */
    bool ties_by_value; /* Rows of one position may come by different ways, so their order of arrival means nothing. */
    int32_t reader_stage; /* The source whose rows reach each key in the order read, or DF_NO_STAGE. */

    /* The operator's arguments. Each is 0 where it has none, but `over`, which is then below 0. */
    int64_t ttl, within, gap, count, over, before, after;
    df_windows windows;
    const df_fold *fold;
    df_handlers handlers;
} df_keyed_plan;
