/* A user's operator: the order in which its handlers are called. */
#include "runtime/operators/user/key_state.h"

static int64_t as_timestamp(int64_t time) { return df_greatest(-DF_TIME_LIMIT, df_least(time, DF_TIME_LIMIT)); }

/* Something for a handler to take. */
typedef struct event {
    df_handler *handler;
    df_str row;
    df_stamp stamp;
    int64_t watermark;
    int64_t now; /* How far event time is known to have come, for a `ttl`. */
    bool is_timer;
} event;

static bool handle(df_keyed *self, df_entry *entry, event next) {
    df_user_key *own = df_entry_state(entry);
    self->work++;
    if (!next.handler) return true;
    df_expire_variables(self, own, self->plan->is_timed ? next.now : self->clock);
    bool is_past_the_end = next.watermark == DF_END_OF_TIME && next.stamp.time >= own->latest_time;
    df_user_call call = {
        .handling = {&self->stage, own->variables, df_state_arena(self), df_entry_key(df_scratch_arena(self), entry),
                     next.row, next.stamp, as_timestamp(next.watermark)},
        .self = self,
        .entry = entry,
        .written_at = self->plan->is_timed ? df_greatest(next.now, next.stamp.time) : self->clock,
        .idle_until = !next.is_timer    ? DF_START_OF_TIME
                      : is_past_the_end ? DF_END_OF_TIME
                                        : next.stamp.time,
    };
    if (!next.is_timer) own->idle_timer_count = 0;
    return next.handler(&call.handling);
}

static int64_t take_timer(df_timeline *timers) {
    int64_t at = df_timeline_first_time(timers);
    df_timeline_remove(timers, sizeof at, DF_FIRST_SPOT);
    return at;
}

/* `*reached` is the time of what was handled before. A timer that was set for earlier than that is late downstream. */
static bool fire_timer(df_keyed *self, df_entry *entry, int64_t watermark, int64_t *reached) {
    df_user_key *own = df_entry_state(entry);
    df_stamp stamp = {.time = take_timer(&own->timers[DF_EVENT_TIME]), .watermark = *reached};
    *reached = df_greatest(*reached, stamp.time);
    return handle(self, entry,
                  (event){self->plan->handlers.on_timer, {0}, stamp, watermark, *reached, .is_timer = true});
}

static bool fire_timers_below(df_keyed *self, df_entry *entry, int64_t watermark, int64_t reached) {
    const df_user_key *own = df_entry_state(entry);
    while (df_timeline_first_time(&own->timers[DF_EVENT_TIME]) < watermark)
        if (!fire_timer(self, entry, watermark, &reached)) return false;
    return true;
}

/* The input whose first waiting row is next, if it has one. Earlier inputs win a tie. */
static uint32_t next_input(const df_keyed *self, const df_user_key *own, int64_t *time) {
    uint32_t next = 0;
    *time = DF_END_OF_TIME;
    for (uint32_t i = 0; i < df_waiting_count(self->plan); i++) {
        int64_t first = df_timeline_first_time(&df_waiting_rows(self, own)[i]);
        if (first >= *time) continue;
        *time = first;
        next = i;
    }
    return next;
}

/* Has the key woken for whatever is next, or forgets it. */
static void put_aside(df_keyed *self, df_entry *entry) {
    const df_user_key *own = df_entry_state(entry);
    if (self->plan->key && df_user_key_is_unused(self, own)) {
        df_store_remove(&self->store, entry);
        return;
    }
    int64_t row_time;
    next_input(self, own, &row_time);
    df_wake_after(self, entry, df_least(row_time, df_timeline_first_time(&own->timers[DF_EVENT_TIME])));
    df_store_wake_at(&self->store, entry, DF_CLOCK_TIME, df_timeline_first_time(&own->timers[DF_CLOCK_TIME]));
    for (size_t i = 0; i < df_expiry_count(self->plan); i++)
        if (df_expiries(self, own)[i].is_set)
            df_store_wake_at(&self->store, entry, df_ttl_kind(self), df_expiries(self, own)[i].at);
}

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    df_entry *entry = df_user_entry(self, row->key);
    df_user_key *own = df_entry_state(entry);
    own->latest_time = df_greatest(own->latest_time, row->stamp.time);
    if (self->plan->in_time_order) {
        df_hold_in_order(self, &df_waiting_rows(self, own)[row->input], row);
        df_wake_after(self, entry, row->stamp.time);
        return true;
    }
    int64_t watermark = self->rows_tell_time ? row->stamp.watermark : self->stage.watermark;
    event next = {self->plan->handlers.on_row[row->input], row->bytes, row->stamp, watermark,
                  .now = df_ttl_now(self, row->stamp)};
    if (!fire_timers_below(self, entry, watermark, self->passed) || !handle(self, entry, next) ||
        !fire_timers_below(self, entry, watermark, watermark))
        return false;
    put_aside(self, entry);
    return true;
}

