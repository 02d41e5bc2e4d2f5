#include "runtime/monitor/monitor.h"

#include <inttypes.h>
#include <unistd.h>

#include <dflow/time.h>

#include "runtime/base/clock.h"
#include "runtime/base/console.h"
#include "runtime/base/threads.h"
#include "runtime/connectors/input/stored_input.h"
#include "runtime/monitor/history.h"
#include "runtime/monitor/journal.h"
#include "runtime/monitor/news.h"
#include "runtime/monitor/sampler.h"
#include "runtime/monitor/server.h"
#include "runtime/monitor/wording.h"

/* A request asks for a fresh sample, but takes the last rather than wait long for it. */
enum { REQUEST_PATIENCE_MICROS = 200000, SHORTEST_PAUSE_MICROS = 20000 };

struct df_monitor {
    df_observer observer;
    df_job_facts job;
    df_server server;

    pthread_mutex_t sampling_lock; /* Guards the sampler, and adding to the history. */
    df_sampler sampler;
    df_history history;

    pthread_t threads[2];
    size_t thread_count;
    df_news *news;        /* By stage, and then by kind. It is the narrator's. */
    pthread_mutex_t lock; /* Guards what follows. */
    pthread_cond_t is_needed;
    bool is_asked, has_looked, is_leaving;
};

static void look(df_monitor *self, df_sample (*take)(df_sampler *, const df_sample *, df_arena *)) {
    df_history *history = &self->history;
    pthread_mutex_lock(&self->sampling_lock);
    df_history_add(history, take(&self->sampler, df_history_view(history).latest, &history->next_arena));
    pthread_mutex_unlock(&self->sampling_lock);
}

static bool reads_typing(const df_splits *splits) {
    for (uint32_t i = 0; i < splits->listed_count; i++)
        if (df_is_standard_input(splits->listed[i].name)) return isatty(STDIN_FILENO);
    return false;
}

static void on_tasks_started(df_observer *observer, df_execution *execution, size_t thread_count) {
    df_monitor *self = (df_monitor *)observer;
    if (reads_typing(&execution->splits)) df_console_close();
    pthread_mutex_lock(&self->sampling_lock);
    df_sampler_attach(&self->sampler, execution, (uint32_t)thread_count);
    pthread_mutex_unlock(&self->sampling_lock);
}

static void on_tasks_stopped(df_observer *observer) { look((df_monitor *)observer, df_sampler_detach); }

static void format_news(df_monitor *self, const df_view *view, df_arena *arena, df_buffer *text) {
    for (size_t i = 0; i < view->findings.count; i++) {
        const df_finding *finding = &view->findings.items[i];
        if (!df_is_news(&self->news[finding->stage * DF_FINDING_KINDS + finding->kind], finding->subject,
                        view->latest->at))
            continue;
        df_journal_format(text,
                          (df_journal_entry){finding->level, df_finding_kind_name(finding->kind),
                                             df_arena_printf(arena, "%s\n  hint: %s", finding->sentence, finding->hint),
                                             .fields = df_finding_fields(self->job.plan, finding, arena)});
    }
}

static void raise_flag(df_monitor *self, bool *flag) {
    pthread_mutex_lock(&self->lock);
    *flag = true;
    pthread_cond_broadcast(&self->is_needed);
    pthread_mutex_unlock(&self->lock);
}

/* False if it is to leave. */
static bool rest(df_monitor *self) {
    int64_t start = df_steady_clock();
    pthread_mutex_lock(&self->lock);
    while (!self->is_leaving && df_wait_until(&self->is_needed, &self->lock,
                                              start + (self->is_asked ? SHORTEST_PAUSE_MICROS : DF_SAMPLE_MICROS)))
        continue;
    self->is_asked = false;
    bool stays = !self->is_leaving;
    pthread_mutex_unlock(&self->lock);
    return stays;
}

static void *watch(void *monitor) {
    pthread_setname_np(pthread_self(), "monitor");
    for (df_monitor *self = monitor; rest(self); raise_flag(self, &self->has_looked)) look(self, df_sampler_take);
    return NULL;
}

