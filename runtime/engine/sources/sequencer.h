/* Lets all instances of a source read its splits at once, and yet behave as one reader.
 *
 * An instance claims a numbered piece, decodes it on the guess that it starts with a record, and posts it. Pieces are
 * confirmed in order of number: the sequencer checks the guess against what the piece before left over, and tells the
 * piece its first line, first row and watermarks. Only then are its rows run. A piece whose chunk is full is confirmed
 * in parts, and stays the oldest until its last. Any thread may call in. */
#pragma once

#include <stdatomic.h>

#include "runtime/engine/sources/pacer.h"
#include "runtime/engine/splits.h"

typedef struct df_sequencer df_sequencer;

typedef enum df_piece_state {
    DF_PIECE_CLAIMED,
    DF_PIECE_POSTED,
    DF_PIECE_MISGUESSED, /* Take the rest, decode it again and post it again. */
    DF_PIECE_CONFIRMED,
} df_piece_state;

/* For one branch of the source. */
typedef struct df_piece_clock {
    df_split_clock reached; /* Posted: by this piece alone, with `raised_by` counting from its first line. */
    df_split_clock start;   /* Confirmed: its split's, before its first row. */
    int64_t watermark;      /* Confirmed: the whole source's, after its last row. */
} df_piece_clock;

/* The instance owns it, but leaves it alone while it is posted. */
typedef struct df_piece {
    _Atomic df_piece_state state;
    df_host *owner;
    uint64_t number;
    struct df_split *split;
    const void *connection; /* What the connector opened. */
    df_extent extent;
    df_chunk chunk;
    df_piece_clock *clocks;
    bool has_checksum; /* Claimed: whether checkpoints want one. */
    uint32_t checksum; /* Posted: of the text that it consumed. */
    bool stops_job;    /* No later piece is confirmed, so the first fault in the input is the one reported. */
    df_place first_position, first_line;
    struct df_piece *next;
} df_piece;

typedef struct df_branch_time {
    int64_t watermark; /* It never moves back, and stays short of the end of time. */
    int64_t greatest;  /* Of any split's. */
    bool is_idle;
} df_branch_time;

typedef enum df_offer { DF_OFFER_PIECE, DF_OFFER_LATER, DF_OFFER_NO_MORE, DF_OFFER_FAILED } df_offer;

/* Where a source's instances are in different processes, each is a reader with a sequencer of its own, and each split
 * has one reader. A zeroed share is the whole. */
typedef struct df_share {
    uint32_t reader, reader_count;
    bool keeps_order; /* The first reads all the listed splits, one after another. */
} df_share;

typedef struct df_sequencer_setup {
    const df_stage_plan *source;
    df_splits *splits;
    df_pacer *pacer; /* NULL if the host decides when each source has rows. */
    size_t chunk_bytes;
    uint32_t instance_count;
    bool is_kept; /* In checkpoints. */
    df_log *log;
    df_share share;
    /* A bounded job without checkpoints has nothing to show for what it has read until it ends. */
    bool acknowledges_at_end;
} df_sequencer_setup;

/* NULL after a failure. */
df_sequencer *df_sequencer_new(df_sequencer_setup setup, df_status *status);
void df_sequencer_free(df_sequencer *sequencer);
/* After any restore. */
bool df_sequencer_start(df_sequencer *sequencer, int64_t now, df_status *status);
/* Whether it reads nothing until a checkpoint holds where it starts, which after a crash could be elsewhere. */
bool df_sequencer_awaits_checkpoint(const df_sequencer *sequencer);

/* After DF_OFFER_LATER the piece's owner is woken when there may be a piece, or a higher watermark. */
df_offer df_sequencer_claim(df_sequencer *sequencer, df_piece *piece, df_status *status);
/* If the piece is next to be confirmed, appends what was left over before it. If not, its chunk is a guess. */
void df_sequencer_take_rest(df_sequencer *sequencer, df_piece *piece, df_buffer *text);
/* Its owner is woken when its state changes, unless that happens in this call. */
void df_sequencer_post(df_sequencer *sequencer, df_piece *piece);

/* That of one branch after all confirmed pieces, which holds for an instance that has none left to run. False if a
 * barrier must come first: the instance has passed so many. */
bool df_sequencer_time(df_sequencer *sequencer, uint64_t barriers_passed, uint32_t branch, df_branch_time *time);
/* Raises every watermark to that time, as a test does. No piece may be on its way. */
void df_sequencer_advance(df_sequencer *sequencer, int64_t time);

/* How far the splits of one reader, or of several, have come in one branch. */
typedef struct df_reach {
    int64_t slowest; /* DF_END_OF_TIME if none holds the watermark back. */
    int64_t greatest;
} df_reach;

/* Where splits can fall idle or be added, a reader's watermark is that of the whole source, so that no row passes as
 * timely once its window has closed. Readers then tell each other their reach, for each branch. The first returns how
 * many splits the reader knows of, or SIZE_MAX if it has ended. */
size_t df_sequencer_tell(df_sequencer *sequencer, df_reach *own);
void df_sequencer_hear(df_sequencer *sequencer, const df_reach *others);

/* Puts a barrier before the next piece to be claimed, for all instances alike. With `halts` there is no such piece. */
void df_sequencer_cut(df_sequencer *sequencer, bool halts);

typedef enum df_barrier_news { DF_NO_BARRIER, DF_BARRIER_AHEAD, DF_BARRIER_REACHED } df_barrier_news;

/* For an instance that has passed `*passed` barriers, and whose oldest piece is `oldest` (or NULL). One that is reached
 * is counted; if one is ahead, the host is woken when that may have changed. */
df_barrier_news df_sequencer_barrier(df_sequencer *sequencer, uint64_t *passed, const df_piece *oldest, df_host *host);

/* Where each split stood at the last barrier, once an instance has reached it; and going on from there. */
void df_sequencer_snapshot(df_sequencer *sequencer, uint64_t checkpoint, df_buffer *state);
bool df_sequencer_restore(df_sequencer *sequencer, df_cursor state, df_log *log, df_status *status);
/* That checkpoint has been stored. */
void df_sequencer_commit(df_sequencer *sequencer, uint64_t checkpoint);
/* The number of the first piece after the last barrier, and going on from that, for the batches that were in flight. */
uint64_t df_sequencer_cut_number(df_sequencer *sequencer);
void df_sequencer_number_from(df_sequencer *sequencer, uint64_t number);

/* For a monitor. The counts are of this run. */
typedef struct df_reading {
    const struct df_split_set *splits;
    const df_branch_time *times;
    uint64_t row_count, rejected_count;
    bool has_ended;
} df_reading;

/* The source stands still during the call. There is none if it is held up, as by a server while it opens a split. */
void df_sequencer_inspect(df_sequencer *sequencer, void (*inspect)(void *context, df_reading reading), void *context);
