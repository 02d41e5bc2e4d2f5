#include "runtime/engine/in_flight.h"

#include <dflow/wire.h>

#include "runtime/engine/gate_parts.h"

void df_in_flight_begin(df_gate *gate, uint64_t checkpoint, df_buffer *record) {
    gate->overtaken_by = checkpoint;
    for (size_t i = 0; i < input_count(gate); i++)
        df_put_int(df_buffer_extend(record, sizeof(int64_t)), (int64_t)input_at(gate, i)->next_chunk);
    for (size_t i = 0; i < channel_count(gate); i++) {
        gate_channel *channel = channel_at(gate, i);
        channel->is_recording = !channel->has_ended;
        channel->recorded_count = channel->channel->ring.popped;
    }
}

/* The sender will end again, so that marker is left out. */
static void put_message(df_buffer *record, size_t channel, const df_message *message) {
    df_str batch = message->batch.size ? (df_str){message->batch.data, message->batch.size} : DF_STR("");
    char *to = df_buffer_reserve(record, sizeof *message + 2 * DF_MOST_SIZE_BYTES + batch.size);
    to = df_put_int(df_put_size(to, channel), (int64_t)message->chunk);
    to = df_put_int(df_put_bool(to, message->ends_chunk), message->watermark);
    df_put_end(record, df_put_str(df_put_bool(to, message->is_idle), batch));
}

/* The count is read before the cut, so that nothing from after the cut can be among what is counted. */
static void gather_channel(df_gate *gate, size_t index, df_buffer *record) {
    gate_channel *own = channel_at(gate, index);
    const df_channel *channel = own->channel;
    size_t count = channel->ring.pushed;
    bool is_cut = channel->cut_for == gate->overtaken_by;
    if (is_cut) count = channel->cut_after;
    for (; own->recorded_count < count; own->recorded_count++) {
        const df_message *message = df_ring_at(&channel->ring, own->recorded_count);
        put_message(record, index, message);
        is_cut |= message->ends;
    }
    own->is_recording = !is_cut;
}

bool df_in_flight_gather(df_gate *gate, df_buffer *record) {
    bool is_complete = true;
    for (size_t i = 0; i < channel_count(gate); i++) {
        if (channel_at(gate, i)->is_recording) gather_channel(gate, i, record);
        is_complete &= !channel_at(gate, i)->is_recording;
    }
    return is_complete;
}

/* Nothing has been popped yet, so every message keeps its slot. */
static void widen(df_ring *ring) {
    ring->slots = df_reallocate(ring->slots, 2 * ring->capacity * sizeof *ring->slots);
    for (size_t i = ring->capacity; i < 2 * ring->capacity; i++) ring->slots[i] = (df_message){0};
    ring->capacity *= 2;
}

void df_in_flight_restore(df_gate *gate, df_cursor record) {
    for (size_t i = 0; i < input_count(gate); i++) input_at(gate, i)->next_chunk = (uint64_t)df_get_int(&record);
    while (df_cursor_more(&record)) {
        df_ring *ring = &channel_at(gate, df_get_size(&record))->channel->ring;
        if (ring->pushed == ring->capacity) widen(ring);
        df_message *message = df_ring_back(ring, true);
        message->chunk = (uint64_t)df_get_int(&record);
        message->ends_chunk = df_get_bool(&record);
        message->watermark = df_get_int(&record);
        message->is_idle = df_get_bool(&record);
        df_str batch = df_get_str(&record);
        df_buffer_append(&message->batch, batch.data, batch.size);
        df_ring_push(ring);
    }
}
