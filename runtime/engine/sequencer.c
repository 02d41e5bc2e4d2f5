#include "runtime/engine/sequencer.h"

#include <pthread.h>
#include <string.h>

#include "runtime/engine/split.h"

enum { MOST_OPEN_SPLITS = 64 };

struct df_sequencer {
    const df_source_plan *plan;
    const df_splits *names;
    size_t chunk_bytes;
    const df_branch *pacing_branch; /* The first with a lag, if any. */
    df_arena arena;

    pthread_mutex_t lock;
    df_split *splits;
    size_t split_count, first_unopened;
    df_split *open[MOST_OPEN_SPLITS]; /* In order of name. */
    size_t open_count;
    df_buffer waiting; /* Of df_host *: those told to come back later. */

    df_piece *oldest, *newest; /* The queue of unconfirmed pieces. */
    uint64_t claimed_count, confirmed_count;
    bool stopped;

    _Atomic uint64_t barrier_count;
    uint64_t barrier_before; /* The number of the first piece after the last barrier. */
    df_buffer positions;
};

static void add_split(df_sequencer *sequencer, uint32_t id) {
    df_split *split = &sequencer->splits[sequencer->split_count++];
    split->id = id;
    split->name = &sequencer->names->items[id];
    split->clocks = DF_NEW_ARRAY(&sequencer->arena, df_split_clock, sequencer->plan->branch_count);
    for (uint32_t i = 0; i < sequencer->plan->branch_count; i++)
        split->clocks[i] = (df_split_clock){DF_START_OF_TIME, df_place_in(id, 0)};
}

df_sequencer *df_sequencer_new(const df_stage_plan *source, const df_splits *splits, size_t chunk_bytes) {
    df_sequencer *sequencer = df_allocate(sizeof *sequencer);
    sequencer->plan = &source->source;
    sequencer->names = splits;
    sequencer->chunk_bytes = chunk_bytes;
    pthread_mutex_init(&sequencer->lock, NULL);
    for (uint32_t i = source->source.branch_count; i-- > 0;)
        if (df_branch_has_lag(&source->source.branches[i])) sequencer->pacing_branch = &source->source.branches[i];

    size_t count = 0;
    for (uint32_t i = 0; i < splits->count; i++) count += splits->items[i].source == source;
    sequencer->splits = DF_NEW_ARRAY(&sequencer->arena, df_split, count);
    for (uint32_t i = 0; i < splits->count; i++)
        if (splits->items[i].source == source) add_split(sequencer, i);
    return sequencer;
}

static void close_split(df_sequencer *sequencer, df_split *split) {
    size_t at = 0;
    while (sequencer->open[at] != split) at++;
    memmove(&sequencer->open[at], &sequencer->open[at + 1], (--sequencer->open_count - at) * sizeof(df_split *));
    sequencer->plan->connector->close(split->connection);
    split->connection = NULL;
    df_buffer_free(&split->rest);
}

void df_sequencer_free(df_sequencer *sequencer) {
    while (sequencer->open_count) close_split(sequencer, sequencer->open[0]);
    pthread_mutex_destroy(&sequencer->lock);
    df_buffer_free(&sequencer->waiting);
    df_buffer_free(&sequencer->positions);
    df_arena_free(&sequencer->arena);
    df_free(sequencer);
}

const df_splits *df_sequencer_splits(const df_sequencer *sequencer) { return sequencer->names; }

static void wait_for_change(df_sequencer *sequencer, df_host *host) {
    df_host **waiting = (df_host **)sequencer->waiting.data;
    for (size_t i = 0; i < sequencer->waiting.size / sizeof(df_host *); i++)
        if (waiting[i] == host) return;
    df_buffer_append(&sequencer->waiting, &host, sizeof(df_host *));
}

static void announce_change(df_sequencer *sequencer) {
    df_host **waiting = (df_host **)sequencer->waiting.data;
    for (size_t i = 0; i < sequencer->waiting.size / sizeof(df_host *); i++) waiting[i]->wake(waiting[i]);
    sequencer->waiting.size = 0;
}

