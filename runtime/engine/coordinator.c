#include "runtime/engine/coordinator.h"

#include <inttypes.h>

#include <dflow/print.h>

#include "runtime/engine/gate_parts.h"
#include "runtime/engine/sources/sequencer.h"

struct df_task_progress {
    bool is_awaited, has_finished;
};

void df_coordinator_open(df_coordinator *coordinator, df_checkpoint_policy policy, df_scheduler *scheduler,
                         df_task *tasks, size_t task_count) {
    *coordinator = (df_coordinator){
        .policy = policy,
        .scheduler = scheduler,
        .tasks = tasks,
        .task_count = task_count,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .progress = df_allocate(task_count * sizeof *coordinator->progress),
        .next_number = 1,
        .next_due = DF_START_OF_TIME,
    };
}

void df_coordinator_close(df_coordinator *coordinator) {
    pthread_mutex_destroy(&coordinator->lock);
    df_capture_free(coordinator->taking);
    df_capture_free(coordinator->taken);
    df_capture_free(coordinator->spare);
    df_free(coordinator->progress);
}

static void wake_all(df_coordinator *coordinator) {
    for (size_t i = 0; i < coordinator->task_count; i++) coordinator->tasks[i].host.wake(&coordinator->tasks[i].host);
}

static void put_away(df_coordinator *coordinator, df_capture *capture) {
    df_capture_clear(capture);
    df_capture_free(coordinator->spare);
    coordinator->spare = capture;
}

static void complete(df_coordinator *coordinator) {
    df_capture *capture = coordinator->taking;
    /* A task that finished first may still hold something, such as output that is not committed. */
    for (df_task *task = coordinator->tasks; task < coordinator->tasks + coordinator->task_count; task++)
        if (!capture->tasks[task->index].is_taken && !df_task_snapshot(task, capture))
            df_fail_with(&capture->failure, &task->stage->status);
    coordinator->taking = NULL;
    if (capture->is_abandoned) {
        put_away(coordinator, capture);
    } else {
        coordinator->taken = capture;
        coordinator->unstored_count++;
    }
    coordinator->scheduler->on_checkpoint(coordinator->scheduler);
}

static void begin(df_coordinator *coordinator, df_occasion occasion, int64_t now) {
    size_t late_count = coordinator->task_count ? coordinator->tasks->host.job->late_count : 0;
    df_capture *capture = coordinator->spare ? coordinator->spare : df_capture_new(coordinator->task_count, late_count);
    capture->number = coordinator->next_number++;
    capture->occasion = occasion;
    capture->begun_at = now;
    capture->is_unaligned = coordinator->policy.mode == DF_UNALIGNED && occasion == DF_ON_SCHEDULE;
    coordinator->spare = NULL;
    coordinator->taking = capture;
    coordinator->next_due = now + coordinator->policy.every;

    for (size_t i = 0; i < coordinator->task_count; i++)
        coordinator->awaited_count += coordinator->progress[i].is_awaited = !coordinator->progress[i].has_finished;
    if (capture->is_unaligned) coordinator->unaligned = capture->number;
    /* The instances of a source share a sequencer, so only the first stands for it. */
    for (df_task *task = coordinator->tasks; task < coordinator->tasks + coordinator->task_count; task++)
        if (task->host.sequencer && task->stage->instance == 0)
            df_sequencer_cut(task->host.sequencer, occasion == DF_BEFORE_STOP);
    if (!coordinator->awaited_count) complete(coordinator);
    wake_all(coordinator);
}

/* A barrier is held up by the last stage that has a full ring unread, or else by the first that it has not passed. */
static const char *find_holder(const df_coordinator *coordinator, df_arena *arena) {
    const df_task *first = NULL;
    for (const df_task *task = coordinator->tasks + coordinator->task_count; task-- > coordinator->tasks;) {
        if (!coordinator->progress[task->index].is_awaited) continue;
        first = task;
        for (size_t i = 0; i < channel_count(&task->gate); i++) {
            const df_channel *channel = channel_at(&task->gate, i)->channel;
            if (df_ring_count(&channel->ring) >= channel->ring.limit)
                return df_arena_printf(arena, "%s was behind with its input from %s", df_task_describe(task, arena),
                                       df_task_describe((const df_task *)channel->producer, arena));
        }
    }
    const char *input = "";
    if (first && channel_count(&first->gate))
        input =
            df_arena_printf(arena, " from %s",
                            df_task_describe((const df_task *)channel_at(&first->gate, 0)->channel->producer, arena));
    return first ? df_arena_printf(arena, "%s had not come to the barrier%s", df_task_describe(first, arena), input)
                 : "";
}

static void abandon(df_coordinator *coordinator, int64_t now) {
    df_capture *capture = coordinator->taking;
    capture->is_abandoned = true;
    df_checkpoint_log_add(&coordinator->history, capture, true, now);
    df_arena arena = {0};
    char limit[DF_PRINT_ROOM + 1];
    *df_print_duration_literal(limit, coordinator->policy.timeout) = '\0';
    df_say(coordinator->log, DF_WARNING, "checkpoint %" PRIu64 " was abandoned after %s: %s", capture->number, limit,
           find_holder(coordinator, &arena));
    df_arena_free(&arena);
}

