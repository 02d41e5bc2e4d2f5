#include "runtime/hosts/flink/instance.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "runtime/base/random.h"
#include "runtime/engine/sources/sequencer.h"
#include "runtime/hosts/flink/order.h"

/* A step sends at most one message on each channel, and all are taken before the next. */
enum { RING_LIMIT = 2 };
/* Well within what one of Flink's remote calls may carry. */
enum { MOST_PRINTED_BYTES = 4 << 20 };

static df_flink_link *link_at(const df_buffer *links, size_t index) { return (df_flink_link *)links->data + index; }
static size_t link_count(const df_buffer *links) { return links->size / sizeof(df_flink_link); }

/* Wiring. */

static uint32_t instance_count_of(const df_flink_instance *self, uint32_t stage) {
    int64_t parallelism = self->job->plan->stages[stage].parallelism;
    return parallelism ? (uint32_t)parallelism : self->setup.parallelism;
}

static df_receivers receivers_of(const df_flink_instance *self, const df_edge_plan *edge, uint32_t sender) {
    return df_edge_receivers(edge, sender, instance_count_of(self, edge->from), instance_count_of(self, edge->to));
}

static void add_link(df_flink_instance *self, df_buffer *links, df_channel *channel, df_flink_envelope envelope) {
    df_ring_open(&channel->ring, RING_LIMIT, RING_LIMIT);
    channel->producer = channel->consumer = &self->task.host;
    df_buffer_append(links, &(df_flink_link){channel, envelope}, sizeof(df_flink_link));
}

static void add_input(df_flink_instance *self, uint32_t number) {
    const df_edge_plan *edge = &self->job->plan->edges[number];
    df_gate_add_input(&self->task.gate, false, edge->is_passive);
    for (uint32_t sender = 0; sender < instance_count_of(self, edge->from); sender++) {
        df_receivers receivers = receivers_of(self, edge, sender);
        if (self->setup.index - receivers.first >= receivers.count) continue;
        df_channel *channel = DF_NEW(&self->arena, df_channel);
        add_link(self, &self->inputs, channel, (df_flink_envelope){number, .sender = (uint8_t)sender});
        df_gate_add_channel(&self->task.gate, channel);
    }
}

static void add_output(df_flink_instance *self, uint32_t number, uint32_t output) {
    df_edge_plan *edge = DF_NEW(&self->arena, df_edge_plan);
    *edge = self->job->plan->edges[number];
    edge->in_order = false;
    df_receivers receivers = receivers_of(self, edge, self->setup.index);
    df_channel *channels = DF_NEW_ARRAY(&self->arena, df_channel, receivers.count);
    for (uint32_t i = 0; i < receivers.count; i++) {
        uint32_t group = df_first_key_group(receivers.first + i, instance_count_of(self, edge->to));
        add_link(self, &self->outputs, &channels[i],
                 (df_flink_envelope){number, (uint8_t)group, .sender = (uint8_t)self->setup.index});
    }
    df_outlet_open(&self->task.outlets[output], edge, &self->task.stage->outputs[output], channels, receivers.count,
                   self->setup.index);
}

static df_host host_for(df_flink_instance *self) {
    df_host host = {self->job->plan, &self->splits, .open_storage = df_storage_open,
                    .log = self->job->execution.options.log};
    if (self->setup.is_kept) host.run_name = df_arena_printf(&self->arena, "%016" PRIx64, df_random_bits());
    host.is_exactly_once = self->setup.restarts_from_checkpoints && !self->job->recovery.is_at_least_once;
    host.is_start_chosen = self->setup.is_start_chosen;
    if (self->setup.relays_print) host.printed = &self->printed;
    return host;
}

static void build_task(df_flink_instance *self) {
    const df_job_plan *plan = self->job->plan;
    uint32_t stage = self->setup.stage, output_count = 0;
    for (uint32_t i = 0; i < plan->edge_count; i++) output_count += plan->edges[i].from == stage;
    /* A reader is the only instance that its sequencer knows. */
    uint32_t instance = self->plan->calls == &df_source_stage ? 0 : self->setup.index;
    df_task *task = &self->task;
    df_task_init(task, &self->scheduler.scheduler, host_for(self), self->plan, instance, output_count);
    task->instance_count = self->instance_count;
    task->calls_per_turn = 1; /* So nothing is sent between a snapshot and Flink's barrier. */
    task->coordinator = &self->coordinator;
    task->late_log = &self->late_log;
    task->stage->lookups = self->job->execution.lookups;
    for (uint32_t i = 0, output = 0; i < plan->edge_count; i++) {
        if (plan->edges[i].from == stage) add_output(self, i, output++);
        if (plan->edges[i].to == stage) add_input(self, i);
    }
}

static bool add_sequencer(df_flink_instance *self, df_status *status) {
    df_sequencer_setup setup = {self->plan,
                                &self->splits,
                                &self->pacer,
                                self->job->execution.options.chunk_bytes,
                                1,
                                self->setup.is_kept,
                                self->task.host.log,
                                .share = {self->setup.index, self->instance_count,
                                          df_order_of_splits_shows(self->job->plan, self->setup.stage)},
                                .acknowledges_at_end =
                                    !self->setup.restarts_from_checkpoints && !self->job->plan->is_endless};
    return (self->task.host.sequencer = df_sequencer_new(setup, status)) != NULL;
}