static df_split *next_unopened(df_sequencer *sequencer) {
    for (; sequencer->first_unopened < sequencer->split_count; sequencer->first_unopened++)
        if (!sequencer->splits[sequencer->first_unopened].position.ended)
            return &sequencer->splits[sequencer->first_unopened];
    return NULL;
}

/* Without a lag, splits are read one after another. With one, the split furthest behind goes first, since it holds the
 * watermark back, and an unopened split is behind all others. */
static df_split *choose_split(df_sequencer *sequencer) {
    df_split *chosen = NULL, *unopened = sequencer->open_count < MOST_OPEN_SPLITS ? next_unopened(sequencer) : NULL;
    if (unopened && sequencer->pacing_branch) return unopened;
    size_t branch = sequencer->pacing_branch ? (size_t)(sequencer->pacing_branch - sequencer->plan->branches) : 0;
    for (size_t i = 0; i < sequencer->open_count; i++) {
        df_split *split = sequencer->open[i];
        if (split->busy || split->fully_claimed) continue;
        if (!sequencer->pacing_branch) return split;
        if (!chosen || split->clocks[branch].watermark < chosen->clocks[branch].watermark) chosen = split;
    }
    return chosen ? chosen : unopened;
}

static bool is_fully_claimed(df_sequencer *sequencer) {
    for (size_t i = 0; i < sequencer->open_count; i++)
        if (!sequencer->open[i]->fully_claimed) return false;
    return !next_unopened(sequencer);
}

static bool open_split(df_sequencer *sequencer, df_split *split, df_status *status) {
    df_split_request request = {sequencer->plan,     split->name->name,      split->name->shown_name,
                                split->name->shared, split->position.offset, sequencer->chunk_bytes};
    split->connection = sequencer->plan->connector->open(&request, status);
    if (!split->connection) return false;
    sequencer->first_unopened++;
    sequencer->open[sequencer->open_count++] = split;
    return true;
}

/* Lets go of the lock for as long as the connector reads. */
static df_claim claim_from(df_sequencer *sequencer, df_split *split, df_extent *extent, df_status *status) {
    const df_source_connector *connector = sequencer->plan->connector;
    if (!connector->reads_in_claim || !connector->reads_in_claim(split->connection))
        return connector->claim(split->connection, extent, status);
    split->busy = true;
    pthread_mutex_unlock(&sequencer->lock);
    df_claim claim = connector->claim(split->connection, extent, status);
    pthread_mutex_lock(&sequencer->lock);
    split->busy = claim == DF_CLAIM_FAILED;
    if (claim == DF_CLAIMED) announce_change(sequencer);
    return claim;
}

static void enqueue(df_sequencer *sequencer, df_split *split, df_piece *piece) {
    split->fully_claimed = piece->extent.last;
    piece->state = DF_PIECE_CLAIMED;
    piece->number = sequencer->claimed_count++;
    piece->split = split;
    piece->connection = split->connection;
    piece->has_rest = false;
    piece->next = NULL;
    *(sequencer->oldest ? &sequencer->newest->next : &sequencer->oldest) = piece;
    sequencer->newest = piece;
}

static df_offer offer(df_sequencer *sequencer, df_piece *piece, df_status *status) {
    df_split *split = sequencer->stopped ? NULL : choose_split(sequencer);
    if (!split) return !sequencer->stopped && is_fully_claimed(sequencer) ? DF_OFFER_NO_MORE : DF_OFFER_LATER;
    df_claim claim = DF_CLAIM_FAILED;
    if (split->connection || open_split(sequencer, split, status))
        claim = claim_from(sequencer, split, &piece->extent, status);
    switch (claim) {
    case DF_CLAIMED: enqueue(sequencer, split, piece); return DF_OFFER_PIECE;
    case DF_CLAIM_MUST_WAIT:
        piece->owner->wake_when_readable(piece->owner, sequencer->plan->connector->descriptor(split->connection));
        return DF_OFFER_LATER;
    case DF_CLAIM_FAILED: break;
    }
    return DF_OFFER_FAILED;
}

df_offer df_sequencer_claim(df_sequencer *sequencer, df_piece *piece, df_status *status) {
    pthread_mutex_lock(&sequencer->lock);
    df_offer result = offer(sequencer, piece, status);
    if (result == DF_OFFER_LATER) wait_for_change(sequencer, piece->owner);
    pthread_mutex_unlock(&sequencer->lock);
    return result;
}

