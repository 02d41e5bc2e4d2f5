#include "runtime/engine/outlet.h"

#include "runtime/engine/host.h"

enum { WORTHWHILE_BYTES = 64 << 10 };

df_receivers df_edge_receivers(const df_edge_plan *edge, uint32_t sender, uint32_t sender_count,
                               uint32_t receiver_count) {
    if (edge->partitioner != DF_FORWARD && edge->partitioner != DF_RESCALE) return (df_receivers){0, receiver_count};
    uint32_t first = sender * receiver_count / sender_count, end = (sender + 1) * receiver_count / sender_count;
    return (df_receivers){first, end > first ? end - first : 1};
}

void df_outlet_open(df_outlet *outlet, const df_edge_plan *edge, df_output *output, df_channel *channels,
                    uint32_t channel_count, uint32_t instance) {
    *outlet = (df_outlet){
        .edge = edge,
        .output = output,
        .channels = channels,
        .channel_count = channel_count,
        .turn = instance % channel_count,
        .next.watermark = DF_START_OF_TIME,
        .owed = df_allocate(channel_count * sizeof(bool)),
    };
    output->lane_count = edge->partitioner == DF_HASH ? channel_count : 1;
    output->lanes = df_allocate(output->lane_count * sizeof(df_buffer));
    output->watermark = DF_START_OF_TIME;
}

void df_outlet_close(df_outlet *outlet) {
    for (uint32_t i = 0; i < outlet->output->lane_count; i++) df_buffer_free(&outlet->output->lanes[i]);
    df_free(outlet->output->lanes);
    df_free(outlet->owed);
}

/* The rows for that channel, or NULL if it gets none. */
static df_buffer *lane_for(const df_outlet *outlet, uint32_t channel) {
    df_buffer *lane = outlet->output->lanes;
    if (outlet->edge->partitioner == DF_HASH)
        lane += channel;
    else if (outlet->edge->partitioner != DF_BROADCAST && channel != outlet->turn)
        return NULL;
    return lane->size ? lane : NULL;
}

bool df_outlet_may_wait(const df_outlet *outlet, bool is_idle) {
    const df_output *output = outlet->output;
    size_t bytes = 0;
    for (uint32_t i = 0; i < output->lane_count; i++) bytes += output->lanes[i].size;
    return bytes < WORTHWHILE_BYTES && !outlet->edge->in_order && output->watermark == outlet->next.watermark &&
           is_idle == outlet->next.is_idle;
}

void df_outlet_seal(df_outlet *outlet, df_message markers) {
    markers.watermark = outlet->output->watermark;
    markers.row_count = outlet->output->row_count - outlet->sealed_row_count;
    outlet->sealed_row_count = outlet->output->row_count;
    markers.is_idle |= outlet->output->is_idle;
    if (!outlet->edge->in_order) markers.chunk = DF_NO_CHUNK;
    markers.ends_chunk &= markers.chunk != DF_NO_CHUNK;
    /* Every chunk number reaches every receiver, even with no rows, or order could not be rebuilt. */
    bool for_all = markers.ends_chunk || markers.barrier || markers.ends ||
                   markers.watermark != outlet->next.watermark || markers.is_idle != outlet->next.is_idle;
    if (outlet->output->lanes[0].size) outlet->turn = (outlet->turn + 1) % outlet->channel_count;
    outlet->next = markers;
    for (uint32_t i = 0; i < outlet->channel_count; i++) {
        outlet->owed[i] = for_all || lane_for(outlet, i);
        outlet->owed_count += outlet->owed[i];
    }
}

static void fill(df_outlet *outlet, uint32_t channel, df_message *slot) {
    df_buffer batch = slot->batch, *lane = lane_for(outlet, channel);
    batch.size = 0;
    *slot = outlet->next;
    if (lane && outlet->edge->partitioner == DF_BROADCAST && outlet->owed_count > 1) {
        df_buffer_append(&batch, lane->data, lane->size);
    } else if (lane) {
        df_buffer spare = batch;
        batch = *lane;
        *lane = spare;
    }
    slot->batch = batch;
}

/* True if the channel is owed nothing any more. */
static bool deliver(df_outlet *outlet, uint32_t index, bool overdraws) {
    df_channel *channel = &outlet->channels[index];
    if (channel->is_abandoned) {
        if (outlet->edge->partitioner == DF_HASH || outlet->owed_count == 1)
            outlet->output->lanes[index % outlet->output->lane_count].size = 0;
        return true;
    }
    df_message *slot = df_ring_back(&channel->ring, overdraws);
    if (!slot) return false;
    fill(outlet, index, slot);
    df_ring_push(&channel->ring);
    channel->consumer->wake(channel->consumer);
    return true;
}

bool df_outlet_send(df_outlet *outlet, bool overdraws) {
    for (uint32_t i = 0; outlet->owed_count && i < outlet->channel_count; i++) {
        if (!outlet->owed[i] || !deliver(outlet, i, overdraws)) continue;
        outlet->owed[i] = false;
        outlet->owed_count--;
    }
    return outlet->owed_count == 0;
}

bool df_outlet_is_abandoned(const df_outlet *outlet) {
    for (uint32_t i = 0; i < outlet->channel_count; i++)
        if (!outlet->channels[i].is_abandoned) return false;
    return true;
}

bool df_outlet_is_overdrawn(const df_outlet *outlet) {
    for (const df_channel *channel = outlet->channels; channel < outlet->channels + outlet->channel_count; channel++)
        if (df_ring_count(&channel->ring) > channel->ring.limit && !channel->is_abandoned) return true;
    return false;
}

void df_outlet_cut(df_outlet *outlet, uint64_t checkpoint) {
    for (df_channel *channel = outlet->channels; channel < outlet->channels + outlet->channel_count; channel++) {
        channel->cut_after = channel->ring.pushed;
        channel->cut_for = checkpoint;
        channel->consumer->wake(channel->consumer);
    }
}
