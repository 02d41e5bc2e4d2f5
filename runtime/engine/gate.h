/* A task's inputs: many channels, read as one series of events. Only the owning task calls in.
 *
 * - An input's watermark is the least of its open channels'. The gate's is the least of its inputs', leaving out those
 *   that are passive, and those whose channels are all idle.
 * - The batches of an input that is in order come by chunk number, whichever instance decoded them.
 * - An aligned barrier blocks: a channel that has delivered barrier N goes unread until every open channel has, so
 * snapshot N covers all rows before the barrier and none after. An ended channel counts as having delivered it.
 * - At least once, barriers are only counted. Rows after one get through, but their watermarks wait.
 * - An unaligned barrier comes before anything that is queued: see in_flight.h. */
#pragma once

#include "runtime/engine/ring.h"

typedef enum df_event_kind {
    DF_EVENT_NONE, /* For now. */
    DF_EVENT_BATCH,
    DF_EVENT_WATERMARK, /* The gate's has risen. */
    DF_EVENT_IDLENESS,  /* `is_idle` has changed. */
    DF_EVENT_BARRIER,
    DF_EVENT_INPUT_ENDED,
    DF_EVENT_ALL_ENDED,
} df_event_kind;

typedef struct df_event {
    df_event_kind kind;
    uint32_t input;
    const df_message *message; /* Of a batch; valid until the next event is asked for. */
    uint64_t barrier;
} df_event;

typedef struct df_gate {
    df_buffer inputs, channels;
    size_t turn;      /* The channel being read, or to try first. */
    bool is_reading;  /* That channel's first message has given its batch, but not its markers. */
    uint64_t barrier; /* The one being aligned, or 0. */
    size_t open_count, at_barrier_count;
    bool only_counts;
    uint64_t overtaking, overtaken_by; /* The unaligned barrier that is due, and the last that was taken. */
    bool has_news;                     /* An input's time has changed since the gate's was worked out. */
    int64_t watermark;
    int64_t greatest_before; /* The greatest watermark of earlier runs. */
    bool is_idle;            /* All the inputs that count are. */
} df_gate;

void df_gate_init(df_gate *gate);
/* Channels belong to the input that was added last. */
void df_gate_add_input(df_gate *gate, bool in_order, bool is_passive);
void df_gate_add_channel(df_gate *gate, df_channel *channel);

df_event df_gate_next(df_gate *gate);
/* Of all the watermarks that have come, short of the end of time. */
int64_t df_gate_greatest(const df_gate *gate);
/* Tells the senders that have not ended that nobody reads them any more. */
void df_gate_abandon(df_gate *gate);
void df_gate_free(df_gate *gate);
