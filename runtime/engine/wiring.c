#include "runtime/engine/wiring.h"

#include <inttypes.h>

#include "runtime/engine/sources/sequencer.h"
#include "runtime/state/disk.h"

typedef struct channel_block {
    df_channel *channels;
    size_t count;
} channel_block;

/* While a pass is being wired: where a stage's tasks are, and how many of its outputs have been joined. */
typedef struct stage_tasks {
    df_task *tasks;
    uint32_t instance_count, output_count, joined_count;
} stage_tasks;

static bool add_tasks(df_execution *execution, const df_stage_plan *plan, stage_tasks *stage, df_scheduler *scheduler,
                      df_status *status) {
    bool is_kept = execution->takes_checkpoints && execution->recovery.storage;
    df_host shared = {execution->job,
                      &execution->splits,
                      .disk = execution->disk,
                      .open_storage = execution->recovery.options.open_storage,
                      .log = execution->options.log,
                      .is_exactly_once = is_kept && !execution->recovery.options.is_at_least_once,
                      .is_start_chosen = execution->recovery.is_start_chosen,
                      .has_other_branch = execution->recovery.has_other_branch};
    if (plan->calls == &df_source_stage) {
        df_sequencer_setup setup = {plan,
                                    &execution->splits,
                                    execution->options.is_fed ? NULL : &execution->pacer,
                                    execution->options.chunk_bytes,
                                    stage->instance_count,
                                    is_kept,
                                    .log = execution->options.log,
                                    .acknowledges_at_end = !is_kept && !execution->job->is_endless};
        shared.sequencer = df_sequencer_new(setup, status);
    }
    stage->tasks = &execution->tasks[execution->task_count];
    for (uint32_t instance = 0; instance < stage->instance_count; instance++) {
        df_task *task = &stage->tasks[instance];
        if (is_kept)
            shared.run_name = df_arena_printf(&execution->arena, "%016" PRIx64 "-%zu", execution->options.run_id,
                                              execution->task_count);
        df_task_init(task, scheduler, shared, plan, instance, stage->output_count);
        task->index = (uint32_t)execution->task_count++;
        task->instance_count = stage->instance_count;
        task->coordinator = &execution->coordinator;
        task->late_log = &execution->late_log;
        task->gate.only_counts = execution->coordinator.policy.mode == DF_AT_LEAST_ONCE;
        task->stage->lookups = execution->lookups;
    }
    return shared.sequencer || plan->calls != &df_source_stage;
}

static void join_sender(df_execution *execution, const df_edge_plan *edge, const stage_tasks *from, uint32_t sender,
                        const stage_tasks *to) {
    df_receivers receivers = df_edge_receivers(edge, sender, from->instance_count, to->instance_count);
    uint32_t first = receivers.first, count = receivers.count;
    df_task *producer = &from->tasks[sender];
    channel_block block = {df_allocate(count * sizeof(df_channel)), count};
    df_buffer_append(&execution->channel_blocks, &block, sizeof block);
    size_t limit = execution->options.ring_limit ? execution->options.ring_limit : DF_USUAL_RING_LIMIT;
    for (uint32_t i = 0; i < count; i++) {
        df_ring_open(&block.channels[i].ring, limit,
                     execution->coordinator.policy.mode == DF_UNALIGNED ? DF_OVERDRAWN_RING_LIMIT : limit);
        block.channels[i].producer = &producer->host;
        block.channels[i].consumer = &to->tasks[first + i].host;
        df_gate_add_channel(&to->tasks[first + i].gate, &block.channels[i]);
    }
    df_outlet_open(&producer->outlets[from->joined_count], edge, &producer->stage->outputs[from->joined_count],
                   block.channels, count, sender);
}

static void join(df_execution *execution, const df_edge_plan *edge, stage_tasks *from, const stage_tasks *to) {
    /* A forward edge has one sender for each receiver, and only passes chunk numbers on. */
    bool reorders = edge->in_order && edge->partitioner != DF_FORWARD;
    for (uint32_t i = 0; i < to->instance_count; i++) df_gate_add_input(&to->tasks[i].gate, reorders, edge->is_passive);
    for (uint32_t i = 0; i < from->instance_count; i++) join_sender(execution, edge, from, i, to);
    from->joined_count++;
}

