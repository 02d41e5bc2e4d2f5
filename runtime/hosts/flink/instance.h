/* One instance of a stage, as a subtask of Flink runs it: the engine's task, with rings whose far ends are Flink's
 * network.
 *
 * Watermarks and ends travel in the messages, as they do between threads. Chunk numbers do not: each split has one
 * reader and each channel keeps its order, so a split's rows reach each key in the order read. Barriers are Flink's,
 * which has aligned them by the time that an instance hears of one. */
#pragma once

#include "runtime/hosts/flink/jar/bridge.h"
#include "runtime/hosts/flink/job.h"

/* What comes before the batch in a message. StageOperator.java reads the first two. */
typedef struct __attribute__((packed)) df_flink_envelope {
    uint32_t edge;
    uint8_t key_group; /* One of the receiver's. */
    uint8_t sender;
    bool is_idle, ends;
    int64_t watermark;
} df_flink_envelope;

/* A channel, and the instance at its far end. */
typedef struct df_flink_link {
    df_channel *channel;
    df_flink_envelope envelope; /* Of the next message out, or the last in. */
} df_flink_link;

typedef struct df_flink_instance {
    df_flink_job *job;
    const df_stage_plan *plan;
    df_flink_setup setup;
    uint32_t instance_count;
    df_arena arena;

    df_local_scheduler scheduler;
    df_coordinator coordinator; /* Of this one task. */
    df_task task;
    bool has_finished;
    df_buffer inputs, outputs; /* Of df_flink_link. */
    size_t next_output;
    df_buffer printed;
    size_t printed_sent;

    df_splits splits;
    df_pacer pacer;
    df_late_log late_log; /* With the counts that were restored. */

    bool is_restored, drops_state;
    int64_t highest_restored; /* Of the watermarks, short of the end of time. */
    df_capture *capture;      /* Once it is sealed, until the next is begun. */
    struct {
        uint32_t group;
        size_t piece;
        uint64_t offset;
    } saving;
} df_flink_instance;

/* It starts zeroed. Whatever `open` returns, it is matched by `close`. */
bool df_flink_instance_open(df_flink_instance *self, df_flink_job *job, df_flink_setup setup, df_status *status);
void df_flink_instance_close(df_flink_instance *self);

/* If a call of its task was not done, moves the stage's failure to `status`. */
bool df_flink_instance_check(const df_flink_instance *self, bool is_done, df_status *status);

void df_flink_instance_receive(df_flink_instance *self, df_str message);
/* Each of these three is true if there is more. */
bool df_flink_instance_step(df_flink_instance *self, df_status *status);
bool df_flink_instance_send(df_flink_instance *self, df_buffer *message);
bool df_flink_instance_printed(df_flink_instance *self, df_buffer *text);

void df_flink_instance_cut(df_flink_instance *self, uint64_t checkpoint);
bool df_flink_instance_seal(df_flink_instance *self, df_status *status);

/* The first of those that it owns. */
static inline uint32_t df_first_key_group(uint32_t instance, uint32_t instance_count) {
    return (instance * DF_KEY_GROUPS + instance_count - 1) / instance_count;
}
