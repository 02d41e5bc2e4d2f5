/* The stage of an aggregate whose state may be larger than memory. It takes the same partial states as the other, but
 * keeps them in a store: for each key, its panes in order of first window. They go to disk in parts, unread, and are
 * merged when the window closes. */
#include <string.h>

#include <dflow/any.h>
#include <dflow/list.h>

#include "runtime/engine/host.h"
#include "runtime/operators/aggregate/partials.h"
#include "runtime/operators/faults.h"
#include "runtime/operators/keyed/schema.h"
#include "runtime/stages/chain.h"
#include "runtime/state/store.h"

typedef struct stored_aggregate {
    df_stage stage;
    const df_aggregate_plan *plan;
    df_arena types;
    const df_type *pane_type;
    df_store store;
    void *group; /* Room for one. */
} stored_aggregate;

static df_stored_pane *pane_at(const stored_aggregate *self, const df_list *panes, int64_t index) {
    return df_list_item(*panes, self->pane_type, index);
}

static int64_t closes_at(const stored_aggregate *self, int64_t window) {
    return self->plan->windows.size ? df_window_closes_at(self->plan->windows, window) : DF_END_OF_TIME;
}

static bool merge(stored_aggregate *self, df_arena *arena, void *state, const void *other) {
    return self->plan->aggregator->merge(&self->stage.context, arena, state, other) ||
           df_stage_fail_in_merge(&self->stage);
}

static bool add_pane(stored_aggregate *self, df_list *panes, df_range range, const void *state) {
    df_arena *arena = df_store_arena(&self->store);
    int64_t at = panes->count;
    for (; at > 0 && pane_at(self, panes, at - 1)->first >= range.first; at--) {
        df_stored_pane *pane = pane_at(self, panes, at - 1);
        if (pane->first == range.first && pane->last == range.last) return merge(self, arena, pane->state, state);
    }
    if (!panes->count) *panes = (df_list){df_arena_allocate(arena, self->pane_type->size), 0, 1};
    df_list_push(arena, panes, self->pane_type);
    df_stored_pane *added = pane_at(self, panes, at);
    memmove(pane_at(self, panes, at + 1), added, (size_t)(panes->count - 1 - at) * self->pane_type->size);
    *added = (df_stored_pane){range.first, range.last};
    df_copy_state(self->plan->aggregator, arena, added->state, state);
    return true;
}

static bool merge_panes(df_stage *stage, void *panes, const void *later) {
    stored_aggregate *self = (stored_aggregate *)stage;
    for (int64_t i = 0; i < ((const df_list *)later)->count; i++) {
        const df_stored_pane *pane = pane_at(self, later, i);
        if (!add_pane(self, panes, (df_range){pane->first, pane->last}, pane->state)) return false;
    }
    return true;
}

static bool open_stage(df_stage *stage) {
    stored_aggregate *self = (stored_aggregate *)stage;
    self->plan = &stage->plan->aggregate;
    const df_type *panes = df_stored_panes_type(&self->types, self->plan->aggregator->state);
    self->pane_type = panes->item;
    self->group = df_arena_allocate(&self->types, self->plan->aggregator->group_size);
    df_store_site site = {stage->host->disk, stage->host->run_name};
    if (!df_store_open(&self->store, stage, panes, site)) return false;
    self->store.merge = merge_panes;
    return df_chain_open(stage);
}

static bool add_partial(stored_aggregate *self, df_key key, df_range range, const void *state) {
    df_entry *entry = df_store_part(&self->store, key);
    if (!entry) return false;
    df_store_wake_at(&self->store, entry, DF_EVENT_TIME, closes_at(self, range.first));
    return add_pane(self, df_entry_state(entry), range, state);
}

static bool restore(df_stage *stage, df_cursor bytes) {
    stored_aggregate *self = (stored_aggregate *)stage;
    const df_aggregator *aggregator = self->plan->aggregator;
    for (df_partials partials = {.bytes = bytes}; df_partials_more(&partials);) {
        df_range range = df_get_partial(&stage->context, &partials, aggregator, self->group);
        if (!add_partial(self, partials.key, range, df_group_state(aggregator, self->group))) return false;
        df_arena_reset(&stage->context.arena);
        if (!df_store_tidy(&self->store, NULL)) return false;
    }
    return true;
}

