#include "runtime/engine/sources/sequencer.h"

#include "runtime/base/clock.h"
#include "runtime/engine/sources/marks.h"
#include "runtime/engine/sources/positions.h"

/* While nothing is read, `processingTime` moves in steps that most windows end on. */
enum { CLOCK_STEP = 100000 };
/* News of other readers takes a while, so a reader may get further ahead of them than threads do of each other. */
enum { CHUNKS_TO_A_READERS_MILESTONE = 128 };
enum { INSPECTORS_PATIENCE_MICROS = 100000 };

struct df_sequencer {
    df_sequencer_setup setup;
    const df_source_plan *plan;

    pthread_mutex_t lock;
    df_split_set splits;
    df_branch_time *times;
    df_reach *others; /* NULL unless it follows other readers. */
    df_waiters waiters;
    int64_t clock;    /* It never moves back. */
    int64_t alarm_at; /* When one of the waiters has asked to be woken. */
    uint64_t search_count;

    df_piece *oldest, *newest; /* The queue of unconfirmed pieces. */
    uint64_t claimed_count, confirmed_count;
    uint64_t row_count, rejected_count;
    bool stopped, is_halted, awaits_checkpoint;

    _Atomic uint64_t barrier_count;
    uint64_t barrier_before; /* The number of the first piece after the last barrier. */
    df_buffer positions;
    df_marks marks;
};

static void start_following(df_sequencer *sequencer) {
    const df_source_plan *plan = sequencer->plan;
    bool follows = sequencer->splits.watch;
    for (uint32_t i = 0; i < plan->branch_count; i++) follows |= plan->branches[i].idle != 0;
    if (!follows || sequencer->setup.share.reader_count <= 1) return;
    sequencer->others = df_allocate(plan->branch_count * sizeof(df_reach));
    for (uint32_t i = 0; i < plan->branch_count; i++)
        sequencer->others[i] = (df_reach){DF_START_OF_TIME, DF_START_OF_TIME};
}

df_sequencer *df_sequencer_new(df_sequencer_setup setup, df_status *status) {
    df_sequencer *sequencer = df_allocate(sizeof *sequencer);
    const df_source_plan *plan = &setup.source->source;
    *sequencer = (df_sequencer){setup, plan, PTHREAD_MUTEX_INITIALIZER, .clock = DF_START_OF_TIME,
                                .times = df_allocate(plan->branch_count * sizeof(df_branch_time))};
    for (uint32_t i = 0; i < plan->branch_count; i++)
        sequencer->times[i] = (df_branch_time){DF_START_OF_TIME, DF_START_OF_TIME, false};
    if (!df_split_set_open(&sequencer->splits, &setup, status)) {
        df_sequencer_free(sequencer);
        return NULL;
    }
    start_following(sequencer);
    return sequencer;
}

void df_sequencer_free(df_sequencer *sequencer) {
    df_split_set_close(&sequencer->splits);
    pthread_mutex_destroy(&sequencer->lock);
    df_buffer_free(&sequencer->waiters.hosts);
    df_buffer_free(&sequencer->positions);
    df_marks_free(&sequencer->marks);
    df_free(sequencer->times);
    df_free(sequencer->others);
    df_free(sequencer);
}

bool df_sequencer_start(df_sequencer *sequencer, int64_t now, df_status *status) {
    if (!sequencer->plan->connector->has_partitions) return true;
    size_t restored_count = df_split_count(&sequencer->splits.all);
    if (!df_split_set_discover(&sequencer->splits, now, status)) return false;
    sequencer->awaits_checkpoint = sequencer->setup.is_kept && df_split_count(&sequencer->splits.all) > restored_count;
    return true;
}

bool df_sequencer_awaits_checkpoint(const df_sequencer *sequencer) { return sequencer->awaits_checkpoint; }

/* Time. */

static bool has_ended(df_sequencer *sequencer) {
    return !sequencer->oldest && df_split_set_is_fully_claimed(&sequencer->splits);
}

static int64_t clock_watermark(const df_sequencer *sequencer) {
    if (sequencer->oldest) return sequencer->oldest->extent.now;
    return df_floor_divide(sequencer->clock, CLOCK_STEP) * CLOCK_STEP;
}

