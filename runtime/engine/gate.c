#include "runtime/engine/gate_parts.h"

#include "runtime/engine/host.h"

void df_gate_init(df_gate *gate) {
    *gate = (df_gate){.watermark = DF_START_OF_TIME, .greatest_before = DF_START_OF_TIME};
}

int64_t df_gate_greatest(const df_gate *gate) {
    int64_t greatest = gate->greatest_before;
    for (size_t i = 0; i < input_count(gate); i++) greatest = df_greatest(greatest, input_at(gate, i)->greatest);
    return greatest;
}

void df_gate_add_input(df_gate *gate, bool in_order, bool is_passive) {
    gate_input input = {channel_count(gate), .in_order = in_order, .is_passive = is_passive,
                        .watermark = DF_START_OF_TIME, .greatest = DF_START_OF_TIME};
    df_buffer_append(&gate->inputs, &input, sizeof input);
}

void df_gate_add_channel(df_gate *gate, df_channel *channel) {
    uint32_t input = (uint32_t)input_count(gate) - 1;
    gate_channel added = {
        .channel = channel, .input = input, .watermark = DF_START_OF_TIME, .held_watermark = DF_START_OF_TIME};
    df_buffer_append(&gate->channels, &added, sizeof added);
    input_at(gate, input)->channel_count++;
    input_at(gate, input)->open_count++;
    gate->open_count++;
}

void df_gate_abandon(df_gate *gate) {
    for (size_t i = 0; gate->open_count && i < channel_count(gate); i++) {
        df_channel *channel = channel_at(gate, i)->channel;
        channel->is_abandoned = true;
        channel->producer->wake(channel->producer);
    }
}

void df_gate_free(df_gate *gate) {
    df_buffer_free(&gate->inputs);
    df_buffer_free(&gate->channels);
}

static bool is_held_by_barrier(const df_gate *gate, const gate_channel *own, const df_message *message) {
    const df_channel *channel = own->channel;
    if (own->at_barrier) return !gate->only_counts || message->ends;
    if (own->is_recording) return channel->ring.popped == own->recorded_count;
    return channel->cut_for > gate->overtaken_by && channel->ring.popped == channel->cut_after;
}

static bool is_ready(const df_gate *gate, const gate_channel *channel) {
    const df_message *message = df_ring_front(&channel->channel->ring);
    const gate_input *input = input_at(gate, channel->input);
    return message && !is_held_by_barrier(gate, channel, message) &&
           (!input->in_order || message->chunk == DF_NO_CHUNK || message->chunk == input->next_chunk);
}

static bool turn_to_ready_channel(df_gate *gate) {
    size_t count = channel_count(gate);
    for (size_t tried = 0; tried < count; tried++) {
        if (++gate->turn >= count) gate->turn = 0;
        if (is_ready(gate, channel_at(gate, gate->turn))) return true;
    }
    return false;
}

static void take_watermark(df_gate *gate, gate_channel *channel, int64_t watermark) {
    gate_input *input = input_at(gate, channel->input);
    if (watermark <= channel->watermark || input->is_passive) return;
    if (watermark != DF_END_OF_TIME) input->greatest = df_greatest(input->greatest, watermark);
    bool was_least = channel->watermark == input->watermark;
    channel->watermark = watermark;
    if (!was_least) return;
    for (size_t i = 0; i < input->channel_count; i++)
        watermark = df_least(watermark, channel_at(gate, input->first_channel + i)->watermark);
    gate->has_news |= watermark != input->watermark;
    input->watermark = watermark;
}

static void take_idleness(df_gate *gate, gate_channel *channel, bool is_idle) {
    gate->has_news |= is_idle != channel->is_idle;
    input_at(gate, channel->input)->idle_count += (size_t)is_idle - channel->is_idle;
    channel->is_idle = is_idle;
}