static df_result process(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)input;
    return restore(stage, batch) ? DF_DONE : DF_FAILED;
}

/* The state of the key's first window, in the context's arena. Its panes then start at the next. */
static void *take_first_window(stored_aggregate *self, df_list *panes) {
    const df_aggregator *aggregator = self->plan->aggregator;
    df_arena *arena = &self->stage.context.arena;
    void *state = df_arena_allocate(arena, aggregator->state_size);
    int64_t window = pane_at(self, panes, 0)->first, count = 1;
    df_copy_state(aggregator, arena, state, pane_at(self, panes, 0)->state);
    for (; count < panes->count && pane_at(self, panes, count)->first == window; count++)
        if (!merge(self, arena, state, pane_at(self, panes, count)->state)) return NULL;

    int64_t kept_from = count;
    for (int64_t i = count; i-- > 0;) {
        df_stored_pane *pane = pane_at(self, panes, i);
        if (pane->first++ < pane->last) memmove(pane_at(self, panes, --kept_from), pane, self->pane_type->size);
    }
    *panes = (df_list){pane_at(self, panes, kept_from), panes->count - kept_from, panes->capacity - kept_from};
    return state;
}

static bool close_first_window(stored_aggregate *self, df_entry *entry) {
    df_context *context = &self->stage.context;
    const df_aggregator *aggregator = self->plan->aggregator;
    df_list *panes = df_entry_state(entry);
    int64_t end = df_window_end(self->plan->windows, pane_at(self, panes, 0)->first);
    df_closed_group closed = {self->group, take_first_window(self, panes)};
    df_str key = df_entry_key(&context->arena, entry);
    df_any_get(&context->arena, DF_CURSOR_OVER(key), aggregator->key, (char *)self->group + aggregator->key_offset);
    df_closed_groups one = {df_window_start(context, self->plan->windows, end), end, &closed, 1};
    return closed.state && self->plan->run(&self->stage, &one);
}

static bool close_windows(stored_aggregate *self, df_entry *entry) {
    const df_list *panes = df_entry_state(entry);
    while (panes->count && closes_at(self, pane_at(self, panes, 0)->first) <= self->stage.watermark)
        if (!close_first_window(self, entry) || !df_chain_end_slice(&self->stage)) return false;
    if (panes->count)
        df_store_wake_at(&self->store, entry, DF_EVENT_TIME, closes_at(self, pane_at(self, panes, 0)->first));
    else
        df_store_remove(&self->store, entry);
    return df_store_tidy(&self->store, NULL);
}

static df_result resume(df_stage *stage) {
    stored_aggregate *self = (stored_aggregate *)stage;
    for (df_entry *entry; (entry = df_store_take_due(&self->store, DF_EVENT_TIME, stage->watermark));) {
        if (!close_windows(self, entry)) return DF_FAILED;
        if (df_chain_is_full(stage)) return DF_MORE;
    }
    if (!df_store_tidy(&self->store, NULL)) return DF_FAILED;
    df_chain_advance(stage, stage->watermark);
    return DF_DONE;
}

static bool snapshot(df_stage *stage, df_snapshot *snapshot) {
    return df_store_snapshot(&((stored_aggregate *)stage)->store, snapshot);
}

static size_t state_bytes(const df_stage *stage) { return df_store_bytes(&((const stored_aggregate *)stage)->store); }

static void close_stage(df_stage *stage) {
    df_store_close(&((stored_aggregate *)stage)->store);
    df_arena_free(&((stored_aggregate *)stage)->types);
    df_chain_close(stage);
}

const df_stage_calls df_stored_aggregate_stage = {
    .size = sizeof(stored_aggregate),
    .open = open_stage,
    .restore = restore,
    .process = process,
    .on_watermark = resume,
    .resume = resume,
    .flush = df_chain_flush,
    .snapshot = snapshot,
    .state_bytes = state_bytes,
    .close = close_stage,
};