/* When no split is left to hold it back, the watermark goes as far as any has come. */
static df_branch_time work_out_time(df_sequencer *sequencer, uint32_t index) {
    const df_branch *branch = &sequencer->plan->branches[index];
    df_branch_time time = sequencer->times[index];
    int64_t reached = DF_START_OF_TIME;
    time.is_idle = false;
    if (branch->by_clock) {
        reached = df_greatest(clock_watermark(sequencer), sequencer->oldest ? DF_START_OF_TIME : time.greatest);
    } else if (df_branch_has_lag(branch) && !df_split_set_unopened(&sequencer->splits)) {
        df_reach others = sequencer->others ? sequencer->others[index] : (df_reach){DF_END_OF_TIME, DF_START_OF_TIME};
        reached = df_least(df_ranking_slowest(&sequencer->splits.ranking, index), others.slowest);
        time.is_idle = reached == DF_END_OF_TIME && branch->idle && !has_ended(sequencer);
        if (reached == DF_END_OF_TIME) reached = df_greatest(time.greatest, others.greatest);
    }
    time.watermark = df_greatest(time.watermark, reached);
    return time;
}

/* What other sources must keep level with. One without a lag holds them back until it ends. */
static int64_t pace(df_sequencer *sequencer) {
    int32_t branch = sequencer->splits.ranking.pacing_branch;
    if (has_ended(sequencer) || (branch >= 0 && sequencer->times[branch].is_idle)) return DF_END_OF_TIME;
    int64_t slowest = branch < 0 ? DF_END_OF_TIME : df_ranking_slowest(&sequencer->splits.ranking, (uint32_t)branch);
    if (slowest != DF_END_OF_TIME) return slowest;
    int64_t furthest = DF_START_OF_TIME;
    for (uint32_t i = 0; i < sequencer->plan->branch_count; i++)
        furthest = df_greatest(furthest, sequencer->times[i].watermark);
    return furthest;
}

static void update_times(df_sequencer *sequencer) {
    for (uint32_t i = 0; i < sequencer->plan->branch_count; i++) {
        df_branch_time before = sequencer->times[i], now = sequencer->times[i] = work_out_time(sequencer, i);
        if (now.watermark != before.watermark || now.is_idle != before.is_idle) df_waiters_wake(&sequencer->waiters);
    }
    if (sequencer->setup.pacer) df_pacer_report(sequencer->setup.pacer, sequencer->setup.source, pace(sequencer));
}

bool df_sequencer_time(df_sequencer *sequencer, uint64_t barriers_passed, uint32_t branch, df_branch_time *time) {
    pthread_mutex_lock(&sequencer->lock);
    *time = sequencer->times[branch];
    bool holds = sequencer->barrier_count == barriers_passed;
    pthread_mutex_unlock(&sequencer->lock);
    return holds;
}

void df_sequencer_advance(df_sequencer *sequencer, int64_t time) {
    pthread_mutex_lock(&sequencer->lock);
    for (uint32_t i = 0; i < sequencer->plan->branch_count; i++)
        sequencer->times[i].watermark = df_greatest(sequencer->times[i].watermark, time);
    df_waiters_wake(&sequencer->waiters);
    pthread_mutex_unlock(&sequencer->lock);
}

size_t df_sequencer_tell(df_sequencer *sequencer, df_reach *own) {
    pthread_mutex_lock(&sequencer->lock);
    df_split_set *splits = &sequencer->splits;
    for (uint32_t i = 0; i < sequencer->plan->branch_count; i++)
        own[i] = (df_reach){df_split_set_unopened(splits) ? DF_START_OF_TIME : df_ranking_slowest(&splits->ranking, i),
                            sequencer->times[i].greatest};
    size_t known_count = has_ended(sequencer) ? SIZE_MAX : df_split_count(&splits->all);
    pthread_mutex_unlock(&sequencer->lock);
    return known_count;
}

void df_sequencer_hear(df_sequencer *sequencer, const df_reach *others) {
    pthread_mutex_lock(&sequencer->lock);
    for (uint32_t i = 0; sequencer->others && i < sequencer->plan->branch_count; i++) sequencer->others[i] = others[i];
    pthread_mutex_unlock(&sequencer->lock);
}

/* Claims. */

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
    if (claim == DF_CLAIMED) df_waiters_wake(&sequencer->waiters);
    return claim;
}