bool df_stage_commits_as_it_goes(const df_stage_plan *stage) {
    if (stage->calls == &df_source_stage) return stage->source.connector->acknowledge;
    return stage->calls == &df_sink_stage && stage->sink.connector->commits_as_it_goes;
}

static bool has_connector_that_commits(const df_job_plan *job) {
    for (const df_stage_plan *stage = job->stages; stage < job->stages + job->stage_count; stage++)
        if (df_stage_commits_as_it_goes(stage)) return true;
    return false;
}

static void open_coordinator(df_execution *execution, uint32_t pass, df_scheduler *scheduler, size_t task_count) {
    bool is_kept = execution->recovery.storage;
    df_checkpoint_policy policy = execution->options.recovery.policy;
    execution->takes_checkpoints =
        pass + 1 == execution->pass_count && (is_kept || has_connector_that_commits(execution->job));
    policy.only_commits = !is_kept;
    if (!is_kept) policy.mode = DF_ALIGNED;
    if (!execution->takes_checkpoints) policy = (df_checkpoint_policy){0};
    df_coordinator_open(&execution->coordinator, policy, scheduler, execution->tasks, task_count);
    execution->coordinator.pacer = &execution->pacer;
    execution->coordinator.log = execution->options.log;
    execution->coordinator.next_number = (uint64_t)execution->recovery.next_number;
}

static bool open_disk(df_execution *execution, const stage_tasks *stages, df_status *status) {
    const df_recovery_options *options = &execution->options.recovery;
    const df_job_plan *job = execution->job;
    df_disk_budget budget = {.bytes = options->memory_budget};
    for (uint32_t i = 0; i < job->stage_count; i++)
        if (df_stage_is_keyed(&job->stages[i])) budget.store_count += stages[i].instance_count;
    for (const df_edge_plan *edge = job->edges; edge < job->edges + job->edge_count; edge++)
        if (job->stages[edge->to].calls == &df_aggregate_stage)
            budget.combiner_count += stages[edge->from].instance_count;
    if (!options->is_on_disk || !budget.store_count) return true;
    return (execution->disk = df_disk_site_open(options->state_folder, budget, status)) != NULL;
}

bool df_wire_pass(df_execution *execution, uint32_t pass, df_scheduler *scheduler, df_status *status) {
    const df_job_plan *job = execution->job;
    stage_tasks *stages = df_allocate(job->stage_count * sizeof *stages);
    size_t task_count = 0;
    for (uint32_t i = 0; i < job->edge_count; i++) stages[job->edges[i].from].output_count++;
    for (uint32_t i = 0; i < job->stage_count; i++) {
        uint32_t parallelism = (uint32_t)job->stages[i].parallelism;
        if (job->stages[i].pass == pass)
            task_count += stages[i].instance_count = parallelism ? parallelism : execution->options.parallelism;
    }
    execution->tasks = df_allocate(task_count * sizeof(df_task));
    open_coordinator(execution, pass, scheduler, task_count);
    df_pacer_open(&execution->pacer, job, pass);

    bool added = open_disk(execution, stages, status);
    for (uint32_t i = 0; i < job->stage_count; i++)
        if (stages[i].instance_count) added &= add_tasks(execution, &job->stages[i], &stages[i], scheduler, status);
    for (const df_edge_plan *edge = job->edges; edge < job->edges + job->edge_count; edge++)
        if (stages[edge->from].instance_count) join(execution, edge, &stages[edge->from], &stages[edge->to]);
    df_free(stages);
    return added;
}

void df_execution_close_pass(df_execution *execution) {
    for (df_task *task = execution->tasks; task < execution->tasks + execution->task_count; task++) {
        if (task->host.sequencer && task->stage->instance == 0) df_sequencer_free(task->host.sequencer);
        df_task_close(task);
    }
    for (df_cursor blocks = df_cursor_over(&execution->channel_blocks); df_cursor_more(&blocks);) {
        channel_block block;
        df_cursor_read(&blocks, &block, sizeof block);
        for (size_t i = 0; i < block.count; i++) df_ring_close(&block.channels[i].ring);
        df_free(block.channels);
    }
    df_buffer_free(&execution->channel_blocks);
    df_coordinator_close(&execution->coordinator);
    df_disk_site_close(execution->disk);
    execution->disk = NULL;
    df_pacer_close(&execution->pacer);
    df_free(execution->tasks);
    execution->tasks = NULL;
    execution->task_count = 0;
}
