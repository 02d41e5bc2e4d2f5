#include "compiler/syntax/mend.h"

#include <string.h>

#include "compiler/syntax/builder.h"

/* Each try parses the declaration from its start, so the work on one file is counted in tokens. */
enum { MOST_FILLERS = 24, MOST_TOKENS_PARSED = 2000000 };

typedef Vec(Token) TokenList;

typedef struct Mender {
    df_arena *arena;
    Builder builder;
    Tokens all;
    TokenList tokens; /* Of the declaration being mended, and one that ends it. */
    size_t parsed;
} Mender;

#define ACCEPTED SIZE_MAX

/* The index of the first token that the grammar refuses, or ACCEPTED with the declarations added to the file. */
static size_t try_tokens(Mender *mender) {
    Builder *builder = &mender->builder;
    size_t declaration_count = builder->file->declarations.count, at = 0;
    builder->mistake = (Diags){.arena = mender->arena};
    builder->node_count = 0;
    memset(builder->expected, 0, sizeof builder->expected);

    yypstate *state = yypstate_new();
    if (!state) df_out_of_memory();
    int status = YYPUSH_MORE;
    for (; status == YYPUSH_MORE && !builder->mistake.error_count; at++) {
        const Token *token = &mender->tokens.items[at];
        Span span = {builder->file->source, token->start, token->end};
        status = yypush_parse(state, token->kind, NULL, &span, builder);
    }
    yypstate_delete(state);
    mender->parsed += at;
    if (status == 0 && !builder->mistake.error_count) return ACCEPTED;
    builder->file->declarations.count = declaration_count;
    return at - 1;
}

static Token supplied_after(const Token *before, TokenKind kind) {
    return (Token){.start = before->end, .end = before->end, .kind = kind};
}

static void insert(Mender *mender, size_t at, TokenKind kind) {
    TokenList *list = &mender->tokens;
    vec_push(mender->arena, list, (Token){0});
    memmove(list->items + at + 1, list->items + at, (list->count - 1 - at) * sizeof(Token));
    list->items[at] = supplied_after(&list->items[at - 1], kind);
}

static void drop(Mender *mender, size_t at, size_t count) {
    TokenList *list = &mender->tokens;
    list->count -= count;
    memmove(list->items + at, list->items + at + count, (list->count - at) * sizeof(Token));
}

/* What leads soonest to the end of the declaration, or TOKEN_END if nothing does. */
static TokenKind choose_filler(const bool *expected) {
    static const TokenKind FILLERS[] = {
        TOKEN_END,        TOKEN_END_QUOTE, TOKEN_CLOSE_PAREN, TOKEN_CLOSE_BRACKET, TOKEN_CLOSE_BRACE, TOKEN_NAME,
        TOKEN_THEN,       TOKEN_ELSE,      TOKEN_ASSIGN,      TOKEN_OPEN_BRACE,    TOKEN_COLON,       TOKEN_GREATER,
        TOKEN_OPEN_PAREN, TOKEN_IN,        TOKEN_ARROW,       TOKEN_FAT_ARROW,
    };
    for (size_t i = 0; i < DF_COUNT(FILLERS); i++) {
        if (expected[FILLERS[i]]) return FILLERS[i];
    }
    return TOKEN_END;
}

/* Whether a comma before the token at `at` makes it fit. If so, the comma stays. */
static bool lacks_comma(Mender *mender, size_t at) {
    size_t declaration_count = mender->builder.file->declarations.count;
    insert(mender, at, TOKEN_COMMA);
    bool fits = try_tokens(mender) > at + 1;
    mender->builder.file->declarations.count = declaration_count;
    if (!fits) drop(mender, at, 1);
    return fits;
}

/* Supplies tokens until the one at `stop` fits, or else drops it. Returns the next stop, which is the same if that was
 * the last token and nothing helped. */
static size_t repair(Mender *mender, size_t stop) {
    const bool *expected = mender->builder.expected;
    size_t at = stop;
    while (stop > 0 && at - stop < MOST_FILLERS) {
        TokenKind filler = choose_filler(expected);
        if (expected[TOKEN_COMMA] && lacks_comma(mender, at)) return try_tokens(mender);
        if (filler == TOKEN_END) break;
        insert(mender, at++, filler);
        size_t next = try_tokens(mender);
        if (next > at) return next;
    }
    drop(mender, stop, at - stop + (at + 1 < mender->tokens.count));
    return try_tokens(mender);
}