static void enqueue(df_sequencer *sequencer, df_split *split, df_piece *piece) {
    split->fully_claimed = piece->extent.last;
    split->unconfirmed_count++;
    split->last_piece = sequencer->claimed_count;
    split->wait = DF_UNTIL_WOKEN;
    /* A bookmark also moves past what is not the split's own. */
    if (!piece->extent.bookmark.size || piece->extent.start != piece->extent.end) {
        split->quiet_since = DF_END_OF_TIME;
        split->quiet_for = 0;
    }
    piece->extent.now = sequencer->clock;
    piece->state = DF_PIECE_CLAIMED;
    piece->number = sequencer->claimed_count++;
    piece->split = split;
    piece->connection = split->connection;
    piece->has_checksum = sequencer->setup.is_kept;
    piece->next = NULL;
    *(sequencer->oldest ? &sequencer->newest->next : &sequencer->oldest) = piece;
    sequencer->newest = piece;
}

static void note_quiet(df_split *split, df_piece *piece, df_search search) {
    split->wait = piece->extent.wait;
    split->tried_in = split->tried_in > search.number ? split->tried_in : search.number;
    split->quiet_since = split->wait.is_behind ? DF_END_OF_TIME : df_least(split->quiet_since, search.now);
    split->quiet_for = split->wait.is_behind ? 0 : search.now - split->quiet_since;
    if (split->wait.descriptor >= 0) piece->owner->wake_when_readable(piece->owner, split->wait.descriptor);
}

static int64_t slowest_watermark(df_sequencer *sequencer, df_host *waiter) {
    int32_t branch = sequencer->splits.ranking.pacing_branch;
    df_pacer *pacer = sequencer->setup.pacer;
    if (branch < 0 || !pacer || !df_pacer_may_pause(pacer, sequencer->setup.source)) return DF_END_OF_TIME;
    return df_least(df_ranking_slowest(&sequencer->splits.ranking, (uint32_t)branch),
                    df_pacer_slowest(pacer, sequencer->setup.source, waiter));
}

static bool is_being_read(const df_sequencer *sequencer) {
    for (size_t i = 0; i < df_split_count(&sequencer->splits.open); i++) {
        const df_split *split = df_split_at(&sequencer->splits.open, i);
        if (split->busy || split->wait.is_behind) return true;
    }
    return sequencer->oldest;
}

static void set_alarm(df_sequencer *sequencer, df_host *host) {
    int64_t now = sequencer->clock, at = df_split_set_next_alarm(&sequencer->splits, now);
    for (uint32_t i = 0; i < sequencer->plan->branch_count; i++)
        if (sequencer->plan->branches[i].by_clock)
            at = df_least(at, (df_floor_divide(now, CLOCK_STEP) + 1) * CLOCK_STEP);
    if (at == DF_END_OF_TIME || (sequencer->alarm_at > now && sequencer->alarm_at <= at)) return;
    host->wake_at(host, sequencer->alarm_at = at);
}

static df_offer offer_nothing(df_sequencer *sequencer, df_host *host) {
    update_times(sequencer);
    bool has_no_more = df_split_set_is_fully_claimed(&sequencer->splits);
    df_pacer *pacer = sequencer->setup.pacer;
    if (pacer && (has_no_more || !is_being_read(sequencer))) df_pacer_note_caught_up(pacer, sequencer->setup.source);
    /* An instance ends only once it can pass on the source's last watermark. */
    if (has_no_more) return sequencer->oldest ? DF_OFFER_LATER : DF_OFFER_NO_MORE;
    set_alarm(sequencer, host);
    /* The slowest may have moved, or fallen idle, since the search looked. */
    df_search again = {sequencer->search_count, sequencer->clock, slowest_watermark(sequencer, host)};
    if (pacer && df_pacer_admits(pacer, sequencer->setup.source, host) &&
        df_split_set_choose(&sequencer->splits, again))
        host->wake(host);
    return DF_OFFER_LATER;
}

