#include "runtime/engine/task.h"

#include <string.h>

#include <dflow/wire.h>

#include "runtime/engine/coordinator.h"
#include "runtime/engine/in_flight.h"
#include "runtime/engine/sources/sequencer.h"

/* A source gives way after each chunk, so that the stages after it take its rows while they are still in the cache. */
enum { CALLS_PER_TURN = 32 };

static df_task *task_of(df_host *host) { return (df_task *)host; }

static int64_t now(df_host *host) { return task_of(host)->scheduler->now(task_of(host)->scheduler); }

static void wake(df_host *host) { task_of(host)->scheduler->wake(task_of(host)->scheduler, task_of(host)); }

static void wake_when_readable(df_host *host, int descriptor) {
    task_of(host)->scheduler->wake_when_readable(task_of(host)->scheduler, task_of(host), descriptor);
}

static void wake_at(df_host *host, int64_t at) {
    task_of(host)->scheduler->wake_at(task_of(host)->scheduler, task_of(host), at);
}

static void set_clock(df_host *host, int64_t at) {
    task_of(host)->clock_at = at;
    wake_at(host, at);
}

void df_task_init(df_task *task, df_scheduler *scheduler, df_host shared, const df_stage_plan *plan, uint32_t instance,
                  uint32_t output_count) {
    const df_stage_calls *calls = shared.disk && plan->calls->on_disk ? plan->calls->on_disk : plan->calls;
    size_t late_bytes = shared.job->late_count * sizeof(df_late_rows);
    *task = (df_task){
        .host = shared,
        .scheduler = scheduler,
        .calls_per_turn = calls->poll ? 1 : CALLS_PER_TURN,
        .calls = calls,
        .stage = df_allocate(calls->size),
        .outlets = df_allocate(output_count * sizeof(df_outlet)),
        .clock_at = DF_END_OF_TIME,
        .late = df_allocate(late_bytes),
        .aligning_since = DF_END_OF_TIME,
    };
    task->host.now = now;
    task->host.wake = wake;
    task->host.wake_when_readable = wake_when_readable;
    task->host.wake_at = wake_at;
    task->host.set_clock = set_clock;
    *task->stage = (df_stage){
        .plan = plan,
        .host = &task->host,
        .instance = instance,
        .outputs = df_allocate(output_count * sizeof(df_output)),
        .output_count = output_count,
        .watermark = DF_START_OF_TIME,
        .chunk = DF_NO_CHUNK,
        .late = df_allocate(late_bytes),
    };
    df_gate_init(&task->gate);
    df_meter_open(&task->meter, output_count);
}

bool df_task_open(df_task *task) { return !task->calls->open || task->calls->open(task->stage); }

bool df_task_start(df_task *task) { return !task->calls->start || task->calls->start(task->stage); }

void df_task_restore_time(df_task *task, int64_t passed, int64_t watermark, int64_t greatest) {
    task->stage->watermark = passed;
    task->gate.watermark = watermark;
    task->gate.greatest_before = greatest;
    task->owes_watermark = watermark != DF_START_OF_TIME;
}

void df_task_restore_in_flight(df_task *task, df_cursor record) {
    if (task->host.sequencer) df_sequencer_number_from(task->host.sequencer, (uint64_t)df_get_int(&record));
    df_in_flight_restore(&task->gate, record);
}

bool df_task_snapshot(df_task *task, df_capture *capture) {
    df_task_capture *own = &capture->tasks[task->index];
    own->is_taken = true;
    own->watermark = task->stage->watermark;
    own->greatest_watermark = df_gate_greatest(&task->gate);
    own->alignment = task->aligning_since == DF_END_OF_TIME ? 0 : now(&task->host) - task->aligning_since;
    task->aligning_since = DF_END_OF_TIME;
    own->snapshot.checkpoint = capture->number;
    memcpy(own->late, task->late, task->host.job->late_count * sizeof *own->late);
    if (capture->is_unaligned && task->host.sequencer)
        df_put_int(df_buffer_extend(&own->in_flight, sizeof(int64_t)),
                   (int64_t)df_sequencer_cut_number(task->host.sequencer));
    if (capture->is_unaligned) df_in_flight_begin(&task->gate, capture->number, &own->in_flight);
    bool is_wanted = !task->coordinator->policy.only_commits || task->calls->commit;
    return !is_wanted || !task->calls->snapshot || task->calls->snapshot(task->stage, &own->snapshot);
}