/* The time of what an operator with one instance emits when no row or timer gives one. */
static df_stamp present_stamp(const df_keyed *self, const df_user_key *own, int64_t watermark) {
    int64_t time = watermark == DF_END_OF_TIME ? df_greatest(own->latest_time, self->passed) : watermark;
    return df_made_stamp(self, time == DF_START_OF_TIME ? 0 : time);
}

static df_result handle_in_order(df_keyed *self, df_entry *entry, int64_t watermark) {
    df_user_key *own = df_entry_state(entry);
    for (int64_t reached = self->passed, row_time;;) {
        uint32_t input = next_input(self, own, &row_time);
        int64_t timer = df_timeline_first_time(&own->timers[DF_EVENT_TIME]);
        if (df_least(row_time, timer) >= watermark) return DF_DONE;
        if (df_should_pause(self) && timer >= reached) return DF_MORE;
        if (timer < row_time) {
            if (!fire_timer(self, entry, watermark, &reached)) return DF_FAILED;
            continue;
        }
        const df_held *row = df_take_first_held(&df_waiting_rows(self, own)[input]);
        reached = df_greatest(reached, row_time);
        event next = {self->plan->handlers.on_row[input], row->bytes, df_held_stamp(self, row), reached,
                      .now = reached};
        if (!handle(self, entry, next)) return DF_FAILED;
    }
}

static bool call_alone(df_keyed *self, df_entry *entry, df_handler *handler, int64_t watermark) {
    df_stamp stamp = present_stamp(self, df_entry_state(entry), watermark);
    int64_t now = watermark == DF_END_OF_TIME ? self->passed : watermark;
    return handle(self, entry, (event){handler, .stamp = stamp, .watermark = watermark, .now = now});
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    const df_handlers *handlers = &self->plan->handlers;
    df_user_key *own = df_entry_state(entry);
    df_result result = handle_in_order(self, entry, watermark);
    if (result == DF_DONE && !self->plan->key && own->watermark_seen < watermark) {
        own->watermark_seen = watermark;
        bool is_called = call_alone(self, entry, handlers->on_watermark, watermark);
        result = is_called ? handle_in_order(self, entry, watermark) : DF_FAILED;
    }
    if (result != DF_DONE) return result;
    if (watermark == DF_END_OF_TIME) return df_result_of(call_alone(self, entry, handlers->on_close, watermark));
    own->idle_timer_count = 0;
    if (self->plan->is_timed) df_expire_variables(self, own, watermark);
    put_aside(self, entry);
    return DF_DONE;
}

static df_result on_clock_due(df_keyed *self, df_entry *entry, int64_t clock) {
    df_user_key *own = df_entry_state(entry);
    df_timeline *timers = &own->timers[DF_CLOCK_TIME];
    int64_t watermark = self->stage.watermark;
    while (df_timeline_first_time(timers) <= clock) {
        if (df_should_pause(self)) return DF_MORE;
        df_stamp stamp = df_made_stamp(self, take_timer(timers));
        event next = {self->plan->handlers.on_clock, {0}, stamp, watermark, watermark, .is_timer = true};
        if (!handle(self, entry, next)) return DF_FAILED;
    }
    own->idle_timer_count = 0;
    if (!self->plan->is_timed) df_expire_variables(self, own, clock);
    put_aside(self, entry);
    return DF_DONE;
}

/* An operator with one instance has one key, from before its first row, and hears of every watermark. */
static bool on_progress(df_keyed *self) {
    if (self->plan->key) return true;
    df_entry *entry = df_user_entry(self, (df_key){.bytes = DF_STR("")});
    df_user_key *own = df_entry_state(entry);
    if (!own->has_opened && !call_alone(self, entry, self->plan->handlers.on_open, DF_START_OF_TIME)) return false;
    own->has_opened = true;
    df_wake_soon(self, entry);
    return true;
}

const df_operator df_user_operator = {
    .describe = df_user_key_type,
    .on_row = on_row,
    .on_due = on_due,
    .on_clock_due = on_clock_due,
    .on_progress = on_progress,
};