/* Repairs all before the last token, and returns where the grammar then stops. */
static size_t repair_to_end(Mender *mender) {
    size_t stop = try_tokens(mender);
    while (stop < mender->tokens.count - 1 && !mender->builder.mistake.error_count &&
           mender->parsed < MOST_TOKENS_PARSED)
        stop = repair(mender, stop);
    return stop;
}

/* Whether the layout says that `token` stands outside the brackets that `opener` began. */
static bool is_outside(const Token *token, const Token *opener) {
    return token->starts_line &&
           (token->indent < opener->indent || (token->indent == opener->indent && !token_closes(token->kind)));
}

/* Takes the tokens [start, end), and closes as many brackets as are left open, each where the layout says. */
static void take_tokens(Mender *mender, size_t start, size_t end) {
    const Token *items = mender->all.items;
    ptrdiff_t unclosed = 0;
    for (size_t at = start; at < end; at++) unclosed += token_opens(items[at].kind) - token_closes(items[at].kind);
    Vec(const Token *) open = {0};
    mender->tokens.count = 0;
    for (const Token *token = items + start; token != items + end; token++) {
        for (; unclosed > 0 && open.count && is_outside(token, open.items[open.count - 1]); unclosed--)
            vec_push(mender->arena, &mender->tokens, supplied_after(token - 1, token_closer(open.items[--open.count])));
        if (token_opens(token->kind)) vec_push(mender->arena, &open, token);
        if (token_closes(token->kind) && open.count) open.count--;
        vec_push(mender->arena, &mender->tokens, *token);
    }
}

/* The first token, from `at` on, that starts at or after the byte `offset`. */
static size_t skip_to(const Mender *mender, size_t at, uint32_t offset) {
    while (at + 1 < mender->all.count && mender->all.items[at].start < offset) at++;
    return at;
}

static bool mend_declaration(Mender *mender, size_t start, size_t end) {
    if (start == end || mender->parsed >= MOST_TOKENS_PARSED) return false;
    take_tokens(mender, start, end);
    vec_push(mender->arena, &mender->tokens, supplied_after(&mender->all.items[end - 1], TOKEN_END));
    size_t stop = repair_to_end(mender);
    if (stop == mender->tokens.count - 1 && !mender->builder.mistake.error_count) stop = repair(mender, stop);
    return stop == ACCEPTED;
}

static Mender start_mender(df_arena *arena, const SourceFile *source) {
    AstFile *file = DF_NEW(arena, AstFile);
    file->source = source;
    return (Mender){.arena = arena, .builder = {.arena = arena, .file = file}, .all = lex_file(arena, file)};
}

const AstFile *mend_file(df_arena *arena, const AstFile *file) {
    if (file->is_abandoned) return file;
    Mender mender = start_mender(arena, file->source);
    size_t start = 0;
    vec_each (each, file->declarations) {
        const AstDeclaration *declaration = *each;
        start = skip_to(&mender, start, declaration->span.start);
        bool is_mendable = declaration->is_broken && declaration->kind != AST_UNKNOWN;
        if (!is_mendable || !mend_declaration(&mender, start, skip_to(&mender, start, declaration->span.end)))
            vec_push(arena, &mender.builder.file->declarations, declaration);
    }
    df_buffer_free(&mender.all.memory);
    return mender.builder.file;
}

void mend_what_follows(df_arena *arena, const AstFile *file, bool expected[TOKEN_KIND_COUNT]) {
    Mender mender = start_mender(arena, file->source);
    const AstDeclaration *last =
        file->declarations.count ? file->declarations.items[file->declarations.count - 1] : NULL;
    size_t end = mender.all.count - 1;
    take_tokens(&mender, last ? skip_to(&mender, 0, last->span.start) : end, end);
    vec_push(arena, &mender.tokens, (Token){.kind = TOKEN_FLAWED});
    repair_to_end(&mender);
    memcpy(expected, mender.builder.expected, sizeof mender.builder.expected);
    df_buffer_free(&mender.all.memory);
}
