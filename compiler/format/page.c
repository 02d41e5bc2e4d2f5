#include "compiler/format/page.h"

#include <string.h>

#include "compiler/base/limits.h"

Page page_open(const Pieces *pieces, df_buffer *out) {
    const char *text = pieces->source->text, *newline = memchr(text, '\n', pieces->source->size);
    bool has_return = newline && newline > text && newline[-1] == '\r';
    return (Page){.pieces = pieces, .out = out, .line_end = has_return ? "\r\n" : "\n"};
}

static bool is_full(const Page *page) { return page->out->size > LIMIT_SOURCE_BYTES; }

static void put_spaces(Page *page, size_t count) {
    if (count) memset(df_buffer_extend(page->out, count), ' ', count);
    page->column += count;
}

static void start_line(Page *page, bool after_blank_line, size_t indent) {
    if (after_blank_line) df_buffer_append_text(page->out, page->line_end);
    df_buffer_append_text(page->out, page->line_end);
    page->column = 0;
    page->indent = indent;
    put_spaces(page, indent);
}

static size_t count_newlines(const Page *page, uint32_t start, uint32_t end) {
    size_t count = 0;
    for (uint32_t at = start; at < end; at++) count += page->pieces->source->text[at] == '\n';
    return count;
}

/* A blank line is kept, but not at either end of the file or of what brackets hold. */
void page_gap(Page *page, size_t at, size_t indent) {
    const Piece *piece = &page->pieces->items[at];
    if (is_full(page)) return;
    if (!piece->breaks) return put_spaces(page, piece->spaces);

    uint32_t written = at ? piece[-1].end : 0;
    bool is_at_top = at == 0, is_first = is_at_top || piece_opens(piece - 1), closes = piece_closes(piece);
    for (uint32_t i = 0; i < piece->comment_count && !is_full(page); i++) {
        Span comment = page->pieces->comments.items[piece->first_comment + i];
        size_t newlines = count_newlines(page, written, comment.start);
        if (!is_at_top && newlines)
            start_line(page, newlines > 1 && !is_first, closes ? indent + PAGE_INDENT : indent);
        else if (!is_at_top)
            put_spaces(page, 1);
        df_buffer_append(page->out, span_text(comment), comment.end - comment.start);
        is_first = is_first && !is_at_top && !newlines;
        is_at_top = false;
        written = comment.end;
    }
    bool is_between = !is_first && !closes && piece->kind != TOKEN_END;
    if (!is_at_top) start_line(page, is_between && count_newlines(page, written, piece->start) > 1, indent);
}

/* A piece has several lines only if it is a string with a break inside `${}`. */
void page_piece(Page *page, size_t at) {
    const Piece *piece = &page->pieces->items[at];
    const char *text = page->pieces->source->text + piece->start, *end = page->pieces->source->text + piece->end;
    page->column += piece->width;
    for (const char *newline; (newline = memchr(text, '\n', (size_t)(end - text))); text = newline + 1) {
        size_t size = (size_t)(newline - text);
        while (size && text[size - 1] == '\r') size--;
        df_buffer_append(page->out, text, size);
        df_buffer_append_text(page->out, page->line_end);
    }
    df_buffer_append(page->out, text, (size_t)(end - text));
}
