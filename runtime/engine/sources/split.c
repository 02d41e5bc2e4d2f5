#include "runtime/engine/sources/split.h"

#include <stdlib.h>
#include <string.h>

static uint32_t branch_count_of(const df_split *split) { return split->name->source->source.branch_count; }

df_split *df_split_new(df_arena *arena, const df_split_name *name) {
    df_split *split = DF_NEW(arena, df_split);
    *split = (df_split){.name = name, .wait = DF_UNTIL_WOKEN, .quiet_since = DF_END_OF_TIME};
    split->clocks = DF_NEW_ARRAY(arena, df_split_clock, branch_count_of(split));
    for (uint32_t i = 0; i < branch_count_of(split); i++)
        split->clocks[i] = (df_split_clock){DF_START_OF_TIME, df_place_in(name->id, 0)};
    for (size_t i = 0; i < DF_MILESTONES; i++) split->milestones[i] = DF_START_OF_TIME;
    return split;
}

void df_split_add_milestone(df_split *split, int64_t watermark) {
    memmove(split->milestones, split->milestones + 1, (DF_MILESTONES - 1) * sizeof watermark);
    split->milestones[DF_MILESTONES - 1] = watermark;
    split->bytes_since_milestone = 0;
}

void df_split_advance(df_split *split, df_piece *piece) {
    df_split_position *position = &split->position;
    const df_chunk *chunk = &piece->chunk;
    if (position->lines < piece->extent.preamble_lines) position->lines = piece->extent.preamble_lines;
    piece->first_position = df_place_in(split->name->id, position->rows + 1);
    piece->first_line = df_place_in(split->name->id, position->lines + 1);

    for (uint32_t i = 0; i < branch_count_of(split); i++) {
        df_split_clock reached = piece->clocks[i].reached;
        piece->clocks[i].start = split->clocks[i];
        if (reached.watermark > split->clocks[i].watermark)
            split->clocks[i] = (df_split_clock){reached.watermark, piece->first_line + reached.raised_by};
    }

    split->rest.size = 0;
    df_buffer_append(&split->rest, chunk->text.data + chunk->consumed_bytes, chunk->text.size - chunk->consumed_bytes);
    position->offset = piece->extent.end - split->rest.size;
    position->rows += chunk->row_count;
    position->lines += chunk->consumed_lines;
    position->ended = piece->extent.last;
    split->bytes_since_milestone += chunk->text.size ? chunk->text.size : chunk->rows.size;
    split->unconfirmed_count--;
}

static void put_number(df_buffer *buffer, uint64_t number) { df_buffer_append(buffer, &number, sizeof number); }

static uint64_t get_number(df_cursor *cursor) {
    uint64_t number;
    df_cursor_read(cursor, &number, sizeof number);
    return number;
}

/* Splits are known by name, and lines without the split's number, since another run may number them otherwise. */
void df_split_save(const df_split *split, df_buffer *positions) {
    df_buffer_append(positions, split->name->name, strlen(split->name->name) + 1);
    put_number(positions, split->position.offset);
    put_number(positions, split->position.rows);
    put_number(positions, split->position.lines);
    put_number(positions, split->position.ended);
    for (uint32_t i = 0; i < branch_count_of(split); i++) {
        put_number(positions, (uint64_t)split->clocks[i].watermark);
        put_number(positions, split->clocks[i].raised_by - df_place_in(split->name->id, 0));
    }
}

static int has_name(const void *name, const void *split) {
    return strcmp(name, (*(df_split *const *)split)->name->name);
}

void df_split_restore(df_split *const *splits, size_t count, uint32_t branch_count, df_cursor *positions) {
    df_split *const *found = count ? bsearch(positions->next, splits, count, sizeof *splits, has_name) : NULL;
    df_split *split = found ? *found : NULL;
    positions->next += strlen(positions->next) + 1;
    df_split_position position;
    position.offset = get_number(positions);
    position.rows = get_number(positions);
    position.lines = get_number(positions);
    position.ended = get_number(positions);
    for (uint32_t i = 0; i < branch_count; i++) {
        int64_t watermark = (int64_t)get_number(positions);
        uint64_t line = get_number(positions);
        if (split) split->clocks[i] = (df_split_clock){watermark, df_place_in(split->name->id, line)};
    }
    if (!split) return;
    split->position = position;
    split->fully_claimed = position.ended;
}
