#include "runtime/engine/coordinator.h"

#include "runtime/engine/sources/sequencer.h"

struct df_task_progress {
    bool awaited, finished;
    uint64_t saved; /* The last checkpoint that it took its own snapshot for. */
};

void df_coordinator_init(df_coordinator *coordinator, df_state_store *store, df_task *tasks, size_t task_count) {
    *coordinator = (df_coordinator){
        .store = store,
        .tasks = tasks,
        .task_count = task_count,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .store_lock = PTHREAD_MUTEX_INITIALIZER,
        .progress = df_allocate(task_count * sizeof *coordinator->progress),
    };
}

void df_coordinator_free(df_coordinator *coordinator) {
    pthread_mutex_destroy(&coordinator->lock);
    pthread_mutex_destroy(&coordinator->store_lock);
    df_free(coordinator->progress);
}

/* The instances of a source share a sequencer, so only the first stands for it. */
static df_sequencer *sequencer_of(const df_task *task) {
    return task->stage->instance == 0 ? task->host.sequencer : NULL;
}

static void wake_all(df_coordinator *coordinator) {
    for (size_t i = 0; i < coordinator->task_count; i++) coordinator->tasks[i].host.wake(&coordinator->tasks[i].host);
}

bool df_coordinator_begin(df_coordinator *coordinator) {
    pthread_mutex_lock(&coordinator->lock);
    bool begins = coordinator->awaited_count == 0;
    for (size_t i = 0; begins && i < coordinator->task_count; i++)
        coordinator->awaited_count += coordinator->progress[i].awaited = !coordinator->progress[i].finished;
    begins &= coordinator->awaited_count > 0;
    coordinator->begun += begins;
    for (size_t i = 0; begins && i < coordinator->task_count; i++)
        if (sequencer_of(&coordinator->tasks[i])) df_sequencer_cut(sequencer_of(&coordinator->tasks[i]));
    pthread_mutex_unlock(&coordinator->lock);
    if (begins) wake_all(coordinator);
    return begins;
}

df_cursor df_coordinator_load(df_coordinator *coordinator, const df_stage_plan *stage, uint32_t group) {
    return coordinator->store ? coordinator->store->load(coordinator->store, stage, group) : (df_cursor){0};
}

void df_coordinator_save(df_coordinator *coordinator, uint64_t checkpoint, const df_stage_plan *stage, uint32_t group,
                         const df_buffer *state) {
    if (!state->size) return;
    pthread_mutex_lock(&coordinator->store_lock);
    coordinator->store->save(coordinator->store, checkpoint, stage, group, df_cursor_over(state));
    pthread_mutex_unlock(&coordinator->store_lock);
}

static void complete(df_coordinator *coordinator) {
    df_state_store *store = coordinator->store;
    for (size_t i = 0; i < coordinator->task_count; i++) {
        df_task *task = &coordinator->tasks[i];
        /* A task that finished first may still hold something, such as output that is not committed. */
        if (coordinator->progress[i].saved != coordinator->begun) df_task_snapshot(task, coordinator->begun);
        if (sequencer_of(task))
            store->save(store, coordinator->begun, task->stage->plan, 0, df_sequencer_positions(sequencer_of(task)));
    }
    store->complete(store, coordinator->begun);
    coordinator->completed = coordinator->begun;
    wake_all(coordinator);
}

static void stop_awaiting(df_coordinator *coordinator, const df_task *task, bool finished) {
    pthread_mutex_lock(&coordinator->lock);
    struct df_task_progress *progress = &coordinator->progress[task->index];
    bool was_awaited = progress->awaited;
    *progress =
        (struct df_task_progress){.finished = finished, .saved = finished ? progress->saved : coordinator->begun};
    if (was_awaited && --coordinator->awaited_count == 0) complete(coordinator);
    pthread_mutex_unlock(&coordinator->lock);
}

void df_coordinator_on_snapshot(df_coordinator *coordinator, const df_task *task) {
    stop_awaiting(coordinator, task, false);
}

void df_coordinator_on_finish(df_coordinator *coordinator, const df_task *task) {
    stop_awaiting(coordinator, task, true);
}