bool df_task_commit(df_task *task, uint64_t checkpoint) {
    task->committed = checkpoint;
    return !task->calls->commit || task->calls->commit(task->stage, checkpoint);
}

static df_result flush_before(df_task *task, df_message markers) {
    task->markers = markers;
    return task->calls->flush ? task->calls->flush(task->stage) : DF_DONE;
}

static df_result poll_source(df_task *task) {
    task->markers.ends_chunk = true;
    df_result result = task->calls->poll(task->stage);
    if (result == DF_ENDED) return flush_before(task, (df_message){.ends = true});
    if (result != DF_AT_BARRIER) return result;
    return flush_before(task, (df_message){.barrier = df_coordinator_taking(task->coordinator)->number});
}

static df_result give_watermark(df_task *task) {
    task->stage->watermark = task->gate.watermark;
    return task->calls->on_watermark ? task->calls->on_watermark(task->stage) : DF_DONE;
}

static df_result handle_event(df_task *task) {
    const df_stage_calls *calls = task->calls;
    df_stage *stage = task->stage;
    task->gate.overtaking = task->coordinator->unaligned;
    df_event event = df_gate_next(&task->gate);
    if (task->gate.barrier && task->aligning_since == DF_END_OF_TIME) task->aligning_since = now(&task->host);
    switch (event.kind) {
    case DF_EVENT_NONE: break;
    case DF_EVENT_BATCH:
        stage->chunk = event.message->chunk;
        task->markers.ends_chunk = event.message->ends_chunk;
        df_meter_note_batch(&task->meter, calls, stage, df_cursor_over(&event.message->batch),
                            event.message->row_count);
        return calls->process(stage, event.input, df_cursor_over(&event.message->batch));
    case DF_EVENT_WATERMARK: return give_watermark(task);
    case DF_EVENT_IDLENESS: return DF_DONE;
    case DF_EVENT_INPUT_ENDED: return calls->end_input ? calls->end_input(stage, event.input) : DF_DONE;
    case DF_EVENT_BARRIER: return flush_before(task, (df_message){.barrier = event.barrier});
    case DF_EVENT_ALL_ENDED: return flush_before(task, (df_message){.ends = true});
    }
    return DF_EMPTY;
}

/* As when it only fed the right side of a lookup whose left side has ended. */
static bool is_needless(const df_task *task) {
    for (uint32_t i = 0; i < task->stage->output_count; i++)
        if (!df_outlet_is_abandoned(&task->outlets[i])) return false;
    return task->stage->output_count > 0;
}

static df_result make_call(df_task *task) {
    if (task->resuming) return task->calls->resume(task->stage);
    task->markers = (df_message){0};
    task->stage->chunk = DF_NO_CHUNK;
    uint64_t stored = task->coordinator->stored;
    if (stored > task->committed && !df_task_commit(task, stored)) return DF_FAILED;
    if (is_needless(task)) return flush_before(task, (df_message){.ends = true});
    if (task->owes_watermark) {
        task->owes_watermark = false;
        return give_watermark(task);
    }
    int64_t time = task->clock_at == DF_END_OF_TIME ? DF_START_OF_TIME : now(&task->host);
    if (time >= task->clock_at) {
        task->clock_at = DF_END_OF_TIME;
        return task->calls->on_clock(task->stage, time);
    }
    return task->calls->poll ? poll_source(task) : handle_event(task);
}

static void count_late_rows(df_task *task) {
    for (uint32_t i = 0; i < task->host.job->late_count; i++)
        if (task->stage->late[i].count) df_late_rows_merge(&task->late[i], task->stage->late[i]);
    df_late_log_take(task->late_log, task->stage->late);
}

/* A keyed edge divides each batch among its receivers, so batches would shrink at every exchange. Rows wait only for a
 * call that follows at once: a turn's last call sends them, as does one that finds no input. */
static bool gathers_more(const df_task *task, df_result result, uint32_t calls_left) {
    bool divides = false,
         may_wait = result == DF_DONE && calls_left > 1 && !task->markers.barrier && !task->markers.ends;
    for (uint32_t i = 0; may_wait && i < task->stage->output_count; i++) {
        divides |= task->stage->outputs[i].lane_count > 1;
        may_wait = df_outlet_may_wait(&task->outlets[i], task->gate.is_idle);
    }
    return divides && may_wait;
}

