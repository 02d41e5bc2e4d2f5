/* Changes to the editor's text, and formatting. */
#include <string.h>

#include "compiler/format/format.h"
#include "compiler/lsp/requests.h"
#include "compiler/syntax/parse.h"

const char *refuse_stale(const Request *request, const SourceFile *file) {
    const Document *document = workspace_document_of(request->arena, request->workspace, file);
    if (!document || !document->may_be_stale) return NULL;
    return df_arena_printf(request->arena, "a message from the editor was lost; edit or reopen %s, and try again",
                           file->path);
}

void write_edit(df_arena *arena, Span span, const char *text, df_buffer *out) {
    json_separate(out);
    df_buffer_printf(out, "{\"range\":%s,\"newText\":%s}", range_json(arena, span), json_quote(arena, text));
}

/* `before` is the text of `part`, and `after` differs from it only in white space. An edit for each such gap leaves the
 * editor's cursor and marks where they were. */
static void write_gaps(df_arena *arena, Span part, const char *before, const char *after, df_buffer *out) {
    static const char SPACE[] = " \t\r\n";
    for (const char *old = before, *new = after;; old++, new ++) {
        uint32_t start = part.start + (uint32_t)(old - before), old_size = strspn(old, SPACE),
                 new_size = strspn(new, SPACE);
        if (old_size != new_size || memcmp(old, new, old_size) != 0)
            write_edit(arena, (Span){part.file, start, start + old_size}, df_arena_text(arena, new, new_size), out);
        old += old_size;
        new += new_size;
        if (start + old_size == part.end) return;
    }
}

static const char *format_part(df_arena *arena, Span part, df_buffer *out) {
    const SourceFile *source = source_from_text(arena, "", span_text(part), part.end - part.start);
    df_buffer text = {0};
    switch (format_source(arena, source, &(Diags){.arena = arena}, &text)) {
    case FORMAT_BAD_SYNTAX: return NULL;
    case FORMAT_TOO_LARGE: return "the formatted file would be larger than a source file may be";
    case FORMAT_UNFAITHFUL: return "formatting would change the program, which is a bug in dflow";
    case FORMAT_DONE: break;
    }
    if (!source->has_byte_order_mark)
        write_gaps(arena, part, source->text, df_arena_text(arena, text.data, text.size), out);
    return NULL;
}

static uint32_t next_line(Span span) {
    uint32_t line = span_line(span_after(span));
    return line < span.file->line_starts.count ? span.file->line_starts.items[line] : (uint32_t)span.file->size;
}

/* The lines of each run of declarations that parse are formatted as if they were a file. */
static const char *format_sound_parts(df_arena *arena, const AstFile *file, df_buffer *out) {
    Span part = {file->source, 0, 0};
    bool is_started = true;
    vec_each (each, file->declarations) {
        const AstDeclaration *declaration = *each;
        if (declaration->is_broken) {
            const char *refusal = is_started && part.end ? format_part(arena, part, out) : NULL;
            if (refusal) return refusal;
            is_started = false;
            continue;
        }
        Span start = {file->source, ast_first_byte(declaration), ast_first_byte(declaration)};
        if (!is_started) part.start = start.start;
        is_started |= span_column(start) == 1;
        part.end = next_line(declaration->span);
    }
    part.end = (uint32_t)file->source->size;
    return is_started && !file->is_abandoned ? format_part(arena, part, out) : NULL;
}

const char *answer_formatting(const Request *request, df_buffer *out) {
    df_arena *arena = request->arena;
    const char *refusal = refuse_stale(request, request->source);
    df_buffer_append_text(out, "[");
    if (!refusal)
        refusal = format_sound_parts(arena, parse_file(arena, request->source, &(Diags){.arena = arena}), out);
    df_buffer_append_text(out, "]");
    return refusal;
}
