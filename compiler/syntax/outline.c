#include "compiler/syntax/outline.h"

static AstDeclarationKind declared_by(TokenKind keyword) {
    switch (keyword) {
    case TOKEN_IMPORT: return AST_IMPORT;
    case TOKEN_PARAM: return AST_PARAM;
    case TOKEN_TYPE: return AST_ALIAS;
    case TOKEN_LET: return AST_LET;
    case TOKEN_SOURCE: return AST_SOURCE;
    case TOKEN_SINK: return AST_SINK;
    case TOKEN_FN: return AST_FUNCTION;
    case TOKEN_EXTERN: return AST_EXTERN;
    case TOKEN_AGGREGATOR: return AST_AGGREGATOR;
    case TOKEN_OPERATOR: return AST_OPERATOR;
    case TOKEN_JOB: return AST_JOB;
    case TOKEN_TEST: return AST_TEST;
    default: return AST_UNKNOWN;
    }
}

static bool is_word(TokenKind kind) { return token_is_name(kind) || token_is_reserved(kind); }

static bool follows_dot(const Tokens *tokens, size_t at) {
    return token_kind(tokens, at - 1) == TOKEN_DOT || token_kind(tokens, at - 1) == TOKEN_MAYBE_DOT;
}

/* A keyword may be a mere name, so the token after it has to fit too. */
static bool opens_declaration(const Tokens *tokens, size_t at) {
    TokenKind kind = token_kind(tokens, at), next = token_kind(tokens, at + 1);
    bool is_field = follows_dot(tokens, at) && !token_at(tokens, at)->starts_line;
    if (is_field || token_at(tokens, at + 1)->starts_line) return false;
    switch (declared_by(kind)) {
    case AST_UNKNOWN: return kind == TOKEN_ATTRIBUTE && next == TOKEN_OPEN_PAREN;
    case AST_IMPORT:
    case AST_TEST: return next == TOKEN_QUOTE || next == TOKEN_RAW_STRING;
    case AST_EXTERN: return next == TOKEN_FN;
    case AST_JOB: return next == TOKEN_OPEN_BRACE;
    case AST_LET: return next != TOKEN_COLON;
    default: return token_is_name(next);
    }
}

/* Such as `sorce clicks: T` or `total = 1`. */
static bool resembles_declaration(const Tokens *tokens, size_t at) {
    TokenKind kind = token_kind(tokens, at), next = token_kind(tokens, at + 1);
    bool has_name = token_is_name(next) && !token_at(tokens, at + 1)->starts_line;
    return (kind == TOKEN_NAME || kind == TOKEN_VAR || kind == TOKEN_CONST) && (has_name || next == TOKEN_ASSIGN);
}

void outline_match_braces(Tokens *tokens) {
    df_arena scratch = {0};
    Vec(size_t) open = {0};
    for (size_t at = 0; at < tokens->count; at++) {
        const Token *token = &tokens->items[at];
        bool in_margin = token->starts_line && token->indent == 0;
        if (in_margin && token->kind != TOKEN_LET && opens_declaration(tokens, at)) open.count = 0;
        if (token->kind == TOKEN_OPEN_BRACE || token->kind == TOKEN_HOLE) vec_push(&scratch, &open, at);
        if (token->kind == TOKEN_CLOSE_BRACE && open.count)
            tokens->items[open.items[--open.count]].closer = (uint32_t)at;
    }
    df_arena_free(&scratch);
}

/* Steps over a pair of braces as over one token. */
static size_t step(const Tokens *tokens, size_t at) {
    uint32_t closer = token_at(tokens, at)->closer;
    return (closer ? closer : at) + 1;
}

/* The last keyword of the declaration at `start`: past its attributes and any `extern`. */
static size_t find_keyword(const Tokens *tokens, size_t start) {
    size_t at = start;
    while (token_kind(tokens, at) == TOKEN_ATTRIBUTE) {
        at++;
        while (token_kind(tokens, at) != TOKEN_END && !token_at(tokens, at)->starts_line &&
               !opens_declaration(tokens, at))
            at++;
    }
    return at + (token_kind(tokens, at) == TOKEN_EXTERN && token_kind(tokens, at + 1) == TOKEN_FN);
}