/* False if it is to leave. */
static bool await_look(df_monitor *self) {
    pthread_mutex_lock(&self->lock);
    while (!self->is_leaving && !self->has_looked) pthread_cond_wait(&self->is_needed, &self->lock);
    self->has_looked = false;
    bool stays = !self->is_leaving;
    pthread_mutex_unlock(&self->lock);
    return stays;
}

/* Standard error may be stuck, so nothing is held while it is written. */
static void tell_latest(df_monitor *self) {
    df_arena arena = {0};
    df_buffer news = {0};
    size_t width = df_console_width();
    df_view view = df_history_hold(&self->history, 0, 0);
    format_news(self, &view, &arena, &news);
    const char *line = width ? df_status_line(&arena, &view, width) : NULL;
    df_history_release(&self->history);

    if (news.size) df_console_write_message(news.data, news.size);
    if (line) df_console_show(line);
    df_buffer_free(&news);
    df_arena_free(&arena);
}

static void *narrate(void *monitor) {
    pthread_setname_np(pthread_self(), "narrator");
    while (await_look(monitor)) tell_latest(monitor);
    return NULL;
}

static void show(void *monitor, df_view_writer *write, df_buffer *text) {
    df_monitor *self = monitor;
    int64_t now = df_steady_clock();
    raise_flag(self, &self->is_asked);
    df_view view = df_history_hold(&self->history, now, now + REQUEST_PATIENCE_MICROS);
    write(text, &view);
    df_history_release(&self->history);
}

static bool start_thread(df_monitor *self, void *(*run)(void *), df_status *status) {
    bool has_started = df_start_thread(&self->threads[self->thread_count], run, self, status);
    self->thread_count += has_started;
    return has_started;
}

static bool start_threads(df_monitor *self, df_status *status) {
    return start_thread(self, watch, status) && start_thread(self, narrate, status) &&
           (!self->server.listener || df_server_start(&self->server, status));
}

df_monitor *df_monitor_start(df_job_facts job, const df_listener *listener, df_status *status) {
    df_monitor *self = df_allocate(sizeof *self);
    *self = (df_monitor){{on_tasks_started, on_tasks_stopped},
                         job,
                         {listener, show, .context = self},
                         PTHREAD_MUTEX_INITIALIZER,
                         .news = df_allocate(job.plan->stage_count * DF_FINDING_KINDS * sizeof(df_news)),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .is_needed = PTHREAD_COND_INITIALIZER};
    df_sampler_open(&self->sampler, job.plan, listener);
    df_history_open(&self->history, &self->job);
    if (start_threads(self, status)) return self;
    df_monitor_stop(self, status->code);
    return NULL;
}

df_observer *df_monitor_observer(df_monitor *monitor) { return &monitor->observer; }

static void tell_summary(const df_monitor *self, bool has_finished) {
    df_arena arena = {0};
    df_totals rows = df_sample_totals(self->job.plan, df_history_view(&self->history).latest);
    int64_t took = df_greatest(0, df_wall_clock() - self->job.started_at);
    double seconds = (double)took / DF_SECOND;
    const char *message = df_summary_text(&arena, rows, took, has_finished);
    const char *fields = df_arena_printf(&arena,
                                         ",\"read\":%" PRIu64 ",\"written\":%" PRIu64 ",\"late\":%" PRIu64
                                         ",\"rejected\":%" PRIu64 ",\"seconds\":%.3f",
                                         rows.read, rows.written, rows.late, rows.rejected, seconds);
    df_journal_tell((df_journal_entry){DF_NOTICE, "summary", message, .fields = fields});
    df_arena_free(&arena);
}

void df_monitor_stop(df_monitor *monitor, df_code outcome) {
    df_server_stop(&monitor->server);
    raise_flag(monitor, &monitor->is_leaving);
    for (size_t i = 0; i < monitor->thread_count; i++) pthread_join(monitor->threads[i], NULL);
    df_console_close();
    if (outcome == DF_OK || outcome == DF_INTERRUPTED || outcome == DF_TERMINATED)
        tell_summary(monitor, outcome == DF_OK);
    df_history_close(&monitor->history);
    df_sampler_close(&monitor->sampler);
    pthread_mutex_destroy(&monitor->sampling_lock);
    pthread_mutex_destroy(&monitor->lock);
    pthread_cond_destroy(&monitor->is_needed);
    df_free(monitor->news);
    df_free(monitor);
}