void df_sequencer_take_rest(df_sequencer *sequencer, df_piece *piece, df_buffer *text) {
    pthread_mutex_lock(&sequencer->lock);
    piece->has_rest = piece == sequencer->oldest;
    if (piece->has_rest) df_buffer_append(text, piece->split->rest.data, piece->split->rest.size);
    pthread_mutex_unlock(&sequencer->lock);
}

/* The end of time is left for the end of the stage to announce. */
static int64_t least_watermark(df_sequencer *sequencer, uint32_t branch) {
    if (!df_branch_has_lag(&sequencer->plan->branches[branch]) || next_unopened(sequencer) || !sequencer->open_count)
        return DF_START_OF_TIME;
    int64_t least = DF_END_OF_TIME;
    for (size_t i = 0; i < sequencer->open_count; i++)
        if (sequencer->open[i]->clocks[branch].watermark < least) least = sequencer->open[i]->clocks[branch].watermark;
    return least;
}

int64_t df_sequencer_watermark(df_sequencer *sequencer, uint32_t branch) {
    pthread_mutex_lock(&sequencer->lock);
    int64_t watermark = least_watermark(sequencer, branch);
    pthread_mutex_unlock(&sequencer->lock);
    return watermark;
}

static void save_positions_if_at_barrier(df_sequencer *sequencer) {
    if (!sequencer->barrier_count || sequencer->confirmed_count != sequencer->barrier_before) return;
    sequencer->positions.size = 0;
    for (size_t i = 0; i < sequencer->split_count; i++) df_split_save(&sequencer->splits[i], &sequencer->positions);
}

static void confirm_oldest(df_sequencer *sequencer) {
    df_piece *piece = sequencer->oldest;
    df_split_advance(piece->split, piece);
    if (piece->extent.last) close_split(sequencer, piece->split);
    for (uint32_t i = 0; i < sequencer->plan->branch_count; i++)
        piece->clocks[i].watermark = least_watermark(sequencer, i);
    sequencer->oldest = piece->next;
    sequencer->stopped = piece->stops_job;
    sequencer->confirmed_count++;
    save_positions_if_at_barrier(sequencer);
    announce_change(sequencer);
}

void df_sequencer_post(df_sequencer *sequencer, df_piece *posted) {
    pthread_mutex_lock(&sequencer->lock);
    posted->state = DF_PIECE_POSTED;
    for (df_piece *piece; !sequencer->stopped && (piece = sequencer->oldest) && piece->state == DF_PIECE_POSTED;) {
        bool misguessed = piece->split->rest.size && !piece->has_rest;
        df_host *owner = piece->owner;
        if (!misguessed) confirm_oldest(sequencer);
        piece->state = misguessed ? DF_PIECE_MISGUESSED : DF_PIECE_CONFIRMED;
        if (piece != posted) owner->wake(owner);
    }
    pthread_mutex_unlock(&sequencer->lock);
}

void df_sequencer_cut(df_sequencer *sequencer) {
    pthread_mutex_lock(&sequencer->lock);
    sequencer->barrier_before = sequencer->claimed_count;
    sequencer->barrier_count++;
    save_positions_if_at_barrier(sequencer);
    pthread_mutex_unlock(&sequencer->lock);
}

bool df_sequencer_reach_barrier(df_sequencer *sequencer, uint64_t *passed, const df_piece *oldest) {
    if (sequencer->barrier_count == *passed) return false;
    pthread_mutex_lock(&sequencer->lock);
    bool reached = sequencer->confirmed_count >= sequencer->barrier_before &&
                   (!oldest || oldest->number >= sequencer->barrier_before);
    pthread_mutex_unlock(&sequencer->lock);
    *passed += reached;
    return reached;
}

df_cursor df_sequencer_positions(df_sequencer *sequencer) { return df_cursor_over(&sequencer->positions); }

void df_sequencer_restore(df_sequencer *sequencer, df_cursor positions) {
    while (df_cursor_more(&positions))
        df_split_restore(sequencer->splits, sequencer->split_count, sequencer->plan->branch_count, &positions);
}
