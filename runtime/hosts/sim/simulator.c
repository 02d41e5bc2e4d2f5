#include "runtime/hosts/sim/simulator.h"

#include <dflow/hash.h>

#include "runtime/hosts/sim/memory_storage.h"

#define CHECKPOINTS "checkpoints"

enum { MOST_MISHAPS = 6, MOST_STEPS = 3000000 };

typedef struct simulated_task {
    bool is_ready, has_finished;
    int64_t wakes_at;
    uint32_t weight; /* A task that seldom runs gives back pressure. */
} simulated_task;

typedef enum ending { FINISHED, CUT_SHORT, WENT_WRONG } ending;

typedef struct simulator {
    df_scheduler scheduler;
    uint64_t random_state;
    df_log *trace;
    df_simulation *simulation;
    int64_t clock;
    uint32_t parallelism;

    /* One life of the job. A count of steps below 0 never runs out. */
    df_execution execution;
    simulated_task *tasks;
    uint32_t scribe_weight;
    int64_t steps_to_crash, steps_to_stop;
    df_status status;
} simulator;

static uint64_t pick(simulator *self, uint64_t count) { return df_hash_int((int64_t)self->random_state++) % count; }

/* From 1, with each power of two as likely as the next. */
static int64_t pick_scale(simulator *self, uint64_t most_bits) {
    return (int64_t)pick(self, UINT64_C(1) << pick(self, most_bits + 1)) + 1;
}

static simulator *simulator_of(df_scheduler *scheduler) { return (simulator *)scheduler; }

static int64_t now(df_scheduler *scheduler) { return simulator_of(scheduler)->clock; }

static void wake(df_scheduler *scheduler, df_task *task) {
    if (simulator_of(scheduler)->tasks) simulator_of(scheduler)->tasks[task->index].is_ready = true;
}

static void wake_when_readable(df_scheduler *scheduler, df_task *task, int descriptor) {
    (void)descriptor;
    wake(scheduler, task);
}

static void wake_at(df_scheduler *scheduler, df_task *task, int64_t at) {
    if (simulator_of(scheduler)->tasks) simulator_of(scheduler)->tasks[task->index].wakes_at = at;
}

/* The coordinator is looked at in every step. */
static void on_checkpoint(df_scheduler *scheduler) { (void)scheduler; }

/* Only an unaligned checkpoint fixes the parallelism. */
static bool may_rescale(void) {
    df_status status = {0};
    df_storage *storage = df_memory_storage_open(CHECKPOINTS, &status);
    df_catalog catalog;
    df_checkpoint newest = {0};
    bool is_unaligned = df_catalog_list(&catalog, storage, &status) && df_catalog_newest(&catalog) &&
                        df_checkpoint_open(&newest, &catalog, df_catalog_newest(&catalog), &status) &&
                        newest.manifest.in_flight.count;
    df_checkpoint_close(&newest);
    df_catalog_free(&catalog);
    df_status_clear(&status);
    storage->calls->close(storage);
    return !is_unaligned;
}

static df_execution_options choose_options(simulator *self) {
    if (may_rescale()) self->parallelism = (uint32_t)pick(self, 5) + 1;
    df_execution_options options = {self->parallelism, .run_id = pick(self, UINT64_MAX), .log = self->trace};
    options.chunk_bytes = 48 + (size_t)pick_scale(self, 11);
    options.ring_limit = pick(self, DF_USUAL_RING_LIMIT) + 1;
    df_recovery_options *recovery = &options.recovery;
    *recovery = (df_recovery_options){CHECKPOINTS, .policy.mode = self->simulation->mode,
                                      .open_storage = df_memory_storage_open};
    recovery->policy.every = 20 * pick_scale(self, 7);
    recovery->policy.min_pause = pick(self, 2) ? pick_scale(self, 6) : 0;
    recovery->policy.timeout = pick(self, 4) ? 0 : 50 * pick_scale(self, 6);
    recovery->kept_count = (int64_t)pick(self, 3) + 1;
    /* Real files make a life with RocksDB slow, so it is rare, and takes fewer checkpoints. */
    recovery->is_on_disk = pick(self, 24) == 0;
    recovery->memory_budget = 1024 * (size_t)pick_scale(self, 10);
    if (recovery->is_on_disk) recovery->policy.every *= 16;
    return options;
}

static void plan_mishap(simulator *self, bool has_one) {
    uint64_t kind = has_one ? pick(self, 8) : UINT64_MAX;
    self->steps_to_crash = kind < 4 ? 8 * pick_scale(self, 9) : -1;
    self->steps_to_stop = kind == 4 ? 8 * pick_scale(self, 8) : -1;
    int64_t calls_before = kind > 4 && has_one ? pick_scale(self, 9) : -1;
    df_memory_storage_plan_fault(calls_before, pick(self, 2), kind != 5);
}

static uint32_t weight_now(const simulator *self, size_t index) {
    if (index == self->execution.task_count) return self->execution.coordinator.taken ? self->scribe_weight : 0;
    const simulated_task *task = &self->tasks[index];
    return !task->has_finished && (task->is_ready || task->wakes_at <= self->clock) ? task->weight : 0;
}

/* A task, or one past the last for storing a checkpoint; -1 if there is nothing to do. */
static int64_t choose_actor(simulator *self) {
    uint64_t total = 0;
    for (size_t i = 0; i <= self->execution.task_count; i++) total += weight_now(self, i);
    if (!total) return -1;
    int64_t actor = 0;
    for (uint64_t lot = pick(self, total); lot >= weight_now(self, (size_t)actor); actor++)
        lot -= weight_now(self, (size_t)actor);
    return actor;
}

