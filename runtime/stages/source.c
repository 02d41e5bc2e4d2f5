/* A source stage. Each instance decodes pieces of the input and, once the sequencer confirms them, runs their rows
 * through each branch: see dflow/source.h. */
#include <string.h>

#include "runtime/engine/sources/positions.h"
#include "runtime/stages/chain.h"
#include "runtime/stages/decoding.h"

/* An instance decodes another piece rather than wait for the one before its own. */
enum { MOST_PIECES = 2 };

/* The rows of `rejected`. */
typedef struct rejected_row {
    df_str raw, reason, position;
} rejected_row;

typedef struct source_stage {
    df_stage stage;
    void *decoder;
    df_decoded_piece pieces[MOST_PIECES];
    size_t oldest, piece_count;
    uint64_t barriers_passed;
    const df_edge_plan **edges; /* Of each output. */

    /* While the oldest piece is being run. */
    uint32_t branch;
    df_slice slice;
    size_t row_count;
} source_stage;

static df_decoded_piece *piece_at(source_stage *self, size_t age) {
    return &self->pieces[(self->oldest + age) % MOST_PIECES];
}

static void note_edge(df_stage *stage, const df_edge_plan *edge, df_output *output) {
    ((source_stage *)stage)->edges[output - stage->outputs] = edge;
}

static bool open_source(df_stage *stage) {
    source_stage *self = (source_stage *)stage;
    const df_format_plan *format = &stage->plan->source.format;
    if (format->format && format->format->new_decoder) self->decoder = format->format->new_decoder(format->codec);
    for (size_t i = 0; i < MOST_PIECES; i++) df_decoded_piece_init(&self->pieces[i], stage);
    self->edges = df_allocate(stage->output_count * sizeof(const df_edge_plan *));
    df_chain_each_output(stage, note_edge);
    return df_chain_open(stage);
}

static df_str as_str(const char *text) { return (df_str){text, strlen(text)}; }

static rejected_row describe(df_stage *stage, df_piece *piece, const df_unreadable *record) {
    df_arena *arena = &piece->chunk.arena;
    df_str position = as_str(df_splits_describe(stage->host->splits, arena, piece->first_line + record->line));
    char *reason = df_arena_printf(arena, "%s: %.*s", position.data, (int)record->reason.size, record->reason.data);
    return (rejected_row){record->raw, as_str(reason), position};
}

static void start_rejected(source_stage *self, df_piece *piece) {
    const df_unreadable *records = (const df_unreadable *)piece->chunk.unreadable.data;
    self->row_count = piece->chunk.unreadable.size / sizeof *records;
    rejected_row *rows = DF_NEW_ARRAY(&piece->chunk.arena, rejected_row, self->row_count);
    for (size_t i = 0; i < self->row_count; i++) rows[i] = describe(&self->stage, piece, &records[i]);
    self->slice.rows = rows;
    /* Lines order them as well as any count would, and no split has more rejected rows than lines. */
    self->slice.first_position = piece->first_line;
}

static void start_branch(source_stage *self) {
    df_decoded_piece *decoded = piece_at(self, 0);
    df_piece *piece = &decoded->piece;
    const df_branch *branch = &self->stage.plan->source.branches[self->branch];
    const df_timed_rows *timed = &decoded->timed[self->branch];
    self->slice = (df_slice){
        .rows = timed->rows.data ? timed->rows.data : piece->chunk.rows.data,
        .times = (const df_timed_row *)timed->times.data,
        .lines = (const uint32_t *)piece->chunk.lines.data,
        .first_position = piece->first_position,
        .first_line = piece->first_line,
        .deletes = df_deletes_of(&piece->chunk),
        .lag = branch->lag,
        .horizon = df_branch_horizon(branch, timed->read_at),
        .clock = piece->clocks[self->branch].start,
    };
    self->row_count =
        branch->kind == DF_BRANCH_TIMED ? timed->times.size / sizeof(df_timed_row) : piece->chunk.row_count;
    if (branch->kind == DF_BRANCH_REJECTED) start_rejected(self, piece);
}

/* False if the piece stops the job. */
static bool start_piece(source_stage *self) {
    df_stage *stage = &self->stage;
    df_decoded_piece *decoded = piece_at(self, 0);
    const df_unreadable *fatal = df_fatal_record(&decoded->piece.chunk);
    if (decoded->failure.code) df_fail_with(&stage->status, &decoded->failure);
    if (fatal)
        df_fail(&stage->status, DF_BAD_DATA, "%s%s", describe(stage, &decoded->piece, fatal).reason.data,
                fatal->fatal ? ""
                             : "\n  hint: to carry on past such records, send `rejected(...)` of the source to a sink");
    if (stage->status.code) return false;
    stage->chunk = decoded->piece.number;
    for (uint32_t i = 0; i < stage->output_count; i++) stage->outputs[i].is_idle = false;
    self->branch = 0;
    start_branch(self);
    return true;
}

