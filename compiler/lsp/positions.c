#include "compiler/lsp/positions.h"

/* The UTF-16 units of the character that starts with this byte; none if it starts none. */
static uint32_t units_of(char byte) { return (byte & 0xC0) == 0x80 ? 0 : (byte & 0xF8) == 0xF0 ? 2 : 1; }

/* A byte order mark has a position if the editor sent it. One on disk, the editor takes off when it loads the file. */
static uint32_t units_before_line(const SourceFile *file, size_t line) {
    return line == 0 && file->has_byte_order_mark && file->is_in_editor;
}

bool position_offset(const SourceFile *file, Json position, uint32_t *offset) {
    int64_t line, character;
    if (!json_integer(json_at(position, "line"), &line) || !json_integer(json_at(position, "character"), &character) ||
        line < 0 || character < 0)
        return false;
    *offset = (uint32_t)file->size;
    if ((size_t)line >= file->line_starts.count) return true;
    Span whole = span_whole_line((Span){file, file->line_starts.items[line], file->line_starts.items[line]});
    int64_t units = units_before_line(file, (size_t)line);
    for (*offset = whole.start; *offset < whole.end; ++*offset) {
        uint32_t more = units_of(file->text[*offset]);
        if (more && units + more > character) break;
        units += more;
    }
    return true;
}

static const char *position_json(df_arena *arena, Span place) {
    const SourceFile *file = place.file;
    uint32_t line = span_line(place) - 1, units = units_before_line(file, line);
    for (uint32_t at = file->line_starts.items[line]; at < place.start; at++) units += units_of(file->text[at]);
    return df_arena_printf(arena, "{\"line\":%u,\"character\":%u}", line, units);
}

const char *range_json(df_arena *arena, Span span) {
    return df_arena_printf(arena, "{\"start\":%s,\"end\":%s}", position_json(arena, span),
                           position_json(arena, span_after(span)));
}

const char *edit_json(df_arena *arena, Span span, const char *text) {
    return df_arena_printf(arena, "{\"range\":%s,\"newText\":%s}", range_json(arena, span), json_quote(arena, text));
}

void write_edit(df_arena *arena, Span span, const char *text, df_buffer *out) {
    json_separate(out);
    df_buffer_append_text(out, edit_json(arena, span, text));
}
