/* What a task shows of itself while it runs. It writes here between calls, never for a row, and one other thread may
 * read at any time. */
#pragma once

#include <dflow/stage.h>

#include <stdatomic.h>

/* With one writer, and no order that matters, these cost what a plain load and store do. */
#define DF_PEEK(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define DF_POKE(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)

/* Time adds up while it runs, so a call that never returns still shows. It is one word, so that it is read whole: twice
 * the total, or while it runs one more than twice what the total would be at time 0. */
typedef _Atomic int64_t df_stopwatch;

static inline int64_t df_stopwatch_read(const df_stopwatch *watch, int64_t now) {
    int64_t word = DF_PEEK(*watch);
    return word & 1 ? (word - 1) / 2 + now : word / 2;
}

static inline void df_stopwatch_set(df_stopwatch *watch, bool runs, int64_t now) {
    int64_t total = df_stopwatch_read(watch, now);
    DF_POKE(*watch, runs ? 2 * (total - now) + 1 : 2 * total);
}

enum { DF_SAMPLED_KEYS = 128, DF_LONGEST_SAMPLED_KEY = 4096 };

/* The keys of some rows in a row. It is the task's while `is_wanted`, and otherwise the reader's. */
typedef struct df_key_sample {
    atomic_bool is_wanted;
    size_t count;
    df_buffer keys; /* Each is a df_sampled_key, and then its bytes. */
    /* How much input it stands for: all since the sample before, as the task keeps count in `unsampled_bytes`. */
    uint64_t weight, unsampled_bytes;
} df_key_sample;

typedef struct df_sampled_key {
    uint64_t hash, size; /* A key above the longest size has no bytes. */
} df_sampled_key;

typedef struct df_meter {
    df_stopwatch busy, blocked;  /* The host's to set, by a steady clock. */
    _Atomic uint64_t rows_taken; /* Exact only for a stage with one instance, as a sink is. */
    _Atomic uint64_t *rows_sent; /* By output. */
    _Atomic int64_t watermark;
    /* Measuring may take a while, so it is done after the next call once it is wanted. */
    _Atomic uint64_t state_bytes;
    atomic_bool wants_state_bytes, is_state_stale;
    df_key_sample key_sample;
    uint64_t rows_in_hand; /* Of the present call. */
} df_meter;

void df_meter_open(df_meter *meter, uint32_t output_count);
void df_meter_close(df_meter *meter);

/* Before a batch is processed. */
void df_meter_note_batch(df_meter *meter, const df_stage_calls *calls, const df_stage *stage, df_cursor batch,
                         uint64_t row_count);
/* After each call that has not failed. */
void df_meter_note_call(df_meter *meter, const df_stage_calls *calls, const df_stage *stage);
