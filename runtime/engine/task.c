#include "runtime/engine/task.h"

#include "runtime/engine/coordinator.h"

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

void df_task_init(df_task *task, df_scheduler *scheduler, const df_job_plan *job, const df_stage_plan *plan,
                  uint32_t instance, uint32_t output_count) {
    *task = (df_task){
        .host = {.job = job,
                 .now = now,
                 .wake = wake,
                 .wake_when_readable = wake_when_readable,
                 .wake_at = wake_at,
                 .set_clock = set_clock},
        .scheduler = scheduler,
        .stage = df_allocate(plan->calls->size),
        .outlets = df_allocate(output_count * sizeof(df_outlet)),
        .clock_at = DF_END_OF_TIME,
    };
    *task->stage = (df_stage){
        .plan = plan,
        .host = &task->host,
        .instance = instance,
        .outputs = df_allocate(output_count * sizeof(df_output)),
        .output_count = output_count,
        .watermark = DF_START_OF_TIME,
        .chunk = DF_NO_CHUNK,
        .late = df_allocate(job->late_count * sizeof(df_late_rows)),
    };
    df_gate_init(&task->gate);
}

static const df_stage_calls *calls_of(const df_task *task) { return task->stage->plan->calls; }

static bool owns_group(const df_task *task, uint32_t group) {
    return df_group_owner(group, task->instance_count) == task->stage->instance;
}

bool df_task_open(df_task *task) {
    const df_stage_calls *calls = calls_of(task);
    if (calls->open && !calls->open(task->stage)) return false;
    for (uint32_t group = 0; calls->restore && group < DF_KEY_GROUPS; group++) {
        if (!owns_group(task, group)) continue;
        df_cursor state = df_coordinator_load(task->coordinator, task->stage->plan, group);
        if (df_cursor_more(&state) && !calls->restore(task->stage, group, state)) return false;
    }
    return true;
}

void df_task_snapshot(df_task *task, uint64_t checkpoint) {
    df_buffer key_groups[DF_KEY_GROUPS] = {0};
    if (calls_of(task)->snapshot) calls_of(task)->snapshot(task->stage, key_groups);
    for (uint32_t group = 0; group < DF_KEY_GROUPS; group++) {
        df_coordinator_save(task->coordinator, checkpoint, task->stage->plan, group, &key_groups[group]);
        df_buffer_free(&key_groups[group]);
    }
}

static df_result flush_before(df_task *task, df_message markers) {
    task->markers = markers;
    return calls_of(task)->flush ? calls_of(task)->flush(task->stage) : DF_DONE;
}

static df_result poll_source(df_task *task) {
    task->markers.ends_chunk = true;
    df_result result = calls_of(task)->poll(task->stage);
    if (result == DF_ENDED) return flush_before(task, (df_message){.ends = true});
    if (result != DF_AT_BARRIER) return result;
    return flush_before(task, (df_message){.barrier = df_coordinator_in_progress(task->coordinator)});
}

static df_result handle_event(df_task *task) {
    const df_stage_calls *calls = calls_of(task);
    df_stage *stage = task->stage;
    df_event event = df_gate_next(&task->gate);
    switch (event.kind) {
    case DF_EVENT_NONE: break;
    case DF_EVENT_BATCH:
        stage->chunk = event.message->chunk;
        task->markers.ends_chunk = event.message->ends_chunk;
        return calls->process(stage, event.input, df_cursor_over(&event.message->batch));
    case DF_EVENT_WATERMARK:
        stage->watermark = task->gate.watermark;
        return calls->on_watermark ? calls->on_watermark(stage) : DF_DONE;
    case DF_EVENT_IDLENESS: return DF_DONE;
    case DF_EVENT_INPUT_ENDED: return calls->end_input ? calls->end_input(stage, event.input) : DF_DONE;
    case DF_EVENT_BARRIER: return flush_before(task, (df_message){.barrier = event.barrier});
    case DF_EVENT_ALL_ENDED: return flush_before(task, (df_message){.ends = true});
    }
    return DF_EMPTY;
}

static bool commit(df_task *task, uint64_t checkpoint) {
    task->committed = checkpoint;
    return !calls_of(task)->commit || calls_of(task)->commit(task->stage, checkpoint);
}

/* As when it only fed the right side of a lookup whose left side has ended. */
static bool is_needless(const df_task *task) {
    for (uint32_t i = 0; i < task->stage->output_count; i++)
        if (!df_outlet_is_abandoned(&task->outlets[i])) return false;
    return task->stage->output_count > 0;
}

static df_result make_call(df_task *task) {
    if (task->resuming) return calls_of(task)->resume(task->stage);
    task->markers = (df_message){0};
    task->stage->chunk = DF_NO_CHUNK;
    uint64_t completed = df_coordinator_completed(task->coordinator);
    if (completed > task->committed && !commit(task, completed)) return DF_FAILED;
    if (is_needless(task)) return flush_before(task, (df_message){.ends = true});
    int64_t time = task->clock_at == DF_END_OF_TIME ? DF_START_OF_TIME : now(&task->host);
    if (time >= task->clock_at) {
        task->clock_at = DF_END_OF_TIME;
        return calls_of(task)->on_clock(task->stage, time);
    }
    return calls_of(task)->poll ? poll_source(task) : handle_event(task);
}

static void seal_outputs(df_task *task) {
    df_message markers = task->resuming ? (df_message){0} : task->markers;
    markers.chunk = task->stage->chunk;
    markers.is_idle = task->gate.is_idle;
    if (markers.barrier) {
        df_task_snapshot(task, markers.barrier);
        df_coordinator_on_snapshot(task->coordinator, task);
    }
    for (uint32_t i = 0; i < task->stage->output_count; i++) df_outlet_seal(&task->outlets[i], markers);
}

static bool send_outputs(df_task *task) {
    bool sent = true;
    for (uint32_t i = 0; i < task->stage->output_count; i++) sent &= df_outlet_send(&task->outlets[i]);
    return sent;
}

df_turn df_task_run(df_task *task) {
    df_result result = DF_DONE;
    for (int calls_left = calls_of(task)->poll ? 1 : CALLS_PER_TURN;; calls_left--) {
        if (!send_outputs(task) || result == DF_EMPTY) return DF_TURN_IDLE;
        if (task->markers.ends && !task->resuming) {
            df_gate_abandon(&task->gate);
            df_coordinator_on_finish(task->coordinator, task);
            return DF_TURN_FINISHED;
        }
        if (!calls_left) return DF_TURN_AGAIN;
        result = make_call(task);
        if (result == DF_FAILED) return DF_TURN_FAILED;
        task->resuming = result == DF_MORE;
        df_late_log_take(task->late_log, task->stage->late);
        seal_outputs(task);
    }
}

bool df_task_commit_last(df_task *task) { return commit(task, DF_LAST_CHECKPOINT); }

void df_task_close(df_task *task) {
    df_stage *stage = task->stage;
    if (calls_of(task)->close) calls_of(task)->close(stage);
    for (uint32_t i = 0; i < stage->output_count; i++) df_outlet_close(&task->outlets[i]);
    df_gate_free(&task->gate);
    df_context_free(&stage->context);
    df_status_clear(&stage->status);
    df_free(task->outlets);
    df_free(stage->outputs);
    df_free(stage->late);
    df_free(stage);
}
