#include "runtime/hosts/threads/pool.h"

#include <sched.h>
#include <sys/eventfd.h>

#include "runtime/base/threads.h"
#include "runtime/hosts/threads/watcher.h"

enum { READY = 1, RUNNING = 2 };

/* Most waits are for a neighbour to finish its chunk, which is over sooner than a sleep would be. */
enum { YIELDS_BEFORE_SLEEP = 200 };
/* After a long sleep the job is probably quiet, and only the clock has ticked. So the next few waits are sleeps too. */
enum { LONG_SLEEP_MICROS = 20000, DROWSY_WAITS = 16 };

struct df_task_flags {
    atomic_uint bits; /* A task that has finished stays RUNNING. */
    char apart[DF_CACHE_LINE];
};

typedef struct df_worker {
    df_pool *pool;
    size_t index;
    size_t next_task;
    int drowsy_waits;
    pthread_t thread;
} df_worker;

static void announce(df_pool *pool) {
    pool->wakings++;
    if (!pool->sleeping_workers) return;
    pthread_mutex_lock(&pool->lock);
    pthread_cond_signal(&pool->woken);
    pthread_mutex_unlock(&pool->lock);
}

void df_pool_wake(df_pool *pool, const df_task *task) {
    if (atomic_fetch_or(&pool->flags[task->index].bits, READY) == 0) announce(pool);
}

void df_pool_stop(df_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->woken);
    pthread_mutex_unlock(&pool->lock);
}

bool df_pool_is_quiet(df_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    bool is_quiet = pool->sleeping_workers == pool->worker_count;
    for (size_t i = 0; i < pool->task_count; i++) is_quiet &= pool->flags[i].bits != READY;
    pthread_mutex_unlock(&pool->lock);
    return is_quiet;
}

static df_turn run_timed(df_task *task) {
    df_meter *meter = &task->meter;
    int64_t now = df_steady_clock();
    df_stopwatch_set(&meter->blocked, false, now);
    df_stopwatch_set(&meter->busy, true, now);
    df_turn turn = df_task_run(task);
    now = df_steady_clock();
    df_stopwatch_set(&meter->busy, false, now);
    df_stopwatch_set(&meter->blocked, task->is_blocked, now);
    return turn;
}

static void run_task(df_pool *pool, df_task *task) {
    atomic_uint *bits = &pool->flags[task->index].bits;
    df_task *none = NULL;
    switch (run_timed(task)) {
    case DF_TURN_AGAIN:
        *bits = READY;
        announce(pool);
        break;
    case DF_TURN_IDLE:
        if (atomic_fetch_and(bits, ~RUNNING) & READY) announce(pool);
        break;
    case DF_TURN_FINISHED:
        if (--pool->unfinished_tasks == 0) df_pool_stop(pool);
        break;
    case DF_TURN_FAILED:
        atomic_compare_exchange_strong(&pool->failed, &none, task);
        df_pool_stop(pool);
        break;
    }
}

/* Tasks take turns in the order of their stages, so rows are followed downstream while they are in the cache. */
static bool run_next(df_worker *worker, bool own_only) {
    df_pool *pool = worker->pool;
    for (size_t tried = 0, at = worker->next_task; tried < pool->task_count; tried++, at++) {
        if (at >= pool->task_count) at = 0;
        unsigned ready = READY;
        if (atomic_load_explicit(&pool->flags[at].bits, memory_order_acquire) != READY) continue;
        if (own_only && pool->tasks[at].stage->instance % pool->worker_count != worker->index) continue;
        if (!atomic_compare_exchange_strong(&pool->flags[at].bits, &ready, RUNNING)) continue;
        run_task(pool, &pool->tasks[at]);
        worker->next_task = at + 1;
        return true;
    }
    return false;
}

static void wait_for_waking(df_worker *worker, uint_fast64_t seen) {
    df_pool *pool = worker->pool;
    for (int i = 0; !worker->drowsy_waits && i < YIELDS_BEFORE_SLEEP; i++) {
        if (pool->wakings != seen || pool->stopping) return;
        sched_yield();
    }
    int64_t start = df_wall_clock();
    pthread_mutex_lock(&pool->lock);
    pool->sleeping_workers++;
    while (pool->wakings == seen && !pool->stopping) pthread_cond_wait(&pool->woken, &pool->lock);
    pool->sleeping_workers--;
    pthread_mutex_unlock(&pool->lock);
    worker->drowsy_waits -= worker->drowsy_waits > 0;
    if (df_wall_clock() - start >= LONG_SLEEP_MICROS) worker->drowsy_waits = DROWSY_WAITS;
}

static void *work(void *argument) {
    df_worker *worker = argument;
    df_pool *pool = worker->pool;
    while (!pool->stopping) {
        uint_fast64_t seen = pool->wakings;
        if (!run_next(worker, true) && !run_next(worker, false)) wait_for_waking(worker, seen);
    }
    if (--pool->running_workers == 0) eventfd_write(pool->exit_event, 1);
    return NULL;
}

bool df_pool_start(df_pool *pool, df_task *tasks, size_t task_count, size_t worker_count, int exit_event,
                   df_status *status) {
    *pool = (df_pool){
        .tasks = tasks,
        .task_count = task_count,
        .flags = df_allocate(task_count * sizeof *pool->flags),
        .workers = df_allocate(worker_count * sizeof *pool->workers),
        .worker_count = worker_count,
        .unfinished_tasks = task_count,
        .running_workers = worker_count,
        .stopping = task_count == 0,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .woken = PTHREAD_COND_INITIALIZER,
        .exit_event = exit_event,
    };
    for (size_t i = 0; i < task_count; i++) pool->flags[i].bits = READY;
    for (; pool->started_count < worker_count; pool->started_count++) {
        df_worker *worker = &pool->workers[pool->started_count];
        *worker = (df_worker){.pool = pool, .index = pool->started_count};
        if (df_start_thread(&worker->thread, work, worker, status)) continue;
        df_pool_stop(pool);
        return false;
    }
    return true;
}

void df_pool_join(df_pool *pool) {
    for (size_t i = 0; i < pool->started_count; i++) pthread_join(pool->workers[i].thread, NULL);
}

void df_pool_free(df_pool *pool) {
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->woken);
    df_free(pool->flags);
    df_free(pool->workers);
    *pool = (df_pool){0};
}
