/* The tokens of a file. The lexer reports nothing: text that is no token becomes a TOKEN_FLAWED, which the grammar
 * never accepts, so it is reported only if it is the first mistake in its declaration. */
#pragma once

#include <dflow/buffer.h>

#include "compiler/syntax/ast.h"
#include "grammar/parser.h"

typedef yytoken_kind_t TokenKind;

typedef enum Flaw {
    FLAW_NONE,
    FLAW_CHARACTER,
    FLAW_ENCODING,
    FLAW_LINE_END,
    FLAW_COMMENT,
    FLAW_QUOTES,
    FLAW_OPEN_STRING,
    FLAW_OPEN_RAW_STRING,
    FLAW_OPEN_NAME,
    FLAW_ESCAPE,
    FLAW_NUMBER,
    FLAW_DURATION,
    FLAW_TIMESTAMP,
} Flaw;

typedef struct Token {
    uint32_t start, end;
    uint32_t closer; /* The index of the `}` that closes a `{`, once `outline_match_braces` has run. 0 for none. */
    uint8_t kind, flaw;
    uint8_t indent; /* Of its line, in bytes, up to UINT8_MAX. */
    bool starts_line;
} Token;

typedef struct Tokens {
    const SourceFile *source;
    Token *items;
    size_t count; /* The last one is TOKEN_END. */
    df_buffer memory;
} Tokens;

/* Also adds the comments to `file`. The caller frees `memory`. */
Tokens lex_file(df_arena *arena, AstFile *file);

/* How the grammar spells a token: "|>", "then". */
const char *token_spelling(TokenKind kind);

/* Past either end of the file this is TOKEN_END, so neighbours can be looked at freely. */
static inline const Token *token_at(const Tokens *tokens, size_t index) {
    return &tokens->items[index < tokens->count ? index : tokens->count - 1];
}

static inline TokenKind token_kind(const Tokens *tokens, size_t index) { return token_at(tokens, index)->kind; }

static inline Span token_span(const Tokens *tokens, size_t index) {
    return (Span){tokens->source, token_at(tokens, index)->start, token_at(tokens, index)->end};
}

/* These rely on the order in which the grammar declares tokens. */
static inline bool token_is_reserved(TokenKind kind) { return kind >= TOKEN_AS && kind <= TOKEN_VAR; }
static inline bool token_is_name(TokenKind kind) { return kind >= TOKEN_ADVANCE && kind <= TOKEN_NAME; }
static inline bool token_opens(TokenKind kind) { return kind >= TOKEN_OPEN_PAREN && kind <= TOKEN_HOLE; }
static inline bool token_closes(TokenKind kind) { return kind >= TOKEN_CLOSE_PAREN && kind <= TOKEN_CLOSE_BRACE; }
enum { TOKEN_KIND_COUNT = TOKEN_FLAWED + 1 };

static inline TokenKind token_closer(const Token *bracket) {
    if (bracket->kind == TOKEN_OPEN_PAREN) return TOKEN_CLOSE_PAREN;
    return bracket->kind == TOKEN_OPEN_BRACKET ? TOKEN_CLOSE_BRACKET : TOKEN_CLOSE_BRACE;
}
