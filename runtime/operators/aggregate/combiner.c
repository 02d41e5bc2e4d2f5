#include "runtime/operators/aggregate/combiner.h"

#include "runtime/operators/aggregate/panes.h"
#include "runtime/operators/aggregate/partials.h"

enum {
    MOST_GROUP_BYTES = 8 << 20,
    MOST_ARENA_BYTES = 16 << 20,
    CACHE_BYTES = 256 << 10,
    BYTES_BESIDE_A_GROUP = 64,
    MOST_PANES = 1 << 15,
    /* After filling up with keys that hardly repeat, it passes on this many times as many rows before it tries again.
     */
    BACK_OFF = 8,
};

df_combiner *df_combiner_new(const df_aggregate_plan *plan, size_t most_bytes) {
    df_combiner *combiner = df_allocate(sizeof *combiner);
    combiner->most_bytes = most_bytes > CACHE_BYTES ? most_bytes : CACHE_BYTES;
    combiner->plan = plan;
    combiner->queue = df_allocate(DF_QUEUED_ROWS * plan->queued_row_size);
    return combiner;
}

void df_combiner_free(df_combiner *combiner) {
    df_panes_free(&combiner->panes);
    df_arena_free(&combiner->arena);
    df_free(combiner->queue);
    df_free(combiner);
}

void *df_combiner_add(df_combiner *combiner, df_pane *pane, uint64_t hash) {
    size_t size = combiner->plan->aggregator->group_size;
    combiner->groups_added++;
    combiner->groups_held++;
    return combiner->rows_to_pass ? df_table_append(&pane->groups, size, hash)
                                  : df_table_add(&pane->groups, size, hash);
}

size_t df_combiner_take_queue(df_combiner *combiner) {
    size_t count = combiner->queued_count;
    combiner->queued_count = 0;
    df_prefetch_groups(combiner->plan->aggregator, combiner->queue, combiner->plan->queued_row_size, count);
    return count;
}

static void send_earliest(df_output *output) {
    df_combiner *combiner = output->combiner;
    const df_aggregator *aggregator = combiner->plan->aggregator;
    df_pane *pane = df_panes_take_earliest(&combiner->panes);
    for (size_t i = 0; i < pane->groups.count; i++) {
        const void *group = df_table_entry(&pane->groups, aggregator->group_size, i);
        df_buffer *lane = df_output_lane(output, df_entry_hash(group));
        df_put_partial(lane, aggregator, &pane->range, group, df_group_state(aggregator, group));
    }
    combiner->groups_held -= pane->groups.count;
    df_panes_recycle(&combiner->panes, pane);
}

void df_combiner_send_closed(df_output *output, int64_t watermark) {
    df_combiner *combiner = output->combiner;
    while (df_panes_count(&combiner->panes) &&
           df_window_is_closed(combiner->plan, df_panes_get(&combiner->panes, 0)->range.first, watermark))
        send_earliest(output);
}

void df_combiner_send_all(df_output *output) {
    df_combiner *combiner = output->combiner;
    df_combiner_send_closed(output, DF_END_OF_TIME);
    df_arena_reset(&combiner->arena);
    output->row_count += combiner->rows_added;
    combiner->rows_added = combiner->groups_added = 0;
}

static bool is_full(const df_combiner *combiner) {
    size_t group_bytes = combiner->groups_held * combiner->plan->aggregator->group_size;
    return group_bytes >= MOST_GROUP_BYTES || combiner->arena.reserved_bytes >= MOST_ARENA_BYTES ||
           group_bytes + df_arena_used_bytes(&combiner->arena) >= combiner->most_bytes ||
           df_panes_count(&combiner->panes) >= MOST_PANES;
}

static void send_if_full(df_output *output) {
    df_combiner *combiner = output->combiner;
    uint64_t rows = combiner->rows_added;
    if (combiner->rows_to_pass)
        combiner->rows_to_pass -= rows < combiner->rows_to_pass ? rows : combiner->rows_to_pass;
    else if (!is_full(combiner))
        return;
    else if (rows < combiner->groups_added + combiner->groups_added / 2)
        combiner->rows_to_pass = BACK_OFF * rows;
    df_combiner_send_all(output);
}

bool df_combiner_end_slice(df_stage *stage, df_output *output) {
    df_combiner *combiner = output->combiner;
    const df_aggregate_plan *plan = combiner->plan;
    if (combiner->queued_count && !plan->add_queued(stage, combiner)) return false;
    send_if_full(output);
    size_t bytes = combiner->groups_held * (plan->aggregator->group_size + BYTES_BESIDE_A_GROUP);
    combiner->queues_rows = plan->add_queued && bytes > CACHE_BYTES;
    return true;
}
