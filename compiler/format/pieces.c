#include "compiler/format/pieces.h"

#include <string.h>

#include "compiler/format/roles.h"

static Span trimmed(Span comment) {
    const char *text = comment.file->text;
    while (text[comment.end - 1] == ' ' || text[comment.end - 1] == '\t' || text[comment.end - 1] == '\r')
        comment.end--;
    return comment;
}

static uint32_t width_of(Span span) {
    uint32_t count = 0;
    for (uint32_t at = span.start; at < span.end; at++) {
        char byte = span.file->text[at];
        count += (byte & 0xC0) != 0x80 && byte != '\r';
    }
    return count;
}

static Piece piece_of(const Token *token, size_t first_comment, size_t comment_end) {
    TokenKind kind = token->kind;
    bool hangs = kind == TOKEN_ASSIGN || kind == TOKEN_ADD_TO || kind == TOKEN_TAKE_FROM || kind == TOKEN_FAT_ARROW;
    return (Piece){.start = token->start,
                   .kind = kind,
                   .joint = hangs ? JOINT_HANG : JOINT_NONE,
                   .first_comment = (uint32_t)first_comment,
                   .comment_count = (uint32_t)(comment_end - first_comment)};
}

static void cut(Pieces *pieces) {
    AstFile file = {.source = pieces->source};
    Tokens tokens = lex_file(pieces->arena, &file);
    pieces->items = df_arena_allocate(pieces->arena, tokens.count * sizeof(Piece));
    size_t next_comment = 0, open_strings = 0;
    for (size_t at = 0; at < tokens.count; at++) {
        const Token *token = &tokens.items[at];
        size_t first_comment = pieces->comments.count;
        while (next_comment < file.comments.count && file.comments.items[next_comment].start < token->start) {
            Span comment = trimmed(file.comments.items[next_comment++]);
            vec_push(pieces->arena, &pieces->lexemes, comment);
            if (!open_strings) vec_push(pieces->arena, &pieces->comments, comment);
        }
        vec_push(pieces->arena, &pieces->lexemes, token_span(&tokens, at));
        if (!open_strings) pieces->items[pieces->count++] = piece_of(token, first_comment, pieces->comments.count);
        Piece *piece = &pieces->items[pieces->count - 1];
        piece->end = token->end;
        if (token->kind == TOKEN_QUOTE) open_strings++;
        if (token->kind == TOKEN_END_QUOTE) open_strings--;
        if (!open_strings) piece->width = width_of((Span){pieces->source, piece->start, piece->end});
    }
    df_buffer_free(&tokens.memory);
}

/* Until it is closed, a bracket's partner is the bracket around it. */
static void match_brackets(Pieces *pieces) {
    uint32_t open = 0;
    for (uint32_t at = 0; at < pieces->count; at++) {
        Piece *piece = &pieces->items[at];
        if (piece_opens(piece)) {
            piece->partner = open;
            open = at;
        } else if (piece_closes(piece)) {
            piece->partner = open;
            open = pieces->items[open].partner;
            pieces->items[piece->partner].partner = at;
        }
    }
}

static bool clings_to_next(const Piece *piece, const Piece *next) {
    switch (piece->kind) {
    case TOKEN_DOT:
    case TOKEN_MAYBE_DOT: return true;
    case TOKEN_SPREAD: return next->kind != TOKEN_DOT;
    case TOKEN_MINUS: return !piece_is_operator(piece);
    case TOKEN_BANG: return piece->starts_operand;
    case TOKEN_OPEN_BRACE: return next->kind == TOKEN_CLOSE_BRACE;
    default: return piece_opens(piece);
    }
}

static bool takes_parentheses(const Piece *piece) {
    return token_is_name(piece->kind) || piece->kind == TOKEN_FN || piece->kind == TOKEN_ATTRIBUTE ||
           piece_closes(piece);
}

static bool clings_to_previous(const Piece *piece, const Piece *previous) {
    switch (piece->kind) {
    case TOKEN_COMMA:
    case TOKEN_COLON:
    case TOKEN_QUESTION:
    case TOKEN_MAYBE_DOT:
    case TOKEN_CLOSE_PAREN:
    case TOKEN_CLOSE_BRACKET: return true;
    case TOKEN_LESS:
    case TOKEN_GREATER:
    case TOKEN_COALESCE: return !piece_is_operator(piece);
    case TOKEN_DOT:
    case TOKEN_BANG:
    case TOKEN_OPEN_BRACKET: return !piece->starts_operand;
    case TOKEN_OPEN_PAREN: return !piece->starts_operand && takes_parentheses(previous);
    default: return false;
    }
}

static uint8_t spaces_between(const Piece *previous, const Piece *piece) {
    if (piece->starts_item) return previous->joint == JOINT_BODY ? 1 : 2;
    return clings_to_next(previous, piece) || clings_to_previous(piece, previous) ? 0 : 1;
}

static bool keeps_break(const Piece *previous, const Piece *piece) {
    if (piece_opens(previous)) return !piece_closes(piece);
    return previous->kind == TOKEN_COMMA || previous->joint == JOINT_HANG || previous->is_branch ||
           piece->starts_item || piece_closes(piece) || piece_is_operator(piece) || piece->is_branch;
}

static void read_gap(const Pieces *pieces, Piece *previous, Piece *piece) {
    bool was_broken = memchr(pieces->source->text + previous->end, '\n', piece->start - previous->end) != NULL;
    bool follows_last_comma = previous->kind == TOKEN_COMMA && piece_closes(piece);
    piece->spaces = spaces_between(previous, piece);
    piece->breaks = piece->comment_count || follows_last_comma || (was_broken && keeps_break(previous, piece));
    if (was_broken && !piece->breaks && piece_is_operator(previous)) previous->breaks = true; /* It leads its line. */
}

Pieces pieces_of(df_arena *arena, const AstFile *file) {
    Pieces pieces = {.arena = arena, .source = file->source};
    cut(&pieces);
    assign_roles(&pieces, file);
    match_brackets(&pieces);
    for (size_t at = 1; at < pieces.count; at++) read_gap(&pieces, &pieces.items[at - 1], &pieces.items[at]);
    return pieces;
}
