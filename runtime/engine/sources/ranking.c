#include "runtime/engine/sources/ranking.h"

void df_ranking_open(df_ranking *ranking, const df_source_plan *plan) {
    *ranking = (df_ranking){plan, -1, .by_watermark = df_allocate(plan->branch_count * sizeof(df_split_heap))};
    for (uint32_t i = plan->branch_count; i-- > 0;)
        if (df_branch_has_lag(&plan->branches[i]) && !plan->branches[i].by_clock) ranking->pacing_branch = (int32_t)i;
}

void df_ranking_close(df_ranking *ranking) {
    df_buffer_free(&ranking->candidates.items);
    for (size_t i = 0; i < DF_HINDRANCES; i++) df_buffer_free(&ranking->hindered[i].items);
    for (uint32_t i = 0; i < ranking->plan->branch_count; i++) df_buffer_free(&ranking->by_watermark[i].items);
    df_free(ranking->by_watermark);
}

/* The next to try. */

static df_ranked_split as_candidate(const df_ranking *ranking, df_split *split) {
    int32_t branch = ranking->pacing_branch;
    return (df_ranked_split){split, branch < 0 ? 0 : split->clocks[branch].watermark,
                             df_ranking_is_in_sequence(ranking) ? 0 : split->last_piece};
}

static int64_t asleep_until(const df_split *split) {
    return split->wait.descriptor < 0 && split->wait.until != DF_END_OF_TIME ? split->wait.until : DF_START_OF_TIME;
}

/* Each hindrance lasts until something in the search has reached a level. */
typedef struct levels {
    int64_t of[DF_HINDRANCES];
} levels;

static levels levels_reached(df_search search) {
    return (levels){
        {[DF_IS_ASLEEP] = search.now, [DF_WAS_TRIED] = (int64_t)search.number, [DF_IS_FAR_AHEAD] = search.slowest}};
}

static levels levels_needed(const df_split *split) {
    return (levels){{[DF_IS_BUSY] = split->busy,
                     [DF_IS_ASLEEP] = asleep_until(split),
                     [DF_WAS_TRIED] = (int64_t)split->tried_in + 1,
                     [DF_IS_FAR_AHEAD] = split->milestones[0]}};
}

/* No search can tell when a claim has returned, so the few splits that were busy are looked at in each. */
static void recall_unhindered(df_ranking *ranking, levels reached) {
    for (df_hindrance i = 0; i < DF_HINDRANCES; i++) {
        df_split_heap *heap = &ranking->hindered[i];
        while (df_split_heap_first(heap) && (i == DF_IS_BUSY || df_split_heap_first(heap)->rank <= reached.of[i]))
            df_split_heap_add(&ranking->candidates, as_candidate(ranking, df_split_heap_take_first(heap)));
    }
}

/* False if nothing hinders it. */
static bool set_aside(df_ranking *ranking, df_split *split, levels reached) {
    levels needed = levels_needed(split);
    for (df_hindrance i = 0; i < DF_HINDRANCES; i++) {
        if (needed.of[i] <= reached.of[i]) continue;
        df_split_heap_add(&ranking->hindered[i], (df_ranked_split){split, .rank = needed.of[i]});
        return true;
    }
    return false;
}

df_split *df_ranking_choose(df_ranking *ranking, df_search search) {
    levels reached = levels_reached(search);
    recall_unhindered(ranking, reached);
    while (df_split_heap_first(&ranking->candidates)) {
        df_ranked_split filed = *df_split_heap_first(&ranking->candidates);
        df_split *split = df_split_heap_take_first(&ranking->candidates);
        if (split->fully_claimed || set_aside(ranking, split, reached)) continue;
        df_ranked_split present = as_candidate(ranking, split);
        df_split_heap_add(&ranking->candidates, present);
        if (present.rank == filed.rank && present.turn == filed.turn) return split;
    }
    return NULL;
}

/* The slowest. */

static bool holds_back(const df_ranking *ranking, const df_split *split, uint32_t branch) {
    return split->connection && !df_split_is_idle(split, &ranking->plan->branches[branch]);
}

static void file_by_watermark(df_ranking *ranking, df_split *split, uint32_t branch) {
    split->is_ranked[branch] = holds_back(ranking, split, branch);
    if (split->is_ranked[branch])
        df_split_heap_add(&ranking->by_watermark[branch],
                          (df_ranked_split){split, .rank = split->clocks[branch].watermark});
}

int64_t df_ranking_slowest(df_ranking *ranking, uint32_t branch) {
    df_split_heap *heap = &ranking->by_watermark[branch];
    for (const df_ranked_split *first; (first = df_split_heap_first(heap));) {
        if (holds_back(ranking, first->split, branch) && first->rank == first->split->clocks[branch].watermark)
            return first->rank;
        file_by_watermark(ranking, df_split_heap_take_first(heap), branch);
    }
    return DF_END_OF_TIME;
}

void df_ranking_note_claim(df_ranking *ranking, df_split *split) {
    for (uint32_t i = 0; i < ranking->plan->branch_count; i++)
        if (!split->is_ranked[i]) file_by_watermark(ranking, split, i);
}

void df_ranking_add(df_ranking *ranking, df_split *split) {
    df_split_heap_add(&ranking->candidates, as_candidate(ranking, split));
    for (uint32_t i = 0; i < ranking->plan->branch_count; i++) file_by_watermark(ranking, split, i);
}