static df_offer offer(df_sequencer *sequencer, df_piece *piece, df_status *status) {
    df_host *host = piece->owner;
    df_pacer *pacer = sequencer->setup.pacer;
    if (sequencer->stopped || sequencer->is_halted || sequencer->awaits_checkpoint) return DF_OFFER_LATER;
    if (df_split_set_is_fully_claimed(&sequencer->splits)) return offer_nothing(sequencer, host);
    if (pacer && !df_pacer_admits(pacer, sequencer->setup.source, host)) return DF_OFFER_LATER;
    sequencer->clock = df_greatest(sequencer->clock, host->now(host));
    df_search search = {++sequencer->search_count, sequencer->clock, slowest_watermark(sequencer, NULL)};
    if (!df_split_set_discover(&sequencer->splits, search.now, status)) return DF_OFFER_FAILED;
    for (df_split *split; (split = df_split_set_choose(&sequencer->splits, search));) {
        if (!split->connection && !df_split_set_open_split(&sequencer->splits, split, status)) return DF_OFFER_FAILED;
        piece->extent.now = search.now;
        piece->extent.wait = DF_UNTIL_WOKEN;
        piece->extent.share_read = 0;
        df_claim claim = claim_from(sequencer, split, &piece->extent, status);
        if (claim == DF_CLAIM_FAILED) return DF_OFFER_FAILED;
        if (claim == DF_CLAIMED)
            enqueue(sequencer, split, piece);
        else
            note_quiet(split, piece, search);
        df_ranking_note_claim(&sequencer->splits.ranking, split);
        if (claim == DF_CLAIMED) return DF_OFFER_PIECE;
    }
    return offer_nothing(sequencer, host);
}

df_offer df_sequencer_claim(df_sequencer *sequencer, df_piece *piece, df_status *status) {
    pthread_mutex_lock(&sequencer->lock);
    df_offer result = offer(sequencer, piece, status);
    if (result == DF_OFFER_LATER) df_waiters_add(&sequencer->waiters, piece->owner);
    pthread_mutex_unlock(&sequencer->lock);
    return result;
}

/* Confirmation. */

void df_sequencer_take_rest(df_sequencer *sequencer, df_piece *piece, df_buffer *text) {
    pthread_mutex_lock(&sequencer->lock);
    piece->chunk.is_guess = piece != sequencer->oldest;
    if (!piece->chunk.is_guess) df_buffer_append(text, piece->split->rest.data, piece->split->rest.size);
    piece->chunk.room = df_room_for(text->size + piece->chunk.text.size, sequencer->setup.chunk_bytes);
    pthread_mutex_unlock(&sequencer->lock);
}

static void save_positions_if_at_barrier(df_sequencer *sequencer) {
    if (!sequencer->barrier_count || sequencer->confirmed_count != sequencer->barrier_before) return;
    df_marks_note(&sequencer->marks, &sequencer->splits);
    if (!sequencer->setup.is_kept) return;
    sequencer->positions.size = 0;
    df_positions_save(&sequencer->splits, sequencer->times, &sequencer->positions);
}

static void advance_split(df_sequencer *sequencer, df_piece *piece) {
    df_split *split = piece->split;
    /* A split that was idle, or came later, may be behind a watermark that has already been given. */
    for (uint32_t i = 0; i < sequencer->plan->branch_count; i++)
        if (split->clocks[i].watermark < sequencer->times[i].watermark)
            split->clocks[i] = (df_split_clock){sequencer->times[i].watermark, df_place_in(split->name->id, 0)};
    df_split_advance(split, piece);
    for (uint32_t i = 0; i < sequencer->plan->branch_count; i++)
        sequencer->times[i].greatest = df_greatest(sequencer->times[i].greatest, split->clocks[i].watermark);

    int32_t branch = sequencer->splits.ranking.pacing_branch;
    const df_sequencer_setup *setup = &sequencer->setup;
    size_t milestone_bytes =
        setup->chunk_bytes * (setup->share.reader_count ? CHUNKS_TO_A_READERS_MILESTONE : setup->instance_count + 1);
    if (branch >= 0 && split->bytes_since_milestone >= milestone_bytes)
        df_split_add_milestone(split, split->clocks[branch].watermark);
}

static void dequeue(df_sequencer *sequencer, df_piece *piece) {
    piece->split->unconfirmed_count--;
    piece->split->position.ended = piece->extent.last;
    if (piece->extent.last) df_split_set_close_split(&sequencer->splits, piece->split);
    sequencer->oldest = piece->next;
    sequencer->stopped = piece->stops_job;
    sequencer->confirmed_count++;
}