static int64_t tick(df_coordinator *coordinator, int64_t now) {
    df_checkpoint_policy policy = coordinator->policy;
    if (coordinator->next_due == DF_START_OF_TIME) coordinator->next_due = now + policy.every;
    bool has_room = !coordinator->taking && !coordinator->taken;
    if (has_room && coordinator->is_stopping && !coordinator->has_begun_stop) {
        coordinator->has_begun_stop = true;
        begin(coordinator, DF_BEFORE_STOP, now);
    } else if (has_room && !coordinator->is_stopping && policy.every &&
               !(policy.min_pause && coordinator->unstored_count)) {
        if (now < coordinator->next_due) return coordinator->next_due;
        /* One barrier after another would keep the job from ever falling quiet. */
        if (df_pacer_awaits_quiet(coordinator->pacer)) return now + policy.every;
        begin(coordinator, DF_ON_SCHEDULE, now);
    }
    df_capture *capture = coordinator->taking;
    if (!capture || !policy.timeout) return DF_END_OF_TIME;
    if (now < capture->begun_at + policy.timeout) return capture->begun_at + policy.timeout;
    if (!capture->is_abandoned) abandon(coordinator, now);
    coordinator->has_stopped |= coordinator->is_stopping;
    return DF_END_OF_TIME;
}

int64_t df_coordinator_tick(df_coordinator *coordinator, int64_t now) {
    pthread_mutex_lock(&coordinator->lock);
    int64_t next = tick(coordinator, now);
    pthread_mutex_unlock(&coordinator->lock);
    return next;
}

void df_coordinator_stop(df_coordinator *coordinator) {
    pthread_mutex_lock(&coordinator->lock);
    coordinator->is_stopping = true;
    pthread_mutex_unlock(&coordinator->lock);
}

bool df_coordinator_has_stopped(df_coordinator *coordinator) {
    pthread_mutex_lock(&coordinator->lock);
    bool has_stopped = coordinator->has_stopped;
    pthread_mutex_unlock(&coordinator->lock);
    return has_stopped;
}

df_checkpoint_log df_coordinator_history(df_coordinator *coordinator) {
    pthread_mutex_lock(&coordinator->lock);
    df_checkpoint_log history = coordinator->history;
    pthread_mutex_unlock(&coordinator->lock);
    return history;
}

void df_coordinator_begin_last(df_coordinator *coordinator, int64_t now) {
    pthread_mutex_lock(&coordinator->lock);
    begin(coordinator, DF_AT_END, now);
    pthread_mutex_unlock(&coordinator->lock);
}

void df_coordinator_begin(df_coordinator *coordinator, uint64_t number, int64_t now) {
    pthread_mutex_lock(&coordinator->lock);
    coordinator->next_number = number;
    begin(coordinator, DF_ON_SCHEDULE, now);
    pthread_mutex_unlock(&coordinator->lock);
}

df_capture *df_coordinator_next_capture(df_coordinator *coordinator) {
    pthread_mutex_lock(&coordinator->lock);
    df_capture *capture = coordinator->taken;
    coordinator->taken = NULL;
    if (capture) coordinator->scheduler->on_checkpoint(coordinator->scheduler);
    pthread_mutex_unlock(&coordinator->lock);
    return capture;
}

bool df_coordinator_on_stored(df_coordinator *coordinator, df_capture *capture, bool told, df_status *status) {
    pthread_mutex_lock(&coordinator->lock);
    if (told && !status->code) {
        coordinator->stored = capture->number;
        for (df_task *task = coordinator->tasks; task < coordinator->tasks + coordinator->task_count; task++)
            if (coordinator->progress[task->index].has_finished && !df_task_commit(task, capture->number))
                df_fail_with(status, &task->stage->status);
        wake_all(coordinator);
    }
    int64_t now = coordinator->scheduler->now(coordinator->scheduler);
    df_checkpoint_log_add(&coordinator->history, capture, status->code, now);
    if (coordinator->policy.min_pause)
        coordinator->next_due = df_greatest(coordinator->next_due, now + coordinator->policy.min_pause);
    coordinator->has_stopped |= capture->occasion == DF_BEFORE_STOP;
    coordinator->unstored_count--;
    put_away(coordinator, capture);
    coordinator->scheduler->on_checkpoint(coordinator->scheduler);
    pthread_mutex_unlock(&coordinator->lock);
    return !status->code;
}

static void stop_awaiting(df_coordinator *coordinator, const df_task *task, bool has_finished) {
    pthread_mutex_lock(&coordinator->lock);
    bool was_awaited = coordinator->progress[task->index].is_awaited;
    coordinator->progress[task->index] = (struct df_task_progress){.has_finished = has_finished};
    if (was_awaited && --coordinator->awaited_count == 0) complete(coordinator);
    pthread_mutex_unlock(&coordinator->lock);
}

void df_coordinator_on_snapshot(df_coordinator *coordinator, const df_task *task) {
    stop_awaiting(coordinator, task, false);
}

void df_coordinator_on_finish(df_coordinator *coordinator, const df_task *task) {
    stop_awaiting(coordinator, task, true);
}
