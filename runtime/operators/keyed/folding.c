#include "runtime/operators/keyed/folding.h"

#include <dflow/strings.h>

#include "runtime/operators/faults.h"

bool df_merge_states(df_keyed *self, df_arena *arena, void *state, const void *later) {
    return self->plan->fold->merge(&self->stage.context, arena, state, later) || df_stage_fail_in_merge(&self->stage);
}

static bool add_rows(df_keyed *self, df_arena *arena, void *state, const df_block *block, int64_t from, int64_t to) {
    const df_held *rows = block->items.items;
    for (int64_t i = from; i < to; i++)
        if (!self->plan->fold->add(&self->stage, arena, state, rows[i].bytes, df_held_stamp(self, &rows[i])))
            return false;
    return true;
}

static void *new_state(df_keyed *self, df_arena *arena) {
    void *state = df_arena_allocate(arena, self->plan->fold->state->size);
    return self->plan->fold->start(&self->stage, arena, state) ? state : NULL;
}

static bool summarise(df_keyed *self, df_block *block) {
    if (block->generation == df_store_generation(&self->store)) return true;
    block->summary = new_state(self, df_state_arena(self));
    block->generation = df_store_generation(&self->store);
    return block->summary && add_rows(self, df_state_arena(self), block->summary, block, 0, block->items.count);
}

void *df_fold_rows(df_keyed *self, df_timeline *rows, df_spot from, df_spot to) {
    df_arena *arena = df_scratch_arena(self);
    void *state = new_state(self, arena);
    bool folded = state;
    for (int64_t i = from.block; folded && i < to.block + (to.index > 0); i++) {
        df_block *block = df_timeline_block(rows, i);
        int64_t start = i == from.block ? from.index : 0, end = i == to.block ? to.index : block->items.count;
        /* The blocks at the ends change with most rows. */
        bool is_inner = i > 0 && i + 1 < rows->blocks.count && start == 0 && end == block->items.count;
        folded = is_inner ? summarise(self, block) && df_merge_states(self, arena, state, block->summary)
                          : add_rows(self, arena, state, block, start, end);
    }
    return folded ? state : NULL;
}

bool df_fold_result(df_keyed *self, df_fold_subject subject, const void *state, df_str *row) {
    self->scratch.size = 0;
    if (!self->plan->fold->result(&self->stage, &subject, state, &self->scratch)) return false;
    *row = df_str_keep(df_scratch_arena(self), (df_str){self->scratch.data, self->scratch.size});
    return true;
}

bool df_emit_result(df_keyed *self, df_fold_subject subject, const void *state, df_stamp stamp) {
    df_str row;
    return df_fold_result(self, subject, state, &row) && df_emit(self, row, stamp);
}
