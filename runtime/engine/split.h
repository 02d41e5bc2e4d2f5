/* How far one split has been read, by its confirmed pieces. The sequencer's lock guards it. */
#pragma once

#include "runtime/engine/sequencer.h"

typedef struct df_split_position {
    uint64_t offset; /* Of the first record that no piece has decoded. */
    uint64_t rows, lines;
    bool ended;
} df_split_position;

typedef struct df_split {
    uint32_t id;
    const df_split_name *name;
    void *connection; /* While it is open. */
    bool busy;        /* A thread is reading it in a claim. */
    bool fully_claimed;
    df_split_position position;
    df_split_clock *clocks; /* For each branch. */
    df_buffer rest;         /* The start of a record that the last piece cut short. */
} df_split;

/* Tells the piece where it starts, and moves the split past it. */
void df_split_advance(df_split *split, df_piece *piece);

void df_split_save(const df_split *split, df_buffer *positions);
/* Reads one saved split, and restores whichever of `splits` has its name. They are in order of name. */
void df_split_restore(df_split *splits, size_t count, uint32_t branch_count, df_cursor *positions);
