#include "runtime/operators/aggregate/groups.h"

#include <string.h>

#include "runtime/operators/aggregate/panes.h"
#include "runtime/operators/aggregate/partials.h"

enum { LEAST_BYTES_TO_COMPACT = 1 << 20 };

void df_groups_open(df_groups *groups, const df_aggregate_plan *plan, df_context *context) {
    *groups = (df_groups){
        .plan = plan,
        .context = context,
        .compact_at_bytes = LEAST_BYTES_TO_COMPACT,
        .incoming = df_allocate(DF_QUEUED_ROWS * plan->aggregator->group_size),
        .sliding = {.aggregator = plan->aggregator, .context = context, .arena = &groups->arena},
    };
}

void df_groups_close(df_groups *groups) {
    if (groups->closing) df_panes_recycle(&groups->panes, groups->closing);
    df_panes_free(&groups->panes);
    df_sliding_free(&groups->sliding);
    df_arena_free(&groups->arena);
    df_free(groups->incoming);
}

/* Nothing in the arena is freed on its own. Instead, what is still used moves out each time the arena has grown enough
 * to pay for the move. */
static void compact(df_groups *groups) {
    const df_aggregator *aggregator = groups->plan->aggregator;
    df_arena fresh = {0};
    size_t visited = groups->sliding.keys.count;
    for (size_t i = 0; i < df_panes_count(&groups->panes); i++) {
        const df_table *table = &df_panes_get(&groups->panes, i)->groups;
        for (size_t j = 0; j < table->count; j++)
            df_keep_group(aggregator, &fresh, df_table_entry(table, aggregator->group_size, j));
        visited += table->count;
    }
    df_sliding_keep(&groups->sliding, &fresh);
    df_arena_free(&groups->arena);
    groups->arena = fresh;
    groups->compact_at_bytes = 3 * fresh.reserved_bytes + visited * aggregator->group_size + LEAST_BYTES_TO_COMPACT;
}

static void compact_if_due(df_groups *groups) {
    if (groups->arena.reserved_bytes >= groups->compact_at_bytes) compact(groups);
}

static bool merge_group(df_groups *groups, const df_group_address *address, const void *incoming) {
    const df_aggregator *aggregator = groups->plan->aggregator;
    df_table *table = &address->pane->groups;
    uint64_t hash = address->hash;
    void *group =
        df_table_find_likely(table, aggregator->group_size, hash, address->likely, aggregator->same_key, incoming);
    if (group)
        return aggregator->merge(groups->context, &groups->arena, df_group_state(aggregator, group),
                                 df_group_state(aggregator, incoming));
    group = memcpy(df_table_add(table, aggregator->group_size, hash), incoming, aggregator->group_size);
    df_keep_group(aggregator, &groups->arena, group);
    return true;
}

static void *incoming_at(const df_groups *groups, size_t index) {
    return (char *)groups->incoming + index * groups->plan->aggregator->group_size;
}

/* Several are read before any is merged, so that their groups are fetched from memory together. */
static bool merge_some(df_groups *groups, df_partials *partials) {
    const df_aggregator *aggregator = groups->plan->aggregator;
    df_group_address addresses[DF_QUEUED_ROWS];
    size_t count = 0;
    for (; count < DF_QUEUED_ROWS && df_partials_more(partials); count++) {
        void *group = incoming_at(groups, count);
        df_pane *pane = df_panes_at(&groups->panes, df_get_partial(groups->context, partials, aggregator, group));
        addresses[count] = (df_group_address){pane, df_entry_hash(group), 0};
        df_table_prefetch_slot(&pane->groups, df_entry_hash(group));
    }
    df_prefetch_groups(aggregator, addresses, sizeof *addresses, count);
    for (size_t i = 0; i < count; i++)
        if (!merge_group(groups, &addresses[i], incoming_at(groups, i))) return false;
    df_arena_reset(&groups->context->arena);
    return true;
}

bool df_groups_merge(df_groups *groups, df_cursor bytes) {
    for (df_partials partials = {.bytes = bytes}; df_partials_more(&partials);)
        if (!merge_some(groups, &partials)) return false;
    compact_if_due(groups);
    return true;
}

