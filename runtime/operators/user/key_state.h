/* What a user's operator keeps for one key: its variables, its timers, and rows that wait their turn. */
#pragma once

#include "runtime/operators/keyed/held.h"

typedef struct df_user_key {
    df_timeline timers[DF_TIME_KINDS]; /* Of int64_t. */
    int64_t latest_time;               /* Of its rows. */
    /* Of an operator with one instance. */
    int64_t watermark_seen;
    bool has_opened;
    uint32_t idle_timer_count; /* A cache: how many idle timers have been set since its last row. See `idle_until`. */
    /* After them come a timeline for each input, if rows are handled in order of time, and then a time of expiry for
     * each variable, if any has a `ttl`. */
    _Alignas(DF_ARENA_ALIGNMENT) char variables[];
} df_user_key;

static inline uint32_t df_waiting_count(const df_keyed_plan *plan) {
    return plan->in_time_order ? plan->input_count : 0;
}

static inline size_t df_expiry_count(const df_keyed_plan *plan) {
    return plan->handlers.ttls ? plan->handlers.variables->field_count : 0;
}

static inline df_timeline *df_waiting_rows(const df_keyed *self, const df_user_key *own) {
    return (df_timeline *)(own->variables + df_aligned_size(self->plan->handlers.variables->size));
}

/* An optional timestamp. A variable has none until it is written. */
typedef struct df_expiry {
    int64_t at;
    bool is_set;
} df_expiry;

static inline df_expiry *df_expiries(const df_keyed *self, const df_user_key *own) {
    return (df_expiry *)(df_waiting_rows(self, own) + df_waiting_count(self->plan));
}

/* A df_handling, as the runtime sees it. */
typedef struct df_user_call {
    df_handling handling;
    df_keyed *self;
    df_entry *entry;
    int64_t written_at; /* From when a `ttl` counts. */
    int64_t idle_until; /* A timer that it sets for this time or before brings the end no nearer. */
} df_user_call;

const df_type *df_user_key_type(df_keyed *self);
/* The key's entry, which may be new. */
df_entry *df_user_entry(df_keyed *self, df_key key);

/* Gives their first values to the variables whose `ttl` has run out by `now`. */
void df_expire_variables(df_keyed *self, df_user_key *own, int64_t now);
/* Whether the key is as if it had never had a row. */
bool df_user_key_is_unused(const df_keyed *self, const df_user_key *own);
