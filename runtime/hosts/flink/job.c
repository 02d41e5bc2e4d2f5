#include "runtime/hosts/flink/job.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/help.h"
#include "runtime/launch/recovery_options.h"

static df_flink_job *shared;

static df_arena *arena_of(df_flink_job *job) { return &job->launch.context.arena; }

/* A ticket is words that end in a zero byte: the working directory, if it matters; the count of arguments; those; and
 * then the splits. */

static void put_word(df_buffer *ticket, const char *word) { df_buffer_append(ticket, word, strlen(word) + 1); }

static const char *get_word(df_cursor *ticket) {
    const char *word = ticket->next;
    ticket->next += strlen(word) + 1;
    return word;
}

static bool names_relative_path(df_settings settings, const char *name) {
    const df_str *path = DF_SETTING(settings, name, DF_STRING, df_str);
    return path && path->size && *path->data != '/' && !memmem(path->data, path->size, "://", 3);
}

static bool needs_folder(const df_job_plan *plan) {
    for (const df_stage_plan *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++) {
        bool is_source = stage->calls == &df_source_stage;
        if (!is_source && stage->calls != &df_sink_stage) continue;
        if (names_relative_path(is_source ? stage->source.settings : stage->sink.settings, "path") ||
            names_relative_path((is_source ? stage->source.format : stage->sink.format).settings, "schema"))
            return true;
    }
    return false;
}

/* Only this thread moves, which is a task's own, and those that it starts. */
static bool enter_folder(const char *folder, df_status *status) {
    if (!*folder || df_is_same_file(".", folder) || (unshare(CLONE_FS) == 0 && chdir(folder) == 0)) return true;
    return df_fail(status, DF_BAD_USAGE,
                   "the job's relative paths start from %s, which a TaskManager cannot enter: %s\n"
                   "  hint: give absolute paths that every machine of the cluster has, or places on S3",
                   folder, strerror(errno));
}

static bool write_ticket(df_flink_job *job, int count, char **words, df_status *status) {
    char folder[PATH_MAX] = "";
    if (needs_folder(job->plan) && !getcwd(folder, sizeof folder))
        return df_fail(status, DF_OUTSIDE, "cannot find the working directory: %s", strerror(errno));
    put_word(&job->ticket, folder);
    df_buffer params = {0};
    int param_count = 0;
    for (size_t i = 0; i < job->program->param_count; i++) {
        const df_param *param = &job->program->params[i];
        const char *value = param->environment ? getenv(param->environment) : NULL;
        for (int word = 1; value && word < count; word++)
            if (strncmp(words[word], param->name, strlen(param->name)) == 0 && words[word][strlen(param->name)] == '=')
                value = NULL;
        if (value) put_word(&params, df_arena_printf(arena_of(job), "%s=%s", param->name, value));
        param_count += value != NULL;
    }
    put_word(&job->ticket, df_arena_printf(arena_of(job), "%d", count + param_count));
    for (int i = 0; i < count; i++) put_word(&job->ticket, words[i]);
    df_buffer_append(&job->ticket, params.data, params.size);
    df_buffer_free(&params);
    df_splits_save(&job->execution.splits, job->plan, &job->ticket);
    return true;
}

/* Launching. */

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) continue;
}

static bool hold_plan(df_launch *launch, const df_job_plan *plan) {
    df_flink_job *job = (df_flink_job *)launch;
    job->plan = plan;
    sem_post(&job->launched);
    await(&job->released);
    return true;
}

static void launch_program(void *job) { ((df_flink_job *)job)->program->launch(job); }

static void *run_launch(void *argument) {
    df_flink_job *job = argument;
    df_run_guarded(&(df_guard){&job->launch.status, job->program->file}, launch_program, job);
    if (!job->plan) sem_post(&job->launched);
    return NULL;
}

static bool launch(df_flink_job *job, df_cursor *saved_splits, df_status *status) {
    int error = pthread_create(&job->thread, NULL, run_launch, job);
    if (error) return df_fail(status, DF_OUTSIDE, "cannot start a thread: %s", strerror(error));
    job->has_thread = true;
    await(&job->launched);
    if (!job->plan) return df_fail_with(status, &job->launch.status);
    df_execution_options options = {1, df_chunk_bytes(), .log = df_standard_error_log(job->flags.quiet),
                                    .saved_splits = saved_splits};
    return df_choose_recovery_options(job->program, job->plan, &job->flags, arena_of(job), &job->recovery, status) &&
           df_execution_open(&job->execution, job->plan, options, status);
}

static df_flink_job *new_job(const df_program *program) {
    df_flink_job *job = df_allocate(sizeof *job);
    *job = (df_flink_job){.launch.run = hold_plan, program, DF_NO_FLAGS, .member_count = 1};
    sem_init(&job->launched, 0, 0);
    sem_init(&job->released, 0, 0);
    /* An earlier attempt in this process has left its marks. */
    for (size_t i = 0; i < program->param_count; i++) program->params[i].given = false;
    return job;
}

static char **read_words(df_flink_job *job, df_cursor *cursor, int count) {
    char **words = DF_NEW_ARRAY(arena_of(job), char *, (size_t)count + 1);
    for (int i = 0; i < count; i++) words[i] = df_arena_printf(arena_of(job), "%s", get_word(cursor));
    return words;
}

static bool print_answer(const df_program *program, const df_job_flags *flags, const char *command) {
    df_buffer text = {0};
    df_write_answer(&text, program, flags, command);
    df_write_all(STDOUT_FILENO, text.data, text.size);
    df_buffer_free(&text);
    return true;
}

bool df_flink_job_prepare(df_flink_job **prepared, const df_program *program, df_str given, df_status *status) {
    df_flink_job *job = *prepared = new_job(program);
    int count = 0;
    for (size_t i = 0; i < given.size; i++) count += !given.data[i];
    char **words = read_words(job, &(df_cursor){given.data, given.data + given.size}, count);
    if (!df_read_arguments(program, count, words, arena_of(job), &job->flags, status)) return false;
    if (df_is_question(&job->flags)) return print_answer(program, &job->flags, words[0]);
    if (df_native_only_flag(&job->flags))
        return df_fail(status, DF_BAD_USAGE, "`%s` is for native jobs, and does not go with Flink",
                       df_native_only_flag(&job->flags));
    if (!launch(job, NULL, status) || !write_ticket(job, count, words, status)) return false;
    shared = job;
    return true;
}

bool df_flink_job_join(df_flink_job **joined, const df_program *program, df_str ticket, df_status *status) {
    df_cursor rest = {ticket.data, ticket.data + ticket.size};
    if (!enter_folder(get_word(&rest), status)) return false;
    if (shared) {
        (*joined = shared)->member_count++;
        return true;
    }
    df_flink_job *job = *joined = new_job(program);
    int count = (int)strtol(get_word(&rest), NULL, 10);
    char **words = read_words(job, &rest, count);
    if (!df_read_arguments(program, count, words, arena_of(job), &job->flags, status) || !launch(job, &rest, status))
        return false;
    shared = job;
    return true;
}

void df_flink_job_leave(df_flink_job *job) {
    if (--job->member_count) return;
    if (job == shared) shared = NULL;
    df_flink_tables_close(&job->tables);
    if (job->execution.job) df_execution_close(&job->execution);
    sem_post(&job->released);
    if (job->has_thread) pthread_join(job->thread, NULL);
    sem_destroy(&job->launched);
    sem_destroy(&job->released);
    df_buffer_free(&job->ticket);
    df_status_clear(&job->launch.status);
    df_context_free(&job->launch.context);
    df_free(job);
}
