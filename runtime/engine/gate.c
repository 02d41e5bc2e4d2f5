#include "runtime/engine/gate.h"

#include "runtime/engine/host.h"

typedef struct gate_input {
    size_t first_channel, channel_count, open_count;
    bool in_order;
    uint64_t next_chunk;
    int64_t watermark;
} gate_input;

typedef struct gate_channel {
    df_channel *channel;
    uint32_t input;
    int64_t watermark;
    bool at_barrier;
} gate_channel;

static gate_input *input_at(const df_gate *gate, size_t index) { return (gate_input *)gate->inputs.data + index; }
static gate_channel *channel_at(const df_gate *gate, size_t index) {
    return (gate_channel *)gate->channels.data + index;
}
static size_t channel_count(const df_gate *gate) { return gate->channels.size / sizeof(gate_channel); }

void df_gate_add_input(df_gate *gate, bool in_order) {
    gate_input input = {.first_channel = channel_count(gate), .in_order = in_order, .watermark = DF_START_OF_TIME};
    df_buffer_append(&gate->inputs, &input, sizeof input);
}

void df_gate_add_channel(df_gate *gate, df_channel *channel) {
    uint32_t input = (uint32_t)(gate->inputs.size / sizeof(gate_input) - 1);
    gate_channel added = {.channel = channel, .input = input, .watermark = DF_START_OF_TIME};
    df_buffer_append(&gate->channels, &added, sizeof added);
    input_at(gate, input)->channel_count++;
    input_at(gate, input)->open_count++;
    gate->open_count++;
}

void df_gate_free(df_gate *gate) {
    df_buffer_free(&gate->inputs);
    df_buffer_free(&gate->channels);
}

static bool is_ready(const df_gate *gate, const gate_channel *channel) {
    const df_message *message = channel->at_barrier ? NULL : df_ring_front(&channel->channel->ring);
    const gate_input *input = input_at(gate, channel->input);
    return message && (!input->in_order || message->chunk == DF_NO_CHUNK || message->chunk == input->next_chunk);
}

static bool turn_to_ready_channel(df_gate *gate) {
    size_t count = channel_count(gate);
    for (size_t tried = 0; tried < count; tried++) {
        if (++gate->turn >= count) gate->turn = 0;
        if (is_ready(gate, channel_at(gate, gate->turn))) return true;
    }
    return false;
}

/* True if that raises the input's watermark. */
static bool take_watermark(df_gate *gate, gate_channel *channel, int64_t watermark) {
    gate_input *input = input_at(gate, channel->input);
    bool was_least = channel->watermark == input->watermark;
    if (watermark <= channel->watermark) return false;
    channel->watermark = watermark;
    if (!was_least) return false;
    for (size_t i = 0; i < input->channel_count; i++) {
        int64_t other = channel_at(gate, input->first_channel + i)->watermark;
        if (other < watermark) watermark = other;
    }
    if (watermark == input->watermark) return false;
    input->watermark = watermark;
    return true;
}

/* Takes the markers at the end of the message, and pops it. True if its input has ended. */
static bool finish_message(df_gate *gate, gate_channel *channel, const df_message *message) {
    gate_input *input = input_at(gate, channel->input);
    bool input_ended = message->ends && --input->open_count == 0;
    gate->open_count -= message->ends;
    input->next_chunk += message->ends_chunk;
    if (message->barrier) {
        gate->barrier = message->barrier;
        gate->at_barrier_count++;
        channel->at_barrier = true;
    }
    df_host *producer = channel->channel->producer;
    if (df_ring_pop(&channel->channel->ring)) producer->wake(producer);
    return input_ended;
}

static df_event release_barrier(df_gate *gate) {
    df_event event = {.kind = DF_EVENT_BARRIER, .barrier = gate->barrier};
    for (size_t i = 0; i < channel_count(gate); i++) channel_at(gate, i)->at_barrier = false;
    gate->barrier = gate->at_barrier_count = 0;
    return event;
}

/* The next part of the present message, which is DF_EVENT_NONE if that part is absent. */
static df_event next_part(df_gate *gate) {
    gate_channel *channel = channel_at(gate, gate->turn);
    const df_message *message = df_ring_front(&channel->channel->ring);
    df_event event = {.input = channel->input};
    switch (gate->progress) {
    case DF_GATE_BETWEEN:
        gate->progress = DF_GATE_AFTER_BATCH;
        if (message->batch.size || message->chunk != DF_NO_CHUNK) event.kind = DF_EVENT_BATCH;
        event.message = message;
        break;
    case DF_GATE_AFTER_BATCH:
        gate->progress = DF_GATE_AFTER_WATERMARK;
        if (take_watermark(gate, channel, message->watermark)) event.kind = DF_EVENT_WATERMARK;
        event.watermark = input_at(gate, channel->input)->watermark;
        break;
    case DF_GATE_AFTER_WATERMARK:
        gate->progress = DF_GATE_BETWEEN;
        if (finish_message(gate, channel, message)) event.kind = DF_EVENT_INPUT_ENDED;
        break;
    }
    return event;
}

df_event df_gate_next(df_gate *gate) {
    for (;;) {
        if (gate->progress == DF_GATE_BETWEEN) {
            if (gate->barrier && gate->at_barrier_count == gate->open_count) return release_barrier(gate);
            if (!gate->open_count) return (df_event){.kind = DF_EVENT_ALL_ENDED};
            if (!turn_to_ready_channel(gate)) return (df_event){.kind = DF_EVENT_NONE};
        }
        df_event event = next_part(gate);
        if (event.kind != DF_EVENT_NONE) return event;
    }
}
