/* What a kind of keyed operator implements, and what it may ask of the stage that runs it. A call that fails leaves the
 * cause in the stage's status. */
#pragma once

#include <dflow/job.h>

#include "runtime/state/layout.h"
#include "runtime/state/store.h"

typedef struct df_keyed_row {
    df_key key;
    df_str bytes;
    df_stamp stamp;         /* Its watermark is not behind the operator's. */
    int64_t sent_watermark; /* The one that it came with. */
    uint32_t input;
} df_keyed_row;

/* One instance of an operator. */
typedef struct df_keyed {
    df_stage stage;
    const df_keyed_plan *plan;
    df_store store;
    df_arena types;
    df_buffer scratch;
    int64_t passed; /* The last finite watermark that it has given its outputs. */
    int64_t clock;  /* As of the present call. */
    /* Each key's rows come in order of time, or from a source's only split. So a row shows how far time has come. */
    bool rows_tell_time;
    size_t work; /* Rows and timers, in and out, since the last slice ended. */
    int64_t soon_count;
} df_keyed;

struct df_operator {
    /* The type of a key's state, in `self->types`. */
    const df_type *(*describe)(df_keyed *self);
    bool (*on_row)(df_keyed *self, const df_keyed_row *row);
    /* The rest may be NULL. */

    /* The entry was made due at or before `watermark`, or that is the end of time. After DF_MORE it is called again. */
    df_result (*on_due)(df_keyed *self, df_entry *entry, int64_t watermark);
    df_result (*on_clock_due)(df_keyed *self, df_entry *entry, int64_t clock);
    /* Whether `on_due` would do nothing at the end of time, so that no entry need be read for it. */
    bool (*ends_silently)(const df_keyed *self);
    /* Before an entry is removed for its `ttl`. */
    bool (*on_expiry)(df_keyed *self, df_entry *entry);
    /* Before its first row, and before each watermark. */
    bool (*on_progress)(df_keyed *self);
    /* How far its outputs' watermark must trail its own. */
    int64_t (*delay)(const df_keyed_plan *plan);
};

static inline df_result df_result_of(bool succeeded) { return succeeded ? DF_DONE : DF_FAILED; }

/* State. */

static inline df_arena *df_state_arena(df_keyed *self) { return df_store_arena(&self->store); }
/* What is in it lasts until the slice ends. */
static inline df_arena *df_scratch_arena(df_keyed *self) { return &self->stage.context.arena; }

/* The entry of the row's key, or NULL in `*entry`. One whose `ttl` has run out is removed first. */
bool df_find_entry(df_keyed *self, const df_keyed_row *row, df_entry **entry);
/* The same, but it adds one if need be, and starts its `ttl` again. NULL after a failure. */
df_entry *df_write_entry(df_keyed *self, const df_keyed_row *row, bool *is_new);
bool df_expire_entry(df_keyed *self, df_entry *entry);
/* Does nothing for an operator that has no `ttl`. */
void df_renew_entry(df_keyed *self, df_entry *entry, df_stamp stamp);

static inline df_time_kind df_ttl_kind(const df_keyed *self) {
    return self->plan->is_timed ? DF_EVENT_TIME : DF_CLOCK_TIME;
}

/* How far time is known to have come for a `ttl`, as of that row. */
int64_t df_ttl_now(const df_keyed *self, df_stamp stamp);

/* Has `on_due` called once the watermark is at least `watermark`. */
static inline void df_wake_at(df_keyed *self, df_entry *entry, int64_t watermark) {
    df_store_wake_at(&self->store, entry, DF_EVENT_TIME, watermark);
}

/* The same, for when it is past `time`, which may be DF_END_OF_TIME for never. */
static inline void df_wake_after(df_keyed *self, df_entry *entry, int64_t time) {
    if (time != DF_END_OF_TIME) df_wake_at(self, entry, time + 1);
}

/* Has it called when the present batch ends, in the order of asking. */
static inline void df_wake_soon(df_keyed *self, df_entry *entry) {
    df_wake_at(self, entry, DF_START_OF_TIME + self->soon_count++);
}

/* Output. */

/* The bytes must last until the slice ends. */
static inline bool df_emit(df_keyed *self, df_str row, df_stamp stamp) {
    self->work++;
    return self->plan->emit(&self->stage, row, stamp);
}

/* For a row that the operator makes. Should its time be behind the outputs' watermark, it is judged late downstream
 * rather than let into a window that has closed. */
static inline df_stamp df_made_stamp(const df_keyed *self, int64_t time) {
    return (df_stamp){.time = time, .watermark = self->passed};
}

/* Whether `on_due` had better return DF_MORE than go on. */
static inline bool df_should_pause(const df_keyed *self) { return self->work >= self->stage.slice_rows; }