size_t outline_next_declaration(const Tokens *tokens, size_t start, size_t stop, bool was_complete) {
    size_t end = tokens->count - 1, keyword = find_keyword(tokens, start);
    bool is_stray = !is_word(token_kind(tokens, keyword));
    int open_brackets = 0;
    for (size_t at = keyword + 1; at < end; at = step(tokens, at)) {
        const Token *token = &tokens->items[at];
        bool in_margin = token->starts_line && token->indent <= tokens->items[start].indent;
        bool is_outside = open_brackets == 0,
             may_be_local = token->kind == TOKEN_LET && token->starts_line && !is_stray;
        if (opens_declaration(tokens, at) && (in_margin || (is_outside && at > stop && !may_be_local))) return at;
        if (in_margin && at == stop && was_complete && is_word(token->kind)) return at;
        if (in_margin && is_outside && resembles_declaration(tokens, at)) return at;
        if (token_opens(token->kind) && !token->closer) open_brackets++;
        if (token_closes(token->kind) && open_brackets) open_brackets--;
    }
    return end;
}

size_t outline_body(const Tokens *tokens, size_t start, size_t end) {
    size_t keyword = find_keyword(tokens, start);
    AstDeclarationKind kind = declared_by(token_kind(tokens, keyword));
    if (kind != AST_FUNCTION && kind != AST_AGGREGATOR && kind != AST_OPERATOR && kind != AST_TEST) return 0;
    for (size_t at = keyword; at < end; at = step(tokens, at)) {
        if (tokens->items[at].closer == end - 1) return at;
        if (tokens->items[at].kind == TOKEN_OPEN_BRACE && !tokens->items[at].closer) break; /* No pair is sure. */
    }
    return 0;
}

static bool opens_statement(const Tokens *tokens, size_t at) {
    if (token_kind(tokens, at + 1) == TOKEN_COLON) return false;
    switch (token_kind(tokens, at)) {
    case TOKEN_LET:
    case TOKEN_VAR:
    case TOKEN_IF:
    case TOKEN_FOR:
    case TOKEN_RETURN:
    case TOKEN_EMIT:
    case TOKEN_STATE:
    case TOKEN_ON:
    case TOKEN_RESULT:
    case TOKEN_GIVEN:
    case TOKEN_EXPECT:
    case TOKEN_ASSERT:
    case TOKEN_ADVANCE: return true;
    default: return token_is_name(token_kind(tokens, at)) && token_kind(tokens, at + 1) == TOKEN_ASSIGN;
    }
}

size_t outline_next_statement(const Tokens *tokens, size_t body, size_t stop) {
    if (stop <= body) return 0;
    uint8_t indent = token_at(tokens, body + 1)->indent;
    for (size_t at = body + 1; at < tokens->items[body].closer; at = step(tokens, at)) {
        const Token *token = &tokens->items[at];
        if (at > stop && token->starts_line && token->indent == indent && opens_statement(tokens, at)) return at;
    }
    return 0;
}

/* Where the name of the declaration with this keyword stands, or SIZE_MAX. */
static size_t find_name(const Tokens *tokens, size_t keyword, size_t end) {
    AstDeclarationKind kind = declared_by(token_kind(tokens, keyword));
    if (kind == AST_IMPORT || kind == AST_JOB || kind == AST_TEST || !is_word(token_kind(tokens, keyword)))
        return SIZE_MAX;
    TokenKind next = keyword + 1 < end ? token_kind(tokens, keyword + 1) : TOKEN_END;
    if (is_word(next)) return keyword + 1;
    return kind == AST_UNKNOWN && (next == TOKEN_ASSIGN || next == TOKEN_COLON) ? keyword : SIZE_MAX;
}

AstDeclaration *outline_broken_declaration(Builder *builder, const Tokens *tokens, size_t start, size_t end) {
    size_t keyword = find_keyword(tokens, start), name = find_name(tokens, keyword, end);
    bool is_extern = keyword > start && token_kind(tokens, keyword - 1) == TOKEN_EXTERN;
    AstDeclaration broken = {
        .kind = is_extern ? AST_EXTERN : declared_by(token_kind(tokens, keyword)),
        .span = span_join(token_span(tokens, start), token_span(tokens, end - 1)),
        .is_broken = true,
    };
    if (name != SIZE_MAX) broken.name = build_name(builder, token_span(tokens, name));
    for (size_t at = keyword; at < end; at++) {
        bool is_keyword = at == keyword && broken.kind != AST_UNKNOWN;
        if (at == name || is_keyword || !token_is_name(token_kind(tokens, at)) || follows_dot(tokens, at)) continue;
        vec_push(builder->arena, &broken.mentions, build_name(builder, token_span(tokens, at)));
    }
    return build_declaration(builder, broken);
}
