/* One of a task's outputs: it moves what the stage wrote into the channels of an edge. Only the owning task calls in.
 * A full ring never blocks it; it keeps what it could not send, and the task waits. */
#pragma once

#include <dflow/job.h>

#include "runtime/engine/ring.h"

typedef struct df_outlet {
    const df_edge_plan *edge;
    df_output *output;
    df_channel *channels;
    uint32_t channel_count;
    uint32_t turn;   /* Who gets the next batch, where batches are dealt. */
    df_message next; /* What is being sent, less its batch. */
    bool *owed;      /* To each channel. */
    uint32_t owed_count;
    uint64_t sealed_row_count;
} df_outlet;

typedef struct df_receivers {
    uint32_t first, count;
} df_receivers;

/* A sender reaches every receiver, or on a pointwise edge only those level with it. */
df_receivers df_edge_receivers(const df_edge_plan *edge, uint32_t sender, uint32_t sender_count,
                               uint32_t receiver_count);

/* Gives `output` its lanes. */
void df_outlet_open(df_outlet *outlet, const df_edge_plan *edge, df_output *output, df_channel *channels,
                    uint32_t channel_count, uint32_t instance);
void df_outlet_close(df_outlet *outlet);

/* Whether it has nothing to send but a few rows, which could go with those of the next call. */
bool df_outlet_may_wait(const df_outlet *outlet, bool is_idle);

/* Starts sending the lanes with these markers. Everything before must have been sent. */
void df_outlet_seal(df_outlet *outlet, df_message markers);
/* True once nothing is left to send, and the stage may write again. */
bool df_outlet_send(df_outlet *outlet, bool overdraws);
bool df_outlet_is_overdrawn(const df_outlet *outlet);
/* Passes on an unaligned barrier, which comes after all that has been sent. */
void df_outlet_cut(df_outlet *outlet, uint64_t checkpoint);
/* Whether nobody reads any of its channels any more. */
bool df_outlet_is_abandoned(const df_outlet *outlet);
