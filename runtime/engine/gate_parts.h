/* The inside of a gate. */
#pragma once

#include "runtime/engine/gate.h"

typedef struct gate_input {
    size_t first_channel, channel_count, open_count, idle_count;
    bool in_order, is_passive;
    uint64_t next_chunk;
    int64_t watermark;
    int64_t greatest; /* Of all its channels', short of the end of time. */
} gate_input;

typedef struct gate_channel {
    df_channel *channel;
    uint32_t input;
    int64_t watermark;
    bool at_barrier, is_idle, has_ended;
    int64_t held_watermark; /* From after the barrier, where that does not block. */
    /* While an unaligned checkpoint awaits what was sent before its barrier: how many messages have been recorded. */
    bool is_recording;
    size_t recorded_count;
} gate_channel;

static inline gate_input *input_at(const df_gate *gate, size_t index) {
    return (gate_input *)gate->inputs.data + index;
}
static inline size_t input_count(const df_gate *gate) { return gate->inputs.size / sizeof(gate_input); }
static inline gate_channel *channel_at(const df_gate *gate, size_t index) {
    return (gate_channel *)gate->channels.data + index;
}
static inline size_t channel_count(const df_gate *gate) { return gate->channels.size / sizeof(gate_channel); }
