#include "runtime/formats/progress.h"

df_progress df_progress_start(df_chunk *chunk, size_t row_size) {
    const char *text = chunk->text.data;
    return (df_progress){.chunk = chunk, .row_size = row_size, .next = text, .end = text + chunk->text.size};
}

void df_progress_finish(const df_progress *progress) {
    df_chunk *chunk = progress->chunk;
    chunk->consumed_bytes = (size_t)(progress->next - chunk->text.data);
    chunk->consumed_lines = progress->line;
}

static void add_unreadable(df_progress *progress, df_str raw, const char *reason, bool fatal) {
    df_chunk *chunk = progress->chunk;
    df_unreadable unreadable = {raw, df_str_from_text(&chunk->arena, reason), progress->line, fatal};
    df_buffer_append(&chunk->unreadable, &unreadable, sizeof unreadable);
    progress->stopped = fatal || !chunk->keeps_unreadable;
}

void df_progress_reject(df_progress *progress, df_str raw, const char *reason) {
    add_unreadable(progress, raw, reason, false);
}

void df_progress_abandon(df_progress *progress, const char *reason) {
    add_unreadable(progress, DF_STR(""), reason, true);
}

bool df_progress_allows(df_progress *progress, size_t record_bytes) {
    if (record_bytes <= DF_MAX_RECORD_BYTES) return true;
    df_progress_abandon(progress, DF_RECORD_TOO_LONG);
    return false;
}

const char *df_progress_horizon(const df_progress *progress) {
    size_t most = DF_MAX_RECORD_BYTES + DF_PADDING;
    return (size_t)(progress->end - progress->next) > most ? progress->next + most : progress->end;
}
