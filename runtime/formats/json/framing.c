#include "runtime/formats/json/framing.h"

#include <string.h>

#include "runtime/formats/line_ends.h"

static bool wait_for_more(df_progress *progress) {
    progress->stopped = true;
    return false;
}

/* Ends the record with the line that ends at `line_end`. */
static bool end_at(df_progress *progress, const char *line_end, df_json_frame *frame) {
    frame->raw = df_str_between(progress->next, line_end);
    if (!df_progress_allows(progress, frame->raw.size)) return false;
    frame->next = df_after_line_end(line_end, progress->end, progress->chunk->last);
    if (!frame->next) return wait_for_more(progress);

    df_json_cursor cursor = df_json_cursor_over(frame->raw);
    bool is_valid = df_json_skip_whole(&cursor, &frame->value);
    frame->problem = is_valid ? NULL : df_json_syntax_reason(&cursor, &progress->chunk->arena);
    frame->line_ends = (is_valid ? cursor.line_ends : df_count_line_ends(frame->raw)) + (frame->next != line_end);
    return true;
}

/* Whether more text could mend the failure at the cursor, or change its message. */
static bool is_near_end(const df_progress *progress, const df_json_cursor *cursor) {
    return cursor->end - cursor->next < DF_JSON_LOOKAHEAD && !(progress->chunk->last && cursor->end == progress->end);
}

/* A broken record reaches to the next line that opens an object. */
static bool frame_indented(df_progress *progress, df_json_frame *frame) {
    const char *horizon = df_progress_horizon(progress);
    df_json_cursor cursor = df_json_cursor_over(df_str_between(progress->next, horizon));
    if (df_json_skip_value(&cursor, &frame->value))
        return end_at(progress, df_find_line_end(cursor.next, horizon), frame);
    if (is_near_end(progress, &cursor)) return end_at(progress, horizon, frame);

    const char *end = memmem(progress->next, (size_t)(horizon - progress->next), "\n{", 2);
    if (!end && (horizon != progress->end || !progress->chunk->last)) return end_at(progress, horizon, frame);
    if (!end) end = horizon - df_is_line_end(horizon[-1]);
    return end_at(progress, end - (end < horizon && *end == '\n' && end[-1] == '\r'), frame);
}

static bool skip_item_end(df_json_cursor *cursor) {
    if (df_json_accept(cursor, ',')) return true;
    if (!df_json_accept(cursor, ']')) return df_json_expect(cursor, "`,` or `]`");
    df_json_skip_space(cursor);
    return cursor->next == cursor->end || df_json_expect(cursor, "nothing after the array");
}

static bool frame_item(df_progress *progress, df_json_frame *frame) {
    df_json_cursor cursor = df_json_cursor_over(df_str_between(progress->next, df_progress_horizon(progress)));
    bool has_value = df_json_skip_value(&cursor, &frame->value);
    if (!df_progress_allows(progress, frame->value.size)) return false;
    cursor.end = progress->end;
    bool is_valid = has_value && skip_item_end(&cursor), is_last = progress->chunk->last;
    if (is_valid && (is_last || cursor.next[-1] == ',')) {
        *frame = (df_json_frame){frame->value, frame->value, NULL, cursor.next, cursor.line_ends};
        return true;
    }
    if (is_valid || is_near_end(progress, &cursor))
        return df_progress_allows(progress, (size_t)(cursor.next - progress->next)) && wait_for_more(progress);
    df_arena *arena = &progress->chunk->arena;
    df_progress_abandon(progress, df_arena_printf(arena, "%s; the rest of the array cannot be read",
                                                  df_json_syntax_reason(&cursor, arena)));
    return false;
}

df_json_frame df_json_frame_message(df_arena *arena, df_str message) {
    df_json_frame frame = {message, .next = message.data + message.size + 1, .line_ends = 1};
    df_json_cursor cursor = df_json_cursor_over(message);
    if (!df_json_skip_whole(&cursor, &frame.value)) frame.problem = df_json_syntax_reason(&cursor, arena);
    return frame;
}

bool df_json_frame_record(df_progress *progress, df_json_arrangement arrangement, df_json_frame *frame) {
    if (arrangement == DF_JSON_MESSAGES) {
        *frame = df_json_frame_message(&progress->chunk->arena, progress->chunk->messages[progress->line]);
        return true;
    }
    if (arrangement == DF_JSON_ARRAY) return frame_item(progress, frame);
    if (arrangement == DF_JSON_INDENTED) return frame_indented(progress, frame);
    return end_at(progress, df_find_line_end(progress->next, df_progress_horizon(progress)), frame);
}

/* A line keeps its indentation, which belongs to its raw text. A final CR waits for what follows it. */
void df_json_skip_blanks(df_progress *progress, df_json_arrangement arrangement) {
    if (arrangement == DF_JSON_MESSAGES) return;
    df_json_cursor cursor = df_json_cursor_over(df_str_between(progress->next, progress->end));
    df_json_skip_space(&cursor);
    if (cursor.next == cursor.end && !progress->chunk->last && cursor.next != progress->next) {
        progress->stopped = true;
        cursor.line_ends -= cursor.next[-1] == '\r';
        cursor.next -= cursor.next[-1] == '\r';
    }
    if (arrangement != DF_JSON_ARRAY && (cursor.next != cursor.end || progress->stopped))
        while (cursor.next != progress->next && !df_is_line_end(cursor.next[-1])) cursor.next--;
    progress->next = cursor.next;
    progress->line += cursor.line_ends;
    if (progress->stopped) df_progress_allows(progress, (size_t)(progress->end - progress->next));
}
