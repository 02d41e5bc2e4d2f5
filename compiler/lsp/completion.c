/* Puts a name of its own in place of the word at the cursor, and offers what could stand where the checker met it. */
#include <ctype.h>
#include <string.h>

#include "compiler/lsp/candidates.h"
#include "compiler/lsp/describe.h"
#include "compiler/lsp/requests.h"
#include "compiler/syntax/mend.h"
#include "compiler/syntax/parse.h"

/* The word at the cursor. */

/* A letter outside ASCII may be the start of a name that needs backquotes. */
static bool is_word_byte(char byte) { return isalnum((unsigned char)byte) || byte == '_' || !isascii(byte); }

/* The backquote that opens the name at the cursor, closed or not; or else `offset`. */
static uint32_t find_backquote(df_arena *arena, const SourceFile *source, uint32_t offset) {
    Tokens tokens = lex_file(arena, &(AstFile){.source = source});
    uint32_t line_start = span_whole_line((Span){source, offset, offset}).start;
    for (const Token *token = tokens.items; token->start < offset; token++) {
        if (token->start < line_start || source->text[token->start] != '`') continue;
        if (token->end >= offset || token->end == token->start + 1) return token->start;
    }
    return offset;
}

static Span word_at(df_arena *arena, const SourceFile *source, uint32_t offset) {
    const char *text = source->text;
    Span word = {source, find_backquote(arena, source, offset), offset};
    while (is_word_byte(text[word.end])) word.end++;
    if (word.start == offset) {
        while (word.start > 0 && is_word_byte(text[word.start - 1])) word.start--;
        return word;
    }
    if (offset - 1 > word.start && text[offset - 1] == '`') return (Span){source, word.start, offset};
    /* A backquote after other punctuation opens a later name. */
    uint32_t closer = word.end;
    while (is_word_byte(text[closer]) || text[closer] == ' ') closer++;
    if (text[closer] == '`') word.end = closer + 1;
    return word;
}

static const SourceFile *with_hole(df_arena *arena, Span word) {
    df_buffer text = {0};
    df_buffer_append(&text, word.file->text, word.start);
    df_buffer_append_text(&text, "_cursor_");
    df_buffer_append(&text, word.file->text + word.end, word.file->size - word.end);
    SourceFile *source = source_from_text(arena, word.file->path, text.data, text.size);
    source->real_path = word.file->real_path;
    return source;
}

/* Not so in a comment or a string. */
static bool starts_name(const Tokens *tokens, uint32_t offset) {
    for (size_t at = 0; at < tokens->count; at++) {
        if (tokens->items[at].start == offset) return tokens->items[at].kind == TOKEN_NAME;
    }
    return false;
}

/* Keywords. */

static void add_keywords(df_arena *arena, Span word, Candidates *candidates) {
    const SourceFile *before = source_from_text(arena, "", word.file->text, word.start);
    bool expected[TOKEN_KIND_COUNT];
    Diags unheard = {.arena = arena};
    mend_what_follows(arena, parse_file(arena, before, &unheard), expected);
    /* Where any word may be a label, or any contextual one a name, the grammar expects them all. */
    bool takes_labels = expected[TOKEN_THEN] && expected[TOKEN_ELSE];
    bool takes_names = expected[TOKEN_NAME];
    for (TokenKind kind = TOKEN_AS; kind < TOKEN_NAME; kind++) {
        bool starts_value =
            kind == TOKEN_IF || kind == TOKEN_TRY || kind == TOKEN_TRUE || kind == TOKEN_FALSE || kind == TOKEN_NULL;
        bool fits = takes_labels ? starts_value && expected[TOKEN_INTEGER]
                                 : expected[kind] && !(takes_names && token_is_name(kind));
        if (fits)
            vec_push(arena, candidates, (Candidate){CANDIDATE_KEYWORD, token_spelling(kind), .is_unlikely = true});
    }
}

/* Items. */

