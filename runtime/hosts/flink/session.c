/* Hands each call from Java to the module that does it, inside a guard. */
#include <stdlib.h>
#include <string.h>

#include "runtime/hosts/flink/description.h"
#include "runtime/hosts/flink/notes.h"
#include "runtime/hosts/flink/pieces.h"

struct df_flink_session {
    const df_program *program;
    df_flink_job *job;
    df_flink_instance instance;
    df_late_log late_totals; /* The client's. */
    df_buffer reply;
};

typedef struct request {
    df_flink_session *session;
    df_flink_call call;
    int64_t number;
    df_str bytes;
    df_guard guard;
    bool has_reply;
} request;

df_flink_session *df_flink_session_new(const df_program *program) {
    df_flink_session *session = calloc(1, sizeof *session);
    if (session) session->program = program;
    return session;
}

void df_flink_session_free(df_flink_session *session) {
    if (session->late_totals.job) df_late_log_close(&session->late_totals);
    df_buffer_free(&session->reply);
    free(session);
}

static bool prepare(df_flink_session *session, df_str words, df_status *status) {
    if (!df_flink_job_prepare(&session->job, session->program, words, status) || !session->job->plan) return false;
    df_late_log_open(&session->late_totals, session->job->plan);
    df_buffer_append(&session->reply, session->job->ticket.data, session->job->ticket.size);
    return true;
}

static bool open_instance(request *asked) {
    df_flink_setup setup;
    memcpy(&setup, asked->bytes.data, sizeof setup);
    df_flink_job *job = asked->session->job;
    asked->guard.place = job->plan->stages[setup.stage].place;
    return df_flink_instance_open(&asked->session->instance, job, setup, asked->guard.status);
}

static bool tell_clock(const df_flink_instance *instance, df_buffer *reply) {
    df_buffer_append(reply, &instance->task.clock_at, sizeof instance->task.clock_at);
    return !instance->has_finished && instance->task.clock_at != DF_END_OF_TIME;
}

static bool commit(df_flink_instance *instance, uint64_t checkpoint, df_status *status) {
    return df_flink_instance_check(instance, df_task_commit(&instance->task, checkpoint), status);
}

/* True if there is a reply. */
static bool answer(request *asked) {
    df_flink_session *session = asked->session;
    df_flink_job *job = session->job;
    df_flink_instance *instance = &session->instance;
    df_buffer *reply = &session->reply;
    df_status *status = asked->guard.status;
    switch (asked->call) {
    case DF_FLINK_PREPARE: return prepare(session, asked->bytes, status);
    case DF_FLINK_JOIN: df_flink_job_join(&session->job, session->program, asked->bytes, status); break;
    case DF_FLINK_LOAD: return df_flink_tables_load(&job->tables, &job->execution, &asked->guard);
    case DF_FLINK_LEAVE:
        if (job) df_flink_job_leave(job);
        break;
    case DF_FLINK_DESCRIBE: return df_flink_describe(job, reply, status);
    case DF_FLINK_WARN: return df_flink_warn_of_late_rows(job, &session->late_totals, asked->bytes);
    case DF_FLINK_OPEN: open_instance(asked); break;
    case DF_FLINK_RESTORE: df_flink_restore_piece(instance, asked->bytes, status); break;
    case DF_FLINK_START: df_flink_instance_check(instance, df_task_start(&instance->task), status); break;
    case DF_FLINK_RECEIVE: df_flink_instance_receive(instance, asked->bytes); break;
    case DF_FLINK_STEP: return df_flink_instance_step(instance, status);
    case DF_FLINK_SEND: return df_flink_instance_send(instance, reply);
    case DF_FLINK_PRINTED: return df_flink_instance_printed(instance, reply);
    case DF_FLINK_CLOCK: return tell_clock(instance, reply);
    case DF_FLINK_AWAIT: df_local_scheduler_wait(&instance->scheduler, asked->number); break;
    case DF_FLINK_TELL: df_flink_write_note(instance, reply); return true;
    case DF_FLINK_HEAR: df_flink_read_notes(instance, (uint32_t)asked->number, asked->bytes); break;
    case DF_FLINK_LATE: return df_flink_write_late_counts(instance, reply);
    case DF_FLINK_CUT: df_flink_instance_cut(instance, (uint64_t)asked->number); break;
    case DF_FLINK_SEAL: df_flink_instance_seal(instance, status); break;
    case DF_FLINK_SAVE: return df_flink_save_piece(instance, (uint32_t)asked->number, reply, status);
    case DF_FLINK_COMMIT: commit(instance, (uint64_t)asked->number, status); break;
    case DF_FLINK_FINISH:
        if (instance->has_finished) commit(instance, DF_LAST_CHECKPOINT, status);
        break;
    case DF_FLINK_CLOSE: df_flink_instance_close(instance); break;
    }
    return false;
}

static void run_request(void *asked) { ((request *)asked)->has_reply = answer(asked); }

const df_buffer *df_flink_session_call(df_flink_session *session, df_flink_call call, int64_t number, df_str bytes,
                                       df_status *status) {
    const df_stage_plan *stage = call == DF_FLINK_LEAVE ? NULL : session->instance.plan;
    request asked = {session, call, number, bytes, .guard = {status, stage ? stage->place : session->program->file}};
    if (call != DF_FLINK_AWAIT) session->reply.size = 0;
    df_run_guarded(&asked.guard, run_request, &asked);
    return asked.has_reply ? &session->reply : NULL;
}