/* Takes the markers at the end of the present message, and pops it. True if its input has ended. */
static bool finish_message(df_gate *gate) {
    gate_channel *channel = channel_at(gate, gate->turn);
    gate_input *input = input_at(gate, channel->input);
    const df_message *message = df_ring_front(&channel->channel->ring);
    if (channel->at_barrier)
        channel->held_watermark = message->watermark;
    else
        take_watermark(gate, channel, message->watermark);
    take_idleness(gate, channel, message->is_idle && !message->ends);
    if (message->ends) take_watermark(gate, channel, DF_END_OF_TIME);
    bool input_ended = message->ends && --input->open_count == 0;
    channel->has_ended = message->ends;
    gate->has_news |= message->ends;
    gate->open_count -= message->ends;
    input->next_chunk += message->ends_chunk;
    if (message->barrier) {
        gate->barrier = message->barrier;
        gate->at_barrier_count++;
        channel->at_barrier = true;
    }
    df_host *producer = channel->channel->producer;
    if (df_ring_pop(&channel->channel->ring)) producer->wake(producer);
    gate->is_reading = false;
    return input_ended;
}

/* When no input is left to hold it back, the watermark goes as far as any has come. So where it gets to does not depend
 * on which input fell silent or ended first. */
static df_event_kind work_out_time(df_gate *gate) {
    int64_t active = DF_END_OF_TIME, furthest = DF_START_OF_TIME;
    bool has_idle = false;
    for (const gate_input *input = input_at(gate, 0); input < input_at(gate, input_count(gate)); input++) {
        if (input->watermark == DF_END_OF_TIME) furthest = df_greatest(furthest, input->greatest);
        if (input->is_passive || input->watermark == DF_END_OF_TIME) continue;
        bool is_idle = input->idle_count == input->open_count;
        has_idle |= is_idle;
        if (is_idle) furthest = df_greatest(furthest, input->watermark);
        if (!is_idle) active = df_least(active, input->watermark);
    }
    bool is_idle = has_idle && active == DF_END_OF_TIME;
    int64_t watermark = is_idle ? furthest : active;
    if (watermark == DF_END_OF_TIME && gate->watermark < df_gate_greatest(gate)) watermark = df_gate_greatest(gate);
    if (watermark > gate->watermark) {
        gate->watermark = watermark;
        return DF_EVENT_WATERMARK;
    }
    gate->has_news = false;
    if (is_idle == gate->is_idle) return DF_EVENT_NONE;
    gate->is_idle = is_idle;
    return DF_EVENT_IDLENESS;
}

static df_event release_barrier(df_gate *gate) {
    df_event event = {.kind = DF_EVENT_BARRIER, .barrier = gate->barrier};
    for (size_t i = 0; i < channel_count(gate); i++) {
        channel_at(gate, i)->at_barrier = false;
        take_watermark(gate, channel_at(gate, i), channel_at(gate, i)->held_watermark);
    }
    gate->barrier = gate->at_barrier_count = 0;
    return event;
}

static bool awaits_input(const df_gate *gate) {
    for (size_t i = 0; i < input_count(gate); i++)
        if (input_at(gate, i)->open_count && !input_at(gate, i)->is_passive) return true;
    return false;
}

df_event df_gate_next(df_gate *gate) {
    for (;;) {
        if (gate->is_reading && finish_message(gate))
            return (df_event){.kind = DF_EVENT_INPUT_ENDED, .input = channel_at(gate, gate->turn)->input};
        if (gate->overtaking > gate->overtaken_by)
            return (df_event){.kind = DF_EVENT_BARRIER, .barrier = gate->overtaking};
        df_event_kind news = gate->has_news ? work_out_time(gate) : DF_EVENT_NONE;
        if (news != DF_EVENT_NONE) return (df_event){.kind = news};
        if (gate->barrier && gate->at_barrier_count == gate->open_count) return release_barrier(gate);
        if (!awaits_input(gate)) return (df_event){.kind = DF_EVENT_ALL_ENDED};
        if (!turn_to_ready_channel(gate)) return (df_event){.kind = DF_EVENT_NONE};

        gate->is_reading = true;
        const gate_channel *channel = channel_at(gate, gate->turn);
        const df_message *message = df_ring_front(&channel->channel->ring);
        if (message->batch.size || message->chunk != DF_NO_CHUNK)
            return (df_event){.kind = DF_EVENT_BATCH, .input = channel->input, .message = message};
    }
}