bool df_flink_instance_open(df_flink_instance *self, df_flink_job *job, df_flink_setup setup, df_status *status) {
    self->job = job;
    self->plan = &job->plan->stages[setup.stage];
    self->setup = setup;
    self->highest_restored = DF_START_OF_TIME;
    self->instance_count = instance_count_of(self, setup.stage);
    df_splits_open_view(&self->splits, &job->execution.splits, job->plan, setup.stage);
    df_late_log_open(&self->late_log, job->plan);
    df_pacer_open_alone(&self->pacer, job->plan, self->plan);
    df_coordinator_open(&self->coordinator, (df_checkpoint_policy){.only_commits = !setup.is_kept},
                        &self->scheduler.scheduler, &self->task, 1);
    if (!df_local_scheduler_open(&self->scheduler, status)) return false;
    build_task(self);
    return (self->plan->calls != &df_source_stage || add_sequencer(self, status)) &&
           df_flink_instance_check(self, df_task_open(&self->task), status);
}

static void close_links(df_buffer *links) {
    for (size_t i = 0; i < link_count(links); i++) df_ring_close(&link_at(links, i)->channel->ring);
    df_buffer_free(links);
}

void df_flink_instance_close(df_flink_instance *self) {
    if (!self->job) return;
    if (self->task.host.sequencer) df_sequencer_free(self->task.host.sequencer);
    if (self->task.stage) df_task_close(&self->task);
    close_links(&self->inputs);
    close_links(&self->outputs);
    df_capture_free(self->capture);
    df_coordinator_close(&self->coordinator);
    df_local_scheduler_close(&self->scheduler);
    df_pacer_close(&self->pacer);
    df_late_log_close(&self->late_log);
    df_splits_close(&self->splits);
    df_buffer_free(&self->printed);
    df_arena_free(&self->arena);
}

bool df_flink_instance_check(const df_flink_instance *self, bool is_done, df_status *status) {
    return is_done || df_fail_with(status, &self->task.stage->status);
}

/* Messages. */

static void push(df_flink_link *link, df_message message, df_str batch) {
    df_message *slot = df_ring_back(&link->channel->ring, false);
    assert(slot);
    message.batch = slot->batch;
    message.batch.size = 0;
    message.chunk = DF_NO_CHUNK;
    message.is_idle = link->envelope.is_idle;
    *slot = message;
    df_buffer_append(&slot->batch, batch.data, batch.size);
    df_ring_push(&link->channel->ring);
}

void df_flink_instance_receive(df_flink_instance *self, df_str message) {
    /* The right side of a lookup may outlast the left. */
    if (self->has_finished) return;
    df_flink_envelope envelope;
    memcpy(&envelope, message.data, sizeof envelope);
    df_flink_link *link = link_at(&self->inputs, 0);
    while (link->envelope.edge != envelope.edge || link->envelope.sender != envelope.sender) link++;
    link->envelope = envelope;
    push(link, (df_message){.watermark = envelope.watermark, .ends = envelope.ends},
         (df_str){message.data + sizeof envelope, message.size - sizeof envelope});
}

bool df_flink_instance_step(df_flink_instance *self, df_status *status) {
    if (self->has_finished) return false;
    df_turn turn = df_task_run(&self->task);
    self->has_finished = turn == DF_TURN_FINISHED;
    self->next_output = 0;
    bool is_woken = df_local_scheduler_take_waking(&self->scheduler);
    return df_flink_instance_check(self, turn != DF_TURN_FAILED, status) && !self->has_finished &&
           !self->coordinator.taken && (turn == DF_TURN_AGAIN || is_woken);
}

bool df_flink_instance_send(df_flink_instance *self, df_buffer *message) {
    for (; self->next_output < link_count(&self->outputs); self->next_output++) {
        df_flink_link *link = link_at(&self->outputs, self->next_output);
        const df_message *front = df_ring_front(&link->channel->ring);
        if (!front) continue;
        link->envelope.is_idle = front->is_idle;
        link->envelope.ends = front->ends;
        link->envelope.watermark = front->watermark;
        df_buffer_append(message, &link->envelope, sizeof link->envelope);
        df_buffer_append(message, front->batch.data, front->batch.size);
        df_ring_pop(&link->channel->ring);
        return true;
    }
    return false;
}

/* Several sinks may print, so a piece ends with a line if it can. */
bool df_flink_instance_printed(df_flink_instance *self, df_buffer *text) {
    size_t size = self->printed.size - self->printed_sent;
    if (!size) {
        self->printed.size = self->printed_sent = 0;
        return false;
    }
    const char *start = self->printed.data + self->printed_sent;
    if (size > MOST_PRINTED_BYTES) {
        const char *line_end = memrchr(start, '\n', MOST_PRINTED_BYTES);
        size = line_end ? (size_t)(line_end + 1 - start) : MOST_PRINTED_BYTES;
    }
    df_buffer_append(text, start, size);
    self->printed_sent += size;
    return true;
}

/* Checkpoints. */

void df_flink_instance_cut(df_flink_instance *self, uint64_t checkpoint) {
    df_capture *before = self->capture ? self->capture : df_coordinator_next_capture(&self->coordinator);
    if (before) df_coordinator_on_stored(&self->coordinator, before, false, &(df_status){0});
    self->capture = NULL;
    df_coordinator_begin(&self->coordinator, checkpoint, df_wall_clock());
    for (size_t i = 0; !self->has_finished && i < link_count(&self->inputs); i++) {
        df_flink_link *link = link_at(&self->inputs, i);
        if (!link->envelope.ends)
            push(link, (df_message){.watermark = DF_START_OF_TIME, .barrier = checkpoint}, (df_str){0});
    }
}

bool df_flink_instance_seal(df_flink_instance *self, df_status *status) {
    df_capture *capture = self->capture = df_coordinator_next_capture(&self->coordinator);
    assert(capture);
    self->saving.group = DF_KEY_GROUPS;
    if (capture->failure.code) return df_fail_with(status, &capture->failure);
    df_snapshot *snapshot = &capture->tasks->snapshot;
    return !snapshot->finish || snapshot->finish(snapshot, status);
}