/* The protocol's numbers for their icons. */
static const int ITEM_KINDS[] = {
    [CANDIDATE_FIELD] = 5,    [CANDIDATE_ROW_FIELD] = 5, [CANDIDATE_LABEL] = 10,   [CANDIDATE_VALUE] = 6,
    [CANDIDATE_FUNCTION] = 3, [CANDIDATE_TYPE] = 22,     [CANDIDATE_KEYWORD] = 14,
};

static const char *label_of(df_arena *arena, const Candidate *candidate) {
    const char *name = candidate->name;
    switch (candidate->kind) {
    case CANDIDATE_KEYWORD: return name;
    case CANDIDATE_FIELD: return field_name_as_written(arena, name);
    case CANDIDATE_ROW_FIELD: return df_arena_printf(arena, ".%s", field_name_as_written(arena, name));
    case CANDIDATE_LABEL: return df_arena_printf(arena, "%s:", field_name_as_written(arena, name));
    default: return name_as_written(arena, name, false);
    }
}

/* The likely come first; then the user's own in the order found, and the built-in ones by name. */
static const char *sort_text(df_arena *arena, const Candidate *candidate, size_t place) {
    return candidate->is_built_in ? df_arena_printf(arena, "%d1%s", candidate->is_unlikely, candidate->name)
                                  : df_arena_printf(arena, "%d0%07zu", candidate->is_unlikely, place);
}

/* A name replaces the word up to the cursor, unless that would leave half of a pair of backquotes or of a label. */
static const char *edit_for(const Request *request, Span word, const Candidate *candidate, const char *label) {
    df_arena *arena = request->arena;
    const char *after = span_text(span_after(word));
    bool has_colon = candidate->kind == CANDIDATE_LABEL && after[strspn(after, " ")] == ':';
    if (has_colon)
        label = field_name_as_written(arena, candidate->name);
    else if (candidate->kind == CANDIDATE_LABEL)
        label = df_arena_printf(arena, "%s ", label);
    if (!has_colon && *span_text(word) != '`') word.end = request->offset;
    return edit_json(arena, word, label);
}

static void write_items(const Request *request, Span word, Candidates candidates, df_buffer *out) {
    df_arena *arena = request->arena;
    Table written = {0};
    vec_each (candidate, candidates) {
        const char *label = label_of(arena, candidate);
        if (table_find_name(&written, label)) continue;
        table_add_name(arena, &written, label, candidate);
        /* Editors match this against what was typed, which has no dot and seldom a backquote. */
        const char *filter = df_arena_printf(arena, *span_text(word) == '`' ? "`%s`" : "%s", candidate->name);
        json_separate(out);
        df_buffer_printf(out, "{\"label\":%s,\"kind\":%d,\"sortText\":%s,\"filterText\":%s,\"textEdit\":%s",
                         json_quote(arena, label), ITEM_KINDS[candidate->kind],
                         json_quote(arena, sort_text(arena, candidate, written.count)), json_quote(arena, filter),
                         edit_for(request, word, candidate, label));
        if (candidate->detail) df_buffer_printf(out, ",\"detail\":%s", json_quote(arena, candidate->detail));
        if (candidate->documentation)
            df_buffer_printf(
                out, ",\"documentation\":%s",
                markup_json(arena, candidate->documentation, request->workspace->client.completes_in_markdown));
        df_buffer_append_text(out, "}");
    }
}

const char *answer_completion(const Request *request, df_buffer *out) {
    df_arena *arena = request->arena;
    Span word = word_at(arena, request->source, request->offset);
    const Analysis *analysis = analyse(arena, request->workspace, with_hole(arena, word));
    Candidates candidates = {0};
    if (starts_name(&analysis->tokens, word.start) && !isdigit((unsigned char)*span_text(word))) {
        const Mention *hole = analysis_mention_at(analysis, word.start + 1);
        if (hole) candidates = find_candidates(analysis, hole);
        if (*span_text(word) != '`' && !(hole && hole->kind == MENTION_ARGUMENT))
            add_keywords(arena, word, &candidates);
    }
    df_buffer_append_text(out, "[");
    write_items(request, word, candidates, out);
    df_buffer_append_text(out, "]");
    return NULL;
}
