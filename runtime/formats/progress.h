/* How far the decoding of a chunk has come, and what it has found. */
#pragma once

#include <dflow/codec.h>

#define DF_RECORD_TOO_LONG "the record is longer than the limit of 16 MiB; its end, or a closing quote, may be missing"

typedef struct df_progress {
    df_chunk *chunk;
    size_t row_size;
    const char *next, *end; /* `next` starts a record. */
    uint32_t line;          /* Of `next`. */
    bool stopped;           /* By an unreadable record, one that the chunk holds only a part of, or want of room. */
    size_t effort;          /* Work that takes no memory counts against the room too, so that a chunk soon ends. */
} df_progress;

df_progress df_progress_start(df_chunk *chunk, size_t row_size);
void df_progress_finish(const df_progress *progress);

/* For adding the rows of one message. It is not finished. */
DF_INLINE df_progress df_progress_for_message(df_chunk *chunk, size_t row_size, uint32_t line) {
    return (df_progress){.chunk = chunk, .row_size = row_size, .line = line};
}

/* Whether to decode the record at `next`. */
DF_INLINE bool df_progress_more(df_progress *progress) {
    if (progress->stopped || progress->next >= progress->end) return false;
    df_chunk *chunk = progress->chunk;
    size_t used = chunk->rows.size + chunk->unreadable.size + df_arena_used_bytes(&chunk->arena);
    if (DF_LIKELY(used <= chunk->room && progress->effort <= chunk->room) || !chunk->room) return true;
    progress->stopped = chunk->is_full = true;
    return false;
}

/* Room for rows, which are not the chunk's until they are added. */
DF_INLINE void *df_progress_reserve(df_progress *progress, size_t count) {
    return df_buffer_reserve(&progress->chunk->rows, count * progress->row_size);
}

/* Returns their lines, for the caller to fill in. */
DF_INLINE uint32_t *df_progress_add_rows(df_progress *progress, size_t count) {
    df_chunk *chunk = progress->chunk;
    chunk->row_count += count;
    chunk->rows.size += count * progress->row_size;
    return df_buffer_extend(&chunk->lines, count * sizeof(uint32_t));
}

/* These three concern the record at `next`. `reason` lasts as long as the chunk's arena. */
void df_progress_reject(df_progress *progress, df_str raw, const char *reason);
void df_progress_abandon(df_progress *progress, const char *reason);
/* Abandons the chunk unless the record, of which this much is known, is within the limit. */
bool df_progress_allows(df_progress *progress, size_t record_bytes);

/* Where to give up looking for the end of the record at `next`: at the end of the chunk, or just past the limit. */
const char *df_progress_horizon(const df_progress *progress);
