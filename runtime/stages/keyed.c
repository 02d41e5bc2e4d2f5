/* The stage of a keyed operator. It hands the operator each row, and then each entry that has come due. */
#include "runtime/engine/host.h"
#include "runtime/engine/splits.h"
#include "runtime/operators/keyed/operator.h"
#include "runtime/operators/keyed/schema.h"
#include "runtime/stages/chain.h"

enum { ROWS_AT_ONCE = DF_ALARMS_AT_ONCE };

typedef struct keyed_stage {
    df_keyed keyed;
    bool has_started, has_ended;
    int64_t clock_set_for;
    df_cursor batch;
    df_keyed_row rows[ROWS_AT_ONCE]; /* Read together, so that their entries are fetched from memory together. */
    size_t next_row, row_count;
    df_entry *paused; /* The entry whose call returned DF_MORE. */
    df_time_kind paused_kind;
} keyed_stage;

static bool open_keyed(df_stage *stage) {
    keyed_stage *self = (keyed_stage *)stage;
    df_keyed *keyed = &self->keyed;
    const df_keyed_plan *plan = keyed->plan = &stage->plan->keyed;
    df_host *host = stage->host;
    df_store_site site = {host->disk, host->run_name};
    if (!df_store_open(&keyed->store, stage, plan->kind->describe(keyed), site)) return false;
    df_buffer_reserve(&keyed->scratch, 0);
    keyed->passed = DF_START_OF_TIME;
    keyed->rows_tell_time =
        plan->in_time_order ||
        (plan->reader_stage != DF_NO_STAGE && df_splits_has_one(host->splits, &host->job->stages[plan->reader_stage]));
    /* For `on open`, and for the clock timers of a snapshot. */
    host->set_clock(host, self->clock_set_for = DF_START_OF_TIME);
    return df_chain_open(stage);
}

static bool restore(df_stage *stage, df_cursor state) { return df_store_restore(&((df_keyed *)stage)->store, state); }

static int64_t output_watermark(const df_keyed *keyed) {
    int64_t watermark = keyed->stage.watermark;
    bool is_delayed = keyed->plan->kind->delay && watermark != DF_START_OF_TIME && watermark != DF_END_OF_TIME;
    return is_delayed ? watermark - keyed->plan->kind->delay(keyed->plan) : watermark;
}

static bool start(df_stage *stage) {
    if (stage->watermark != DF_END_OF_TIME) ((df_keyed *)stage)->passed = output_watermark((df_keyed *)stage);
    ((keyed_stage *)stage)->has_ended = stage->watermark == DF_END_OF_TIME;
    return true;
}

static bool snapshot(df_stage *stage, df_snapshot *snapshot) {
    return df_store_snapshot(&((df_keyed *)stage)->store, snapshot);
}

static bool end_slice(df_keyed *keyed) {
    keyed->work = 0;
    return df_chain_end_slice(&keyed->stage) && df_store_tidy(&keyed->store, ((keyed_stage *)keyed)->paused);
}

/* DF_DONE if there is room to go on. */
static df_result end_slice_if_due(df_keyed *keyed) {
    if (!df_should_pause(keyed)) return DF_DONE;
    if (!end_slice(keyed)) return DF_FAILED;
    return df_chain_is_full(&keyed->stage) ? DF_MORE : DF_DONE;
}

DF_INLINE df_keyed_row read_row(df_cursor *batch, unsigned stamp_parts, int64_t watermark) {
    df_keyed_head head;
    df_cursor_read(batch, &head, sizeof head);
    df_keyed_row row = {
        {head.hash, {batch->next, head.key_size}}, {batch->next + head.key_size, head.row_size}, .input = head.input};
    batch->next = row.bytes.data + row.bytes.size;
    row.stamp = df_get_stamp(batch, stamp_parts);
    row.sent_watermark = row.stamp.watermark;
    df_stamp_catch_up(&row.stamp, watermark);
    return row;
}

static void read_ahead(keyed_stage *self) {
    df_keyed *keyed = &self->keyed;
    uint64_t hashes[ROWS_AT_ONCE];
    size_t count = 0;
    for (; count < ROWS_AT_ONCE && df_cursor_more(&self->batch); count++) {
        self->rows[count] = read_row(&self->batch, keyed->plan->stamp, keyed->stage.watermark);
        hashes[count] = self->rows[count].key.hash;
    }
    df_store_prefetch(&keyed->store, hashes, count);
    self->next_row = 0;
    self->row_count = count;
}

static df_result run_rows(keyed_stage *self) {
    df_keyed *keyed = &self->keyed;
    while (self->next_row < self->row_count || df_cursor_more(&self->batch)) {
        if (self->next_row == self->row_count) read_ahead(self);
        keyed->work++;
        if (!keyed->plan->kind->on_row(keyed, &self->rows[self->next_row++])) return DF_FAILED;
        df_result result = end_slice_if_due(keyed);
        if (result != DF_DONE) return result;
    }
    return DF_DONE;
}

