#include "runtime/engine/execution.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/engine/sources/sequencer.h"

typedef struct channel_block {
    df_channel *channels;
    size_t count;
} channel_block;

/* While a pass is being wired: where a stage's tasks are, and how many of its outputs have been joined. */
typedef struct stage_tasks {
    df_task *tasks;
    uint32_t instance_count, output_count, joined_count;
} stage_tasks;

static bool check_parallelism(const df_job_plan *job, df_status *status) {
    for (const df_stage_plan *stage = job->stages; stage < job->stages + job->stage_count; stage++) {
        int most =
            stage->calls == &df_aggregate_stage || stage->calls == &df_keyed_stage ? DF_KEY_GROUPS : DF_MOST_INSTANCES;
        if (stage->parallelism > most)
            return df_fail(status, DF_BAD_USAGE, "`%s` has a parallelism of %" PRId64 ", above its limit of %d",
                           stage->name, stage->parallelism, most);
    }
    return true;
}

static bool check_targets(const df_job_plan *job, df_arena *arena, df_status *status) {
    const char **targets = DF_NEW_ARRAY(arena, const char *, job->stage_count);
    for (uint32_t i = 0; i < job->stage_count; i++) {
        const df_stage_plan *stage = &job->stages[i];
        if (stage->calls != &df_sink_stage || !stage->sink.connector->target) continue;
        targets[i] = stage->sink.connector->target(stage->sink.settings, arena);
        for (uint32_t j = 0; targets[i] && j < i; j++)
            if (targets[j] && strcmp(targets[i], targets[j]) == 0)
                return df_fail(status, DF_BAD_USAGE,
                               "the sinks `%s` and `%s` both write %s, so one would replace the other",
                               job->stages[j].name, stage->name, targets[i]);
    }
    return true;
}

bool df_execution_open(df_execution *execution, const df_job_plan *job, df_execution_options options,
                       df_status *status) {
    *execution = (df_execution){.job = job, .options = options};
    execution->lookups = DF_NEW_ARRAY(&execution->arena, df_lookup, job->lookup_count);
    df_late_log_open(&execution->late_log, job);
    for (uint32_t i = 0; i < job->stage_count; i++)
        if (job->stages[i].pass >= execution->pass_count) execution->pass_count = job->stages[i].pass + 1;
    return check_parallelism(job, status) && check_targets(job, &execution->arena, status) &&
           df_splits_list(&execution->splits, job, status);
}

static bool add_tasks(df_execution *execution, const df_stage_plan *plan, stage_tasks *stage, df_scheduler *scheduler,
                      df_status *status) {
    df_sequencer *sequencer = NULL;
    if (plan->calls == &df_source_stage) {
        df_sequencer_setup setup = {plan, &execution->splits, execution->options.is_fed ? NULL : &execution->pacer,
                                    execution->options.chunk_bytes, stage->instance_count};
        sequencer = df_sequencer_new(setup, status);
        if (sequencer) df_sequencer_restore(sequencer, df_coordinator_load(&execution->coordinator, plan, 0));
    }
    stage->tasks = &execution->tasks[execution->task_count];
    for (uint32_t instance = 0; instance < stage->instance_count; instance++) {
        df_task *task = &stage->tasks[instance];
        df_task_init(task, scheduler, execution->job, plan, instance, stage->output_count);
        task->index = (uint32_t)execution->task_count++;
        task->instance_count = stage->instance_count;
        task->coordinator = &execution->coordinator;
        task->late_log = &execution->late_log;
        task->host.splits = &execution->splits;
        task->host.sequencer = sequencer;
        task->stage->lookups = execution->lookups;
    }
    return sequencer || plan->calls != &df_source_stage;
}

/* A sender reaches every receiver, or on a pointwise edge only those level with it. */
static void join_sender(df_execution *execution, const df_edge_plan *edge, const stage_tasks *from, uint32_t sender,
                        const stage_tasks *to) {
    uint32_t first = 0, count = to->instance_count;
    if (edge->partitioner == DF_FORWARD || edge->partitioner == DF_RESCALE) {
        first = sender * to->instance_count / from->instance_count;
        count = (sender + 1) * to->instance_count / from->instance_count - first;
        if (count == 0) count = 1;
    }
    df_task *producer = &from->tasks[sender];
    channel_block block = {df_allocate(count * sizeof(df_channel)), count};
    df_buffer_append(&execution->channel_blocks, &block, sizeof block);
    for (uint32_t i = 0; i < count; i++) {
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

static bool build_pass(df_execution *execution, uint32_t pass, df_scheduler *scheduler, df_status *status) {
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
    df_state_store *store = pass + 1 == execution->pass_count ? execution->options.store : NULL;
    df_coordinator_init(&execution->coordinator, store, execution->tasks, task_count);
    df_pacer_open(&execution->pacer, job, pass);

    bool added = true;
    for (uint32_t i = 0; i < job->stage_count; i++)
        if (stages[i].instance_count) added &= add_tasks(execution, &job->stages[i], &stages[i], scheduler, status);
    for (const df_edge_plan *edge = job->edges; edge < job->edges + job->edge_count; edge++)
        if (stages[edge->from].instance_count) join(execution, edge, &stages[edge->from], &stages[edge->to]);
    df_free(stages);
    return added;
}

static bool for_each_task(df_execution *execution, bool (*call)(df_task *), df_status *status) {
    for (df_task *task = execution->tasks; task < execution->tasks + execution->task_count; task++)
        if (!call(task)) return df_fail(status, task->stage->status.code, "%s", task->stage->status.message);
    return true;
}

bool df_execution_open_pass(df_execution *execution, uint32_t pass, df_scheduler *scheduler, df_status *status) {
    return build_pass(execution, pass, scheduler, status) && for_each_task(execution, df_task_open, status);
}

bool df_execution_commit(df_execution *execution, df_status *status) {
    return for_each_task(execution, df_task_commit_last, status);
}

void df_execution_close_pass(df_execution *execution) {
    for (df_task *task = execution->tasks; task < execution->tasks + execution->task_count; task++) {
        if (task->host.sequencer && task->stage->instance == 0) df_sequencer_free(task->host.sequencer);
        df_task_close(task);
    }
    for (df_cursor blocks = df_cursor_over(&execution->channel_blocks); df_cursor_more(&blocks);) {
        channel_block block;
        df_cursor_read(&blocks, &block, sizeof block);
        for (size_t i = 0; i < block.count; i++) df_ring_free(&block.channels[i].ring);
        df_free(block.channels);
    }
    df_buffer_free(&execution->channel_blocks);
    df_coordinator_free(&execution->coordinator);
    df_pacer_close(&execution->pacer);
    df_free(execution->tasks);
    execution->tasks = NULL;
    execution->task_count = 0;
}

void df_execution_warnings(df_execution *execution, df_buffer *text) {
    df_late_log_warn(&execution->late_log, &execution->splits, text);
}

void df_execution_close(df_execution *execution) {
    for (uint32_t i = 0; i < execution->job->lookup_count; i++) {
        df_table_free(&execution->lookups[i].keys);
        df_arena_free(&execution->lookups[i].arena);
    }
    df_splits_close(&execution->splits);
    df_late_log_close(&execution->late_log);
    df_arena_free(&execution->arena);
}
