/* Which of a source's open splits to try next, and how far the slowest has come, without going through them all.
 *
 * All that a split is ranked by only rises. So nothing tells a heap of a change: a split is filed anew if it is found
 * to be out of date when it comes first. The sequencer's lock guards it. */
#pragma once

#include "runtime/engine/sources/split_heap.h"

/* One search for a piece, which tries each split at most once. */
typedef struct df_search {
    uint64_t number;
    int64_t now;
    int64_t slowest; /* A split that is far ahead of this watermark pauses. */
} df_search;

/* Why a split is not worth a try. */
typedef enum df_hindrance { DF_IS_BUSY, DF_IS_ASLEEP, DF_WAS_TRIED, DF_IS_FAR_AHEAD, DF_HINDRANCES } df_hindrance;

typedef struct df_ranking {
    const df_source_plan *plan;
    int32_t pacing_branch; /* The first that has a lag, or -1. */
    /* A split that has more to claim is in one of these. */
    df_split_heap candidates, hindered[DF_HINDRANCES];
    df_split_heap *by_watermark; /* For each branch: at least the open splits that are not idle. */
} df_ranking;

void df_ranking_open(df_ranking *ranking, const df_source_plan *plan);
void df_ranking_close(df_ranking *ranking);

/* Without a lag, files are read one after another and partitions in turn. With one, the split furthest behind goes
 * first, since it holds the watermark back. */
static inline bool df_ranking_is_in_sequence(const df_ranking *ranking) {
    return ranking->pacing_branch < 0 && !ranking->plan->connector->has_partitions;
}

/* A split that has just been opened. It leaves by itself once it has been closed. */
void df_ranking_add(df_ranking *ranking, df_split *split);
/* After each claim, since only that can end a split's idleness. */
void df_ranking_note_claim(df_ranking *ranking, df_split *split);

/* NULL if none is worth a try. */
df_split *df_ranking_choose(df_ranking *ranking, df_search search);
/* The least watermark of one branch among the splits that are not idle, or DF_END_OF_TIME. */
int64_t df_ranking_slowest(df_ranking *ranking, uint32_t branch);
