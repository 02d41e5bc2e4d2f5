/* The stage of `orderBy`. It keeps its batches as they come, and reads and sorts their rows when input ends. */
#include "runtime/collections/sort.h"
#include "runtime/stages/chain.h"
#include "runtime/state/layout.h"

typedef struct sort_stage {
    df_stage stage;
    df_buffer batches;
    df_buffer items;
    df_arena arena; /* What the items point to, besides `batches`. */
    const void **sorted;
    size_t count, emitted;
} sort_stage;

static df_result process(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)input;
    if (df_cursor_more(&batch))
        df_buffer_append(&((sort_stage *)stage)->batches, batch.next, (size_t)(batch.end - batch.next));
    return DF_DONE;
}

static bool restore(df_stage *stage, df_cursor state) { return process(stage, 0, state) == DF_DONE; }

static df_schema describe(const df_stage_plan *plan, df_arena *arena) {
    return (df_schema){"orderBy", "",
                       .type =
                           DF_RECORD_TYPE(arena, 0, DF_STORED(position, &df_int_type), DF_STORED(row, plan->sort.row))};
}

static bool snapshot(df_stage *stage, df_snapshot *snapshot) {
    const sort_stage *self = (sort_stage *)stage;
    if (!self->emitted) df_buffer_append(&snapshot->key_groups[0], self->batches.data, self->batches.size);
    return true;
}

/* Sorted items lie all over memory, and so does the text of their rows. */
DF_INLINE void prefetch(const df_sort_plan *plan, const void *const *items, size_t count) {
    ptrdiff_t text_offset = df_first_pointer_offset(plan->row);
    for (size_t i = 0; i < count; i++) __builtin_prefetch((const char *)items[i] + plan->item_size - 1);
    for (size_t i = 0; text_offset >= 0 && i < count; i++) {
        const char *text = *(const char *const *)((const char *)items[i] + plan->row_offset + text_offset);
        if (text) __builtin_prefetch(text), __builtin_prefetch(text + DF_PADDING - 1);
    }
}

static df_result resume(df_stage *stage) {
    sort_stage *self = (sort_stage *)stage;
    while (self->emitted < self->count) {
        if (df_chain_is_full(stage)) return DF_MORE;
        size_t count = df_chain_slice(stage, self->count - self->emitted);
        prefetch(&stage->plan->sort, self->sorted + self->emitted, count);
        if (!stage->plan->sort.run(stage, self->sorted + self->emitted, count) || !df_chain_end_slice(stage))
            return DF_FAILED;
        self->emitted += count;
    }
    return DF_DONE;
}

static df_result end_input(df_stage *stage, uint32_t input) {
    (void)input;
    sort_stage *self = (sort_stage *)stage;
    const df_sort_plan *plan = &stage->plan->sort;
    for (df_cursor rows = df_cursor_over(&self->batches); df_cursor_more(&rows); self->count++)
        if (!plan->read(stage, &rows, df_buffer_extend(&self->items, plan->item_size))) return DF_FAILED;
    self->arena = stage->context.arena;
    stage->context.arena = (df_arena){0};

    self->sorted = df_sort_keys(self->items.data, self->count, plan->item_size, (df_order){plan->key, plan->compare});
    return resume(stage);
}

static size_t state_bytes(const df_stage *stage) { return ((const sort_stage *)stage)->batches.size; }

static void close_sort(df_stage *stage) {
    sort_stage *self = (sort_stage *)stage;
    df_buffer_free(&self->batches);
    df_buffer_free(&self->items);
    df_arena_free(&self->arena);
    df_free(self->sorted);
}

const df_stage_calls df_sort_stage = {
    .size = sizeof(sort_stage),
    .describe = describe,
    .open = df_chain_open,
    .restore = restore,
    .process = process,
    .end_input = end_input,
    .resume = resume,
    .snapshot = snapshot,
    .state_bytes = state_bytes,
    .close = close_sort,
};