/* The end of input is no passing of time, so it makes nothing expire. */
static df_result attend(df_keyed *keyed, df_entry *entry, df_time_kind kind, int64_t now) {
    const df_operator *calls = keyed->plan->kind;
    if (kind == df_ttl_kind(keyed) && now != DF_END_OF_TIME) {
        if (entry->expires <= now) return df_result_of(df_expire_entry(keyed, entry));
        df_store_wake_at(&keyed->store, entry, kind, entry->expires);
    }
    df_result (*call)(df_keyed *, df_entry *, int64_t) = kind == DF_EVENT_TIME ? calls->on_due : calls->on_clock_due;
    return call ? call(keyed, entry, now) : DF_DONE;
}

static bool ends_silently(const df_keyed *keyed) {
    const df_operator *calls = keyed->plan->kind;
    return !calls->on_due || (calls->ends_silently && calls->ends_silently(keyed));
}

static df_result run_due(keyed_stage *self, df_time_kind kind) {
    df_keyed *keyed = &self->keyed;
    if (self->paused && self->paused_kind != kind) return DF_DONE;
    int64_t now = kind == DF_EVENT_TIME ? keyed->stage.watermark : keyed->clock;
    int64_t due_by = kind == DF_EVENT_TIME ? df_greatest(now, DF_START_OF_TIME + keyed->soon_count) : now;
    if (due_by == DF_END_OF_TIME && ends_silently(keyed)) df_store_discard(&keyed->store);
    for (df_entry *entry; (entry = self->paused ? self->paused : df_store_take_due(&keyed->store, kind, due_by));) {
        df_result result = attend(keyed, entry, kind, now);
        if (result == DF_FAILED) return result;
        self->paused = result == DF_MORE ? entry : NULL;
        self->paused_kind = kind;
        keyed->work++;
        result = end_slice_if_due(keyed);
        if (result != DF_DONE) return result;
    }
    return DF_DONE;
}

static void pass_time_on(keyed_stage *self) {
    df_keyed *keyed = &self->keyed;
    int64_t watermark = output_watermark(keyed);
    if (watermark == DF_END_OF_TIME)
        self->has_ended = true;
    else
        keyed->passed = watermark;
    df_chain_advance(&keyed->stage, watermark);
    int64_t next = df_store_next_due(&keyed->store, DF_CLOCK_TIME);
    if (next < self->clock_set_for) keyed->stage.host->set_clock(keyed->stage.host, self->clock_set_for = next);
}

/* Whatever the call, all that can be done is. The outputs' watermark moves only after that. */
static df_result resume(df_stage *stage) {
    keyed_stage *self = (keyed_stage *)stage;
    df_result result = run_rows(self);
    if (result == DF_DONE) result = run_due(self, DF_EVENT_TIME);
    if (result == DF_DONE) result = run_due(self, DF_CLOCK_TIME);
    if (result != DF_DONE) return result;
    if (!end_slice(&self->keyed)) return DF_FAILED;
    self->keyed.soon_count = 0;
    pass_time_on(self);
    return DF_DONE;
}

static df_result begin(df_stage *stage, bool is_progress) {
    keyed_stage *self = (keyed_stage *)stage;
    const df_operator *calls = self->keyed.plan->kind;
    self->keyed.clock = stage->host->now(stage->host);
    is_progress = (is_progress || !self->has_started) && !self->has_ended;
    self->has_started = true;
    return !is_progress || !calls->on_progress || calls->on_progress(&self->keyed) ? resume(stage) : DF_FAILED;
}

static df_result process(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)input;
    ((keyed_stage *)stage)->batch = batch;
    return begin(stage, false);
}

static df_result on_watermark(df_stage *stage) { return begin(stage, true); }

static df_result on_clock(df_stage *stage, int64_t now) {
    (void)now;
    ((keyed_stage *)stage)->clock_set_for = DF_END_OF_TIME;
    return stage->watermark == DF_END_OF_TIME ? DF_DONE : begin(stage, false);
}

static size_t state_bytes(const df_stage *stage) { return df_store_bytes(&((const df_keyed *)stage)->store); }

static df_str next_key(const df_stage *stage, df_cursor *batch, uint64_t *hash) {
    df_key key = read_row(batch, stage->plan->keyed.stamp, stage->watermark).key;
    *hash = key.hash;
    return key.bytes;
}

static void close_keyed(df_stage *stage) {
    df_keyed *keyed = (df_keyed *)stage;
    df_store_close(&keyed->store);
    df_arena_free(&keyed->types);
    df_buffer_free(&keyed->scratch);
    df_chain_close(stage);
}

const df_stage_calls df_keyed_stage = {
    .size = sizeof(keyed_stage),
    .describe = df_describe_keyed,
    .open = open_keyed,
    .restore = restore,
    .start = start,
    .process = process,
    .on_watermark = on_watermark,
    .on_clock = on_clock,
    .resume = resume,
    .flush = df_chain_flush,
    .snapshot = snapshot,
    .state_bytes = state_bytes,
    .next_key = next_key,
    .close = close_keyed,
};
