/* All that Java calls. A session is the client that submits a job, or one instance of a stage. One thread at a time
 * calls a session, but for DF_FLINK_AWAIT. No call ends the process or waits for long. */
#pragma once

#include <dflow/job.h>

/* Session.java has the same list. Each takes a number and bytes, and may reply with bytes. */
typedef enum df_flink_call {
    /* These share what a process has of the job, so only one session at a time may be in any of them. */
    DF_FLINK_PREPARE, /* From the command line to a ticket, or to no reply after `--help`. */
    DF_FLINK_JOIN,    /* Takes a ticket. */
    DF_FLINK_LOAD,    /* Fills some of the lookup tables. Replies while there is more to do. */
    DF_FLINK_LEAVE,
    /* For the client. */
    DF_FLINK_DESCRIBE,
    DF_FLINK_WARN, /* Takes what all instances last gave for DF_FLINK_LATE. Replies if it warned. */
    /* For an instance, in this order. */
    DF_FLINK_OPEN,    /* Takes a df_flink_setup. */
    DF_FLINK_RESTORE, /* Takes a piece that DF_FLINK_SAVE gave. */
    DF_FLINK_START,
    /* While it runs. */
    DF_FLINK_RECEIVE, /* Takes a message. It must then be stepped until it has nothing to do. */
    DF_FLINK_STEP,    /* Calls the stage at most once. Replies if there is more to do. */
    DF_FLINK_SEND,    /* After each step, gives the next message until there is none. */
    DF_FLINK_PRINTED, /* Then the same for the text of `print`. */
    DF_FLINK_CLOCK,   /* When it wants to be stepped again, if it does, in microseconds. */
    DF_FLINK_AWAIT,   /* For a source, on another thread: waits until it may have rows, or that many microseconds. */
    DF_FLINK_TELL,    /* Gives its note: see notes.h. */
    DF_FLINK_HEAR,    /* Takes the job's phase and the notes of all readers. */
    DF_FLINK_LATE,
    /* Checkpoints. */
    DF_FLINK_CUT,    /* Takes the number of one. It must then be stepped until it has nothing to do. */
    DF_FLINK_SEAL,   /* Then finishes the snapshot. */
    DF_FLINK_SAVE,   /* Then gives the next piece of that key group's state, until there is none. */
    DF_FLINK_COMMIT, /* Takes the number of one. */
    DF_FLINK_FINISH, /* When the whole job has. */
    DF_FLINK_CLOSE,
} df_flink_call;

typedef struct df_flink_setup {
    uint32_t stage, index;
    uint32_t parallelism; /* Of the stages that set none. */
    uint32_t is_kept;     /* Its state may be stored. */
    uint32_t restarts_from_checkpoints;
    uint32_t is_start_chosen;
    uint32_t relays_print;
} df_flink_setup;

typedef struct df_flink_session df_flink_session;

/* NULL if there is no memory for it. */
df_flink_session *df_flink_session_new(const df_program *program);
/* After DF_FLINK_CLOSE and DF_FLINK_LEAVE. */
void df_flink_session_free(df_flink_session *session);

/* NULL if there is no reply. A reply lasts until the next call. After a failure, only those two calls are left. */
const df_buffer *df_flink_session_call(df_flink_session *session, df_flink_call call, int64_t number, df_str bytes,
                                       df_status *status);

/* Fails the call that this thread is in, in place of ending the process. */
_Noreturn void df_flink_escape(df_code code, const char *message);
