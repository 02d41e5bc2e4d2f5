/* How far one split has been read, by its confirmed pieces. The sequencer's lock guards it. */
#pragma once

#include "runtime/engine/sources/sequencer.h"

typedef struct df_split_position {
    uint64_t offset; /* Of the first record that no piece has decoded. */
    uint64_t rows, lines, rejected_count;
    uint64_t version, checksum;
    bool ended;
    df_bound bound;
} df_split_position;

enum { DF_MILESTONES = 4 };

typedef struct df_split {
    const df_split_name *name;
    bool is_foreign;   /* Another reader has it. */
    void *connection;  /* While it is open. */
    size_t open_index; /* Then its place among those that are. */
    bool busy;         /* A thread is reading it in a claim. */
    bool fully_claimed;
    uint64_t last_piece; /* The number of the last that was claimed from it. */
    uint32_t unconfirmed_count;
    df_split_position position;
    double share_read; /* As in its last extent. */
    df_buffer bookmark;
    df_split_clock *clocks; /* For each branch. */
    bool *is_ranked;        /* For each branch: whether the ranking has it by its watermark. */
    df_buffer rest;         /* The start of a record that the last piece cut short. */

    /* Since a claim last found nothing. `quiet_since` is DF_END_OF_TIME if the last one found something. */
    df_wait wait;
    uint64_t tried_in; /* The number of that search for a piece. */
    int64_t quiet_since, quiet_for;

    /* Its watermark every so many bytes, the oldest first, which tells how much it has read past the slowest. */
    int64_t milestones[DF_MILESTONES];
    uint64_t bytes_since_milestone;
} df_split;

df_split *df_split_new(df_arena *arena, const df_split_name *name);

/* Tells the piece where it starts, and moves the split past it. */
void df_split_advance(df_split *split, df_piece *piece);
void df_split_set_bookmark(df_split *split, df_str bookmark);
void df_split_add_milestone(df_split *split, int64_t watermark);

/* Only a claim that found nothing shows this, so back pressure is never taken for it. */
static inline bool df_split_is_idle(const df_split *split, const df_branch *branch) {
    return branch->idle && split->quiet_for >= branch->idle && !split->unconfirmed_count;
}