static void confirm_oldest(df_sequencer *sequencer) {
    df_piece *piece = sequencer->oldest;
    advance_split(sequencer, piece);
    if (!piece->chunk.is_full) dequeue(sequencer, piece);
    sequencer->row_count += piece->chunk.row_count;
    sequencer->rejected_count += piece->chunk.unreadable.size / sizeof(df_unreadable);
    update_times(sequencer);
    for (uint32_t i = 0; i < sequencer->plan->branch_count; i++)
        piece->clocks[i].watermark = sequencer->times[i].watermark;
    if (!piece->chunk.is_full) save_positions_if_at_barrier(sequencer);
    df_waiters_wake(&sequencer->waiters);
}

void df_sequencer_post(df_sequencer *sequencer, df_piece *posted) {
    pthread_mutex_lock(&sequencer->lock);
    posted->state = DF_PIECE_POSTED;
    for (df_piece *piece; !sequencer->stopped && (piece = sequencer->oldest) && piece->state == DF_PIECE_POSTED;) {
        bool misguessed = piece->chunk.is_guess && (piece->split->rest.size || piece->stops_job);
        df_host *owner = piece->owner;
        if (!misguessed) confirm_oldest(sequencer);
        piece->state = misguessed ? DF_PIECE_MISGUESSED : DF_PIECE_CONFIRMED;
        if (piece != posted) owner->wake(owner);
    }
    pthread_mutex_unlock(&sequencer->lock);
}

/* Barriers. */

void df_sequencer_cut(df_sequencer *sequencer, bool halts) {
    pthread_mutex_lock(&sequencer->lock);
    sequencer->barrier_before = sequencer->claimed_count;
    sequencer->barrier_count++;
    sequencer->is_halted = halts;
    save_positions_if_at_barrier(sequencer);
    pthread_mutex_unlock(&sequencer->lock);
}

df_barrier_news df_sequencer_barrier(df_sequencer *sequencer, uint64_t *passed, const df_piece *oldest, df_host *host) {
    if (sequencer->barrier_count == *passed) return DF_NO_BARRIER;
    pthread_mutex_lock(&sequencer->lock);
    bool is_reached = sequencer->confirmed_count >= sequencer->barrier_before &&
                      (!oldest || oldest->number >= sequencer->barrier_before);
    if (!is_reached) df_waiters_add(&sequencer->waiters, host);
    pthread_mutex_unlock(&sequencer->lock);
    *passed += is_reached;
    return is_reached ? DF_BARRIER_REACHED : DF_BARRIER_AHEAD;
}

void df_sequencer_snapshot(df_sequencer *sequencer, uint64_t checkpoint, df_buffer *state) {
    pthread_mutex_lock(&sequencer->lock);
    df_buffer_append(state, sequencer->positions.data, sequencer->positions.size);
    df_marks_file(&sequencer->marks, checkpoint);
    pthread_mutex_unlock(&sequencer->lock);
}

void df_sequencer_commit(df_sequencer *sequencer, uint64_t checkpoint) {
    pthread_mutex_lock(&sequencer->lock);
    if (checkpoint == DF_LAST_CHECKPOINT || !sequencer->setup.acknowledges_at_end)
        df_marks_acknowledge(&sequencer->marks, &sequencer->splits, checkpoint);
    if (sequencer->awaits_checkpoint) df_waiters_wake(&sequencer->waiters);
    sequencer->awaits_checkpoint = false;
    pthread_mutex_unlock(&sequencer->lock);
}

bool df_sequencer_restore(df_sequencer *sequencer, df_cursor state, df_log *log, df_status *status) {
    return df_positions_restore(&sequencer->splits, sequencer->times, state, log, status);
}

uint64_t df_sequencer_cut_number(df_sequencer *sequencer) {
    pthread_mutex_lock(&sequencer->lock);
    uint64_t number = sequencer->barrier_before;
    pthread_mutex_unlock(&sequencer->lock);
    return number;
}

void df_sequencer_number_from(df_sequencer *sequencer, uint64_t number) {
    sequencer->claimed_count = sequencer->confirmed_count = number;
}

void df_sequencer_inspect(df_sequencer *sequencer, void (*inspect)(void *context, df_reading reading), void *context) {
    if (!df_lock_within(&sequencer->lock, INSPECTORS_PATIENCE_MICROS)) return;
    inspect(context, (df_reading){&sequencer->splits, sequencer->times, sequencer->row_count, sequencer->rejected_count,
                                  has_ended(sequencer)});
    pthread_mutex_unlock(&sequencer->lock);
}
