#include "compiler/format/format.h"

#include <string.h>

#include "compiler/base/limits.h"
#include "compiler/format/layout.h"
#include "compiler/syntax/parse.h"

static bool read_pieces(df_arena *arena, const SourceFile *source, Diags *diags, Pieces *pieces) {
    size_t error_count = diags->error_count;
    const AstFile *file = parse_file(arena, source, diags);
    if (diags->error_count > error_count) return false;
    *pieces = pieces_of(arena, file);
    return true;
}

static bool same_text(Span a, Span b) {
    return a.end - a.start == b.end - b.start && memcmp(span_text(a), span_text(b), a.end - a.start) == 0;
}

static bool same_lexemes(const Pieces *a, const Pieces *b) {
    if (a->lexemes.count != b->lexemes.count) return false;
    for (size_t i = 0; i < a->lexemes.count; i++)
        if (!same_text(a->lexemes.items[i], b->lexemes.items[i])) return false;
    return true;
}

static bool same_nodes(const Pieces *a, const Pieces *b) {
    size_t count = a->nodes.count;
    return count == b->nodes.count && (!count || memcmp(a->nodes.items, b->nodes.items, count * sizeof(TreeNode)) == 0);
}

static bool reads_as(df_arena *arena, const SourceFile *source, const Pieces *wanted) {
    Pieces found;
    return read_pieces(arena, source, &(Diags){.arena = arena}, &found) && same_lexemes(wanted, &found) &&
           same_nodes(wanted, &found);
}

bool format_is_faithful(const SourceFile *before, const SourceFile *after) {
    df_arena arena = {0};
    Pieces pieces;
    bool is_faithful =
        read_pieces(&arena, before, &(Diags){.arena = &arena}, &pieces) && reads_as(&arena, after, &pieces);
    df_arena_free(&arena);
    return is_faithful;
}

static FormatOutcome judge(df_arena *arena, const Pieces *pieces, const df_buffer *text) {
    if (text->size > LIMIT_SOURCE_BYTES) return FORMAT_TOO_LARGE;
    const SourceFile *result = source_from_text(arena, pieces->source->path, text->size ? text->data : "", text->size);
    return reads_as(arena, result, pieces) ? FORMAT_DONE : FORMAT_UNFAITHFUL;
}

FormatOutcome format_source(df_arena *arena, const SourceFile *source, Diags *diags, df_buffer *out) {
    Pieces pieces;
    if (!read_pieces(arena, source, diags, &pieces)) return FORMAT_BAD_SYNTAX;
    df_buffer text = {0};
    if (source->has_byte_order_mark) df_buffer_append_text(&text, SOURCE_BYTE_ORDER_MARK);
    lay_out(&pieces, &text);
    FormatOutcome outcome = judge(arena, &pieces, &text);
    if (outcome == FORMAT_DONE) df_buffer_append(out, text.data, text.size);
    df_buffer_free(&text);
    return outcome;
}