/* The first window of the earliest pane, if there is one. */
static bool earliest_window(const df_groups *groups, int64_t *window) {
    if (!df_panes_count(&groups->panes)) return false;
    *window = df_panes_get(&groups->panes, 0)->range.first;
    return true;
}

static void describe(df_groups *groups, int64_t window, size_t count, df_closed_groups *closed) {
    int64_t end = df_window_end(groups->plan->windows, window);
    *closed =
        (df_closed_groups){df_window_start(groups->context, groups->plan->windows, end), end, groups->closed, count};
}

static void next_from_panes(df_groups *groups, int64_t watermark, size_t most, df_closed_groups *closed) {
    const df_aggregator *aggregator = groups->plan->aggregator;
    if (groups->closing && groups->next_group == groups->closing->groups.count) {
        df_panes_recycle(&groups->panes, groups->closing);
        groups->closing = NULL;
    }
    if (!groups->closing) {
        int64_t window;
        if (!earliest_window(groups, &window) || !df_window_is_closed(groups->plan, window, watermark)) return;
        groups->closing = df_panes_take_earliest(&groups->panes);
        groups->next_group = 0;
    }
    size_t count = 0;
    while (count < most && groups->next_group < groups->closing->groups.count) {
        const void *group = df_table_entry(&groups->closing->groups, aggregator->group_size, groups->next_group++);
        groups->closed[count++] = (df_closed_group){group, df_group_state(aggregator, group)};
    }
    describe(groups, groups->closing->range.first, count, closed);
}

static bool begin_sliding_window(df_groups *groups, int64_t window) {
    compact_if_due(groups);
    df_sliding_begin(&groups->sliding, window);
    for (int64_t first; earliest_window(groups, &first) && first <= window;) {
        df_pane *pane = df_panes_take_earliest(&groups->panes);
        bool entered = df_sliding_enter(&groups->sliding, pane);
        df_panes_recycle(&groups->panes, pane);
        if (!entered) return false;
    }
    return true;
}

static bool next_from_sliding(df_groups *groups, int64_t watermark, size_t most, df_closed_groups *closed) {
    df_sliding *sliding = &groups->sliding;
    size_t count;
    for (;;) {
        if (!df_sliding_next(sliding, groups->closed, most, &count)) return false;
        if (count) break;
        int64_t window = sliding->window + 1;
        if (!sliding->keys.count && !earliest_window(groups, &window)) return true;
        if (!df_window_is_closed(groups->plan, window, watermark)) return true;
        if (!begin_sliding_window(groups, window)) return false;
    }
    describe(groups, sliding->window, count, closed);
    return true;
}

bool df_groups_next_closed(df_groups *groups, int64_t watermark, size_t most, df_closed_groups *closed) {
    closed->count = 0;
    if (most > DF_COUNT(groups->closed)) most = DF_COUNT(groups->closed);
    if (groups->plan->windows.size > groups->plan->windows.every)
        return next_from_sliding(groups, watermark, most, closed);
    next_from_panes(groups, watermark, most, closed);
    return true;
}

void df_groups_snapshot(const df_groups *groups, df_buffer *key_groups) {
    const df_aggregator *aggregator = groups->plan->aggregator;
    for (size_t i = 0; i < df_panes_count(&groups->panes); i++) {
        const df_pane *pane = df_panes_get(&groups->panes, i);
        for (size_t j = 0; j < pane->groups.count; j++) {
            const void *group = df_table_entry(&pane->groups, aggregator->group_size, j);
            df_put_partial(&key_groups[df_key_group(df_entry_hash(group))], aggregator, &pane->range, group,
                           df_group_state(aggregator, group));
        }
    }
    df_sliding_snapshot(&groups->sliding, key_groups);
}

size_t df_groups_bytes(const df_groups *groups) {
    size_t count = groups->sliding.keys.count;
    for (size_t i = 0; i < df_panes_count(&groups->panes); i++) count += df_panes_get(&groups->panes, i)->groups.count;
    return count * (groups->plan->aggregator->group_size + 2 * sizeof(df_slot)) + df_arena_used_bytes(&groups->arena);
}
