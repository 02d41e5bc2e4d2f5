#include "runtime/engine/sources/split.h"

#include <string.h>

#include "runtime/base/checksum.h"

static uint32_t branch_count_of(const df_split *split) { return split->name->source->source.branch_count; }

df_split *df_split_new(df_arena *arena, const df_split_name *name) {
    df_split *split = DF_NEW(arena, df_split);
    *split = (df_split){.name = name, .wait = DF_UNTIL_WOKEN, .quiet_since = DF_END_OF_TIME};
    split->clocks = DF_NEW_ARRAY(arena, df_split_clock, branch_count_of(split));
    split->is_ranked = DF_NEW_ARRAY(arena, bool, branch_count_of(split));
    for (uint32_t i = 0; i < branch_count_of(split); i++)
        split->clocks[i] = (df_split_clock){DF_START_OF_TIME, df_place_in(name->id, 0)};
    for (size_t i = 0; i < DF_MILESTONES; i++) split->milestones[i] = DF_START_OF_TIME;
    return split;
}

void df_split_set_bookmark(df_split *split, df_str bookmark) {
    split->bookmark.size = 0;
    df_buffer_append(&split->bookmark, bookmark.data, bookmark.size);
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
    if (split->name->source->source.connector->has_partitions) position->lines = piece->extent.start;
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
    if (!position->offset) position->checksum = piece->extent.preamble_checksum;
    if (piece->has_checksum)
        position->checksum = df_checksum_join((uint32_t)position->checksum, piece->checksum, chunk->consumed_bytes);
    position->version = piece->extent.version;
    df_split_set_bookmark(split, piece->extent.bookmark);
    position->rejected_count += chunk->unreadable.size / sizeof(df_unreadable);
    position->offset = piece->extent.end - split->rest.size;
    position->rows += chunk->row_count;
    position->lines += chunk->consumed_lines;
    split->share_read = piece->extent.share_read;
    split->bytes_since_milestone += chunk->text.size ? chunk->consumed_bytes : chunk->rows.size;
}
