#include "runtime/stages/decoding.h"

#include "runtime/base/checksum.h"

void df_decoded_piece_init(df_decoded_piece *decoded, df_stage *stage) {
    const df_source_plan *plan = &stage->plan->source;
    decoded->piece.owner = stage->host;
    decoded->piece.chunk.keeps_unreadable = plan->keeps_unreadable;
    decoded->piece.clocks = df_allocate(plan->branch_count * sizeof(df_piece_clock));
    decoded->timed = df_allocate(plan->branch_count * sizeof(df_timed_rows));
}

static void give_back_loan(df_chunk *chunk) {
    if (chunk->loan.memory) chunk->loan.give_back(chunk->loan.memory);
    chunk->loan.memory = NULL;
}

void df_decoded_piece_free(df_decoded_piece *decoded, const df_stage *stage) {
    df_chunk *chunk = &decoded->piece.chunk;
    for (uint32_t i = 0; decoded->timed && i < stage->plan->source.branch_count; i++) {
        df_buffer_free(&decoded->timed[i].times);
        df_buffer_free(&decoded->timed[i].rows);
    }
    df_buffer_free(&chunk->rows);
    df_buffer_free(&chunk->lines);
    df_buffer_free(&chunk->deletes);
    df_buffer_free(&chunk->unreadable);
    df_arena_free(&chunk->arena);
    give_back_loan(chunk);
    df_buffer_free(&decoded->piece.extent.storage);
    df_buffer_free(&decoded->joined);
    df_status_clear(&decoded->failure);
    df_free(decoded->piece.clocks);
    df_free(decoded->timed);
}

void df_fault_time_limit(df_context *context, const char *place) {
    df_fault(context, "an event time must be within 36,000 years of 1970");
    df_fault_at(context, place);
}

const df_unreadable *df_fatal_record(const df_chunk *chunk) {
    const df_unreadable *records = (const df_unreadable *)chunk->unreadable.data;
    for (size_t i = 0; i < chunk->unreadable.size / sizeof *records; i++)
        if (records[i].fatal || !chunk->keeps_unreadable) return &records[i];
    return NULL;
}

static void forget_findings(df_decoded_piece *decoded) {
    df_chunk *chunk = &decoded->piece.chunk;
    chunk->is_guess = chunk->is_full = false;
    chunk->room = chunk->consumed_bytes = chunk->consumed_lines = chunk->row_count = 0;
    chunk->rows.size = chunk->lines.size = chunk->deletes.size = chunk->unreadable.size = 0;
    df_arena_reset(&chunk->arena);
    give_back_loan(chunk);
    df_status_clear(&decoded->failure);
}

static void decode_text(df_stage *stage, void *decoder, df_decoded_piece *decoded) {
    df_piece *piece = &decoded->piece;
    df_chunk *chunk = &piece->chunk;
    decoded->joined.size = 0;
    df_sequencer_take_rest(stage->host->sequencer, piece, &decoded->joined);
    if (decoded->joined.size) {
        df_buffer_append(&decoded->joined, chunk->text.data, chunk->text.size);
        chunk->text = (df_str){decoded->joined.data, decoded->joined.size};
    }
    chunk->last = piece->extent.last;
    stage->plan->source.decode(decoder, piece->extent.layout, chunk);
    if (stage->plan->source.messages.has_fields) df_blank_message_fields(&stage->plan->source, chunk);
}

static df_split_clock clock_reached(const df_timed_rows *timed, const df_chunk *chunk, const df_branch *branch) {
    const df_timed_row *rows = (const df_timed_row *)timed->times.data;
    int64_t time = DF_START_OF_TIME, horizon = df_branch_horizon(branch, timed->read_at);
    for (size_t i = 0; i < timed->times.size / sizeof *rows; i++)
        time = df_greatest(time, rows[i].time > horizon ? DF_START_OF_TIME : rows[i].time);
    if (time == DF_START_OF_TIME) return (df_split_clock){DF_START_OF_TIME, 0};
    while (rows->time != time) rows++;
    return (df_split_clock){time - branch->lag, ((const uint32_t *)chunk->lines.data)[rows->record]};
}

static void swap_arenas(df_arena *one, df_arena *other) {
    df_arena held = *one;
    *one = *other;
    *other = held;
}

static void find_times(df_stage *stage, df_decoded_piece *decoded) {
    const df_source_plan *plan = &stage->plan->source;
    df_chunk *chunk = &decoded->piece.chunk;
    /* What the operators before `eventTime` make must last as long as the chunk. */
    swap_arenas(&stage->context.arena, &chunk->arena);
    for (uint32_t i = 0; i < plan->branch_count; i++) {
        const df_branch *branch = &plan->branches[i];
        df_timed_rows *timed = &decoded->timed[i];
        timed->times.size = timed->rows.size = 0;
        timed->read_at = decoded->piece.extent.now;
        if (branch->kind == DF_BRANCH_TIMED && !decoded->failure.code && !branch->find_times(stage, chunk, timed)) {
            decoded->failure = stage->status;
            stage->status = (df_status){0};
        }
        decoded->piece.clocks[i].reached = clock_reached(timed, chunk, branch);
    }
    swap_arenas(&stage->context.arena, &chunk->arena);
}

static void post(df_stage *stage, df_decoded_piece *decoded) {
    df_piece *piece = &decoded->piece;
    if (piece->has_checksum) piece->checksum = df_checksum(0, piece->chunk.text.data, piece->chunk.consumed_bytes);
    find_times(stage, decoded);
    piece->stops_job = decoded->failure.code || df_fatal_record(&piece->chunk);
    piece->chunk.is_full &= !piece->stops_job;
    df_sequencer_post(stage->host->sequencer, piece);
}

void df_read_and_decode(df_stage *stage, void *decoder, df_decoded_piece *decoded) {
    const df_source_plan *plan = &stage->plan->source;
    df_piece *piece = &decoded->piece;
    forget_findings(decoded);
    piece->chunk.text = DF_STR("");
    bool is_read = plan->connector->read(piece->connection, &piece->extent, &piece->chunk, &decoded->failure);
    if (is_read && piece->extent.layout)
        decode_text(stage, decoder, decoded);
    else if (is_read && piece->extent.delivery.count)
        df_decode_messages(plan, decoder, &piece->extent.delivery, &piece->chunk, &decoded->failure);
    post(stage, decoded);
}

void df_decode_again(df_stage *stage, void *decoder, df_decoded_piece *decoded) {
    forget_findings(decoded);
    decode_text(stage, decoder, decoded);
    post(stage, decoded);
}

void df_decode_more(df_stage *stage, void *decoder, df_decoded_piece *decoded) {
    decoded->piece.chunk.text = DF_STR(""); /* What is left of it is now the split's rest. */
    df_decode_again(stage, decoder, decoded);
}