static df_result finish_piece(source_stage *self) {
    df_decoded_piece *decoded = piece_at(self, 0);
    for (uint32_t i = 0; i < self->stage.output_count; i++)
        df_output_advance(&self->stage.outputs[i], decoded->piece.clocks[self->edges[i]->branch].watermark);
    if (decoded->piece.chunk.is_full) {
        /* It is still the sequencer's oldest, so its next part is confirmed at once. */
        df_decode_more(&self->stage, self->decoder, decoded);
        return start_piece(self) ? DF_MORE : DF_FAILED;
    }
    /* The same piece is used again if it can be, since its memory is in the cache. */
    if (--self->piece_count) self->oldest = (self->oldest + 1) % MOST_PIECES;
    return DF_DONE;
}

static df_result resume(df_stage *stage) {
    source_stage *self = (source_stage *)stage;
    const df_source_plan *plan = &stage->plan->source;
    df_slice *slice = &self->slice;
    for (;; start_branch(self)) {
        while (slice->to < self->row_count) {
            if (df_chain_is_full(stage)) return DF_MORE;
            slice->from = slice->to;
            slice->to += df_chain_slice(stage, self->row_count - slice->from);
            if (!plan->branches[self->branch].run(stage, slice) || !df_chain_end_slice(stage)) return DF_FAILED;
        }
        if (++self->branch == plan->branch_count) return finish_piece(self);
    }
}

/* An instance with nothing to read must not hold back the watermark that the others have raised. */
static df_result rest(source_stage *self, df_result result) {
    for (uint32_t i = 0; !self->piece_count && i < self->stage.output_count; i++) {
        df_branch_time time;
        if (!df_sequencer_time(self->stage.host->sequencer, self->barriers_passed, self->edges[i]->branch, &time))
            return DF_DONE; /* The next call comes to the barrier. */
        df_output_advance(&self->stage.outputs[i], time.watermark);
        self->stage.outputs[i].is_idle = time.is_idle;
    }
    return result;
}

static df_result poll_source(df_stage *stage) {
    source_stage *self = (source_stage *)stage;
    df_sequencer *sequencer = stage->host->sequencer;
    for (df_offer offer = DF_OFFER_PIECE;;) {
        df_piece *oldest = self->piece_count ? &piece_at(self, 0)->piece : NULL;
        df_piece_state state = oldest ? oldest->state : DF_PIECE_POSTED;
        df_barrier_news barrier = df_sequencer_barrier(sequencer, &self->barriers_passed, oldest, stage->host);
        if (barrier == DF_BARRIER_REACHED) return DF_AT_BARRIER;
        if (state == DF_PIECE_CONFIRMED) return start_piece(self) ? resume(stage) : DF_FAILED;
        if (state == DF_PIECE_MISGUESSED) {
            df_decode_again(stage, self->decoder, piece_at(self, 0));
            continue;
        }
        if (barrier == DF_BARRIER_AHEAD) return DF_EMPTY;
        if (offer == DF_OFFER_NO_MORE && !oldest) return rest(self, DF_ENDED);
        if (offer != DF_OFFER_PIECE || self->piece_count == MOST_PIECES) return rest(self, DF_EMPTY);

        df_decoded_piece *next = piece_at(self, self->piece_count);
        offer = df_sequencer_claim(sequencer, &next->piece, &stage->status);
        if (offer == DF_OFFER_FAILED) return DF_FAILED;
        if (offer != DF_OFFER_PIECE) continue;
        self->piece_count++;
        df_read_and_decode(stage, self->decoder, next);
    }
}

/* The first instance stands for all. */
static bool snapshot(df_stage *stage, df_snapshot *snapshot) {
    if (stage->instance == 0)
        df_sequencer_snapshot(stage->host->sequencer, snapshot->checkpoint, &snapshot->key_groups[0]);
    return true;
}

static bool commit(df_stage *stage, uint64_t checkpoint) {
    if (stage->instance == 0) df_sequencer_commit(stage->host->sequencer, checkpoint);
    return true;
}

static bool start(df_stage *stage) {
    return stage->instance > 0 ||
           df_sequencer_start(stage->host->sequencer, stage->host->now(stage->host), &stage->status);
}

static bool restore(df_stage *stage, df_cursor state) {
    return df_sequencer_restore(stage->host->sequencer, state, stage->host->log, &stage->status);
}

static void close_source(df_stage *stage) {
    source_stage *self = (source_stage *)stage;
    if (self->decoder) stage->plan->source.format.format->free_decoder(self->decoder);
    for (size_t i = 0; i < MOST_PIECES; i++) df_decoded_piece_free(&self->pieces[i], stage);
    df_free(self->edges);
    df_chain_close(stage);
}

const df_stage_calls df_source_stage = {
    .size = sizeof(source_stage),
    .describe = df_describe_source,
    .open = open_source,
    .restore = restore,
    .start = start,
    .snapshot = snapshot,
    .commit = commit,
    .poll = poll_source,
    .resume = resume,
    .flush = df_chain_flush,
    .close = close_source,
};