/* True if it has finished. */
static bool run_task(simulator *self, size_t index) {
    df_task *task = &self->execution.tasks[index];
    simulated_task *own = &self->tasks[index];
    own->is_ready = false;
    if (own->wakes_at <= self->clock) own->wakes_at = DF_END_OF_TIME;
    task->calls_per_turn = (uint32_t)pick_scale(self, 2);
    df_turn turn = df_task_run(task);
    own->is_ready |= turn == DF_TURN_AGAIN;
    if (turn == DF_TURN_FAILED) df_fail_with(&self->status, &task->stage->status);
    return own->has_finished = turn == DF_TURN_FINISHED;
}

static void store(simulator *self) {
    self->simulation->checkpoint_count++;
    (pick(self, 4) ? df_execution_store : df_execution_store_silently)(&self->execution, &self->status);
}

/* Checkpoints do not count as something to wait for, or they would hide a deadlock. */
static void wait_for_time(simulator *self) {
    df_pacer_on_quiet(&self->execution.pacer);
    int64_t next = DF_END_OF_TIME;
    for (size_t i = 0; i < self->execution.task_count; i++)
        if (!self->tasks[i].has_finished)
            next = df_least(next, self->tasks[i].is_ready ? self->clock : self->tasks[i].wakes_at);
    if (next == DF_END_OF_TIME)
        df_fail(&self->status, DF_BAD_DATA, "the job is stuck: no task has anything to do");
    else
        self->clock = df_greatest(self->clock, next);
}

static ending run_pass(simulator *self) {
    df_execution *execution = &self->execution;
    df_coordinator *coordinator = &execution->coordinator;
    for (size_t unfinished = execution->task_count, step = 0; unfinished && !self->status.code; step++) {
        if (step == MOST_STEPS) df_fail(&self->status, DF_BAD_DATA, "the job does not end");
        if (self->steps_to_crash-- == 0) return CUT_SHORT;
        if (self->steps_to_stop-- == 0 && execution->takes_checkpoints) df_coordinator_stop(coordinator);
        df_coordinator_tick(coordinator, self->clock += (int64_t)pick(self, 4));
        if (df_coordinator_has_stopped(coordinator))
            return df_execution_commit_stored(execution, &self->status) ? CUT_SHORT : WENT_WRONG;
        int64_t actor = choose_actor(self);
        if (actor < 0)
            wait_for_time(self);
        else if ((size_t)actor == execution->task_count)
            store(self);
        else
            unfinished -= run_task(self, (size_t)actor);
    }
    return self->status.code ? WENT_WRONG : FINISHED;
}

static ending live_pass(simulator *self, uint32_t pass) {
    df_execution *execution = &self->execution;
    ending end = WENT_WRONG;
    if (df_execution_open_pass(execution, pass, &self->scheduler, &self->status)) {
        self->tasks = df_allocate(execution->task_count * sizeof *self->tasks);
        for (size_t i = 0; i < execution->task_count; i++)
            self->tasks[i] = (simulated_task){true, false, DF_END_OF_TIME, (uint32_t)pick_scale(self, 6)};
        self->scribe_weight = (uint32_t)pick_scale(self, 6);
        end = run_pass(self);
    }
    if (end == FINISHED && pass + 1 == execution->pass_count && !df_execution_finish(execution, &self->status))
        end = WENT_WRONG;
    df_free(self->tasks);
    self->tasks = NULL;
    df_execution_close_pass(execution);
    return end;
}

static ending live(simulator *self, const df_job_plan *job, bool has_mishap) {
    df_memory_storage_plan_fault(-1, false, false);
    df_execution_options options = choose_options(self);
    plan_mishap(self, has_mishap);
    df_say(self->trace, DF_NOTICE, "life %u: parallelism %u, chunks of %zu bytes, rings of %zu, state in %s",
           self->simulation->life_count, options.parallelism, options.chunk_bytes, options.ring_limit,
           options.recovery.is_on_disk ? "RocksDB" : "memory");
    ending end = df_execution_open(&self->execution, job, options, &self->status) ? FINISHED : WENT_WRONG;
    self->simulation->restored_count += self->execution.recovery.has_start;
    for (uint32_t pass = 0; end == FINISHED && pass < self->execution.pass_count; pass++) end = live_pass(self, pass);
    df_execution_close(&self->execution);
    if (end != WENT_WRONG || self->status.code != DF_OUTSIDE || !df_memory_storage_has_failed()) return end;
    df_say(self->trace, DF_NOTICE, "%s", self->status.message);
    df_status_clear(&self->status);
    return CUT_SHORT;
}

bool df_simulate(const df_job_plan *job, uint64_t seed, df_log *trace, df_simulation *simulation, df_status *status) {
    simulator self = {{now, wake, wake_when_readable, wake_at, on_checkpoint},
                      df_hash_int((int64_t)seed),
                      trace,
                      .simulation = simulation};
    static const df_barrier_mode modes[] = {DF_ALIGNED, DF_ALIGNED, DF_UNALIGNED, DF_UNALIGNED, DF_AT_LEAST_ONCE};
    *simulation = (df_simulation){.mode = modes[pick(&self, DF_COUNT(modes))]};
    df_memory_storage_reset();
    uint64_t mishap_count = pick(&self, MOST_MISHAPS + 1);
    ending end = CUT_SHORT;
    while (end == CUT_SHORT) end = live(&self, job, simulation->life_count++ < mishap_count);
    *status = self.status;
    return end == FINISHED;
}