static bool seal_outputs(df_task *task) {
    df_message markers = task->resuming ? (df_message){0} : task->markers;
    markers.chunk = task->stage->chunk;
    markers.is_idle = task->gate.is_idle;
    df_capture *capture = markers.barrier ? df_coordinator_taking(task->coordinator) : NULL;
    if (capture && !df_task_snapshot(task, capture)) return false;
    if (capture && capture->is_unaligned) {
        task->cut_step = DF_SENDING_BEFORE_CUT;
        markers.barrier = 0;
    }
    for (uint32_t i = 0; i < task->stage->output_count; i++) df_outlet_seal(&task->outlets[i], markers);
    if (markers.barrier) df_coordinator_on_snapshot(task->coordinator, task);
    return true;
}

/* True if the stage may be called again. Having gone past the rings' limits, it first waits for them to drain. */
static bool send_outputs(df_task *task) {
    bool overdraws = task->coordinator->unaligned > task->gate.overtaken_by || task->cut_step == DF_SENDING_BEFORE_CUT;
    bool sent = true;
    for (uint32_t i = 0; i < task->stage->output_count; i++) sent &= df_outlet_send(&task->outlets[i], overdraws);
    task->may_be_overdrawn |= overdraws;
    if (sent && task->cut_step == DF_SENDING_BEFORE_CUT) {
        for (uint32_t i = 0; i < task->stage->output_count; i++)
            df_outlet_cut(&task->outlets[i], task->gate.overtaken_by);
        task->cut_step = DF_RECORDING;
        overdraws = false;
    }
    for (uint32_t i = 0; sent && task->may_be_overdrawn && !overdraws && i < task->stage->output_count; i++)
        sent = !df_outlet_is_overdrawn(&task->outlets[i]);
    task->may_be_overdrawn &= overdraws || !sent;
    return sent;
}

static void record_in_flight(df_task *task) {
    df_buffer *record = &df_coordinator_taking(task->coordinator)->tasks[task->index].in_flight;
    if (!df_in_flight_gather(&task->gate, record)) return;
    task->cut_step = DF_NOT_CUTTING;
    df_coordinator_on_snapshot(task->coordinator, task);
}

df_turn df_task_run(df_task *task) {
    df_result result = DF_DONE;
    for (uint32_t calls_left = task->calls_per_turn;; calls_left--) {
        bool may_go_on = send_outputs(task);
        if (task->cut_step == DF_RECORDING) record_in_flight(task);
        task->is_blocked = !may_go_on;
        if (!may_go_on || result == DF_EMPTY) return DF_TURN_IDLE;
        if (task->markers.ends && !task->resuming) {
            df_gate_abandon(&task->gate);
            df_coordinator_on_finish(task->coordinator, task);
            return DF_TURN_FINISHED;
        }
        if (!calls_left) return DF_TURN_AGAIN;
        result = make_call(task);
        task->resuming = result == DF_MORE;
        count_late_rows(task);
        if (result == DF_FAILED) return DF_TURN_FAILED;
        if (!gathers_more(task, result, calls_left) && !seal_outputs(task)) return DF_TURN_FAILED;
        df_meter_note_call(&task->meter, task->calls, task->stage);
    }
}

void df_task_close(df_task *task) {
    df_stage *stage = task->stage;
    if (task->calls->close) task->calls->close(stage);
    for (uint32_t i = 0; i < stage->output_count; i++) df_outlet_close(&task->outlets[i]);
    df_gate_free(&task->gate);
    df_meter_close(&task->meter);
    df_context_free(&stage->context);
    df_status_clear(&stage->status);
    df_free(task->outlets);
    df_free(task->late);
    df_free(stage->outputs);
    df_free(stage->late);
    df_free(stage);
}

const char *df_task_describe(const df_task *task, df_arena *arena) {
    const df_stage_plan *plan = task->stage->plan;
    const char *role = plan->calls->poll ? "source" : plan->calls->commit ? "sink" : "stage";
    if (task->instance_count == 1) return df_arena_printf(arena, "the %s `%s`", role, plan->name);
    return df_arena_printf(arena, "instance %u of the %s `%s`", task->stage->instance + 1, role, plan->name);
}
