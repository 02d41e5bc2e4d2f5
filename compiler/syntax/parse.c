/* Feeds tokens to the grammar, and recovers from mistakes by starting it afresh at the next declaration. */
#include "compiler/syntax/parse.h"

#include <string.h>

#include "compiler/base/limits.h"
#include "compiler/syntax/mistake.h"
#include "compiler/syntax/outline.h"

/* With more than these, the text is probably not dflow at all. */
enum { MOST_MISTAKES_IN_FILE = 1000, MOST_MISTAKES_IN_DECLARATION = 20 };

/* The tokens [start, end), leaving out [gap_start, gap_end). */
typedef struct Stretch {
    size_t start, end;
    size_t gap_start, gap_end;
} Stretch;

typedef struct Parser {
    Builder builder;
    Tokens tokens;
    Diags *diags;
    size_t mistake_count;

    /* Where the last attempt stopped, and the brackets that were open there. */
    size_t stop;
    const Token *brackets[LIMIT_NESTING];
    size_t bracket_count;
} Parser;

static void track_brackets(Parser *parser, size_t at) {
    const Token *token = &parser->tokens.items[at];
    if (token_closes(token->kind)) parser->bracket_count--;
    if (!token_opens(token->kind)) return;
    if (parser->bracket_count < LIMIT_NESTING)
        parser->brackets[parser->bracket_count++] = token;
    else
        build_refuse_nesting(&parser->builder, token_span(&parser->tokens, at));
}

/* Parses `stretch` as if it were a whole file, and adds the declarations before the first mistake. */
static bool attempt(Parser *parser, Stretch stretch) {
    Builder *builder = &parser->builder;
    builder->mistake = (Diags){.arena = builder->arena};
    memset(builder->expected, 0, sizeof builder->expected);
    parser->bracket_count = 0;

    yypstate *state = yypstate_new();
    if (!state) df_out_of_memory();
    int status = YYPUSH_MORE;
    for (size_t at = stretch.start; status == YYPUSH_MORE && !builder->mistake.error_count; at++) {
        if (at == stretch.gap_start && stretch.gap_end) at = stretch.gap_end;
        parser->stop = at;
        Span span = token_span(&parser->tokens, at);
        status =
            yypush_parse(state, at == stretch.end ? TOKEN_END : token_kind(&parser->tokens, at), NULL, &span, builder);
        if (status == YYPUSH_MORE) track_brackets(parser, at);
    }
    yypstate_delete(state);
    return status == 0 && !builder->mistake.error_count;
}

/* Reports why the last attempt failed, in a declaration that ends at `end`. */
static void report(Parser *parser, size_t end) {
    parser->mistake_count++;
    if (parser->builder.mistake.error_count) return diags_add(parser->diags, parser->builder.mistake.found.items[0]);
    const Token *bracket = parser->bracket_count ? parser->brackets[parser->bracket_count - 1] : NULL;
    Mistake mistake = {&parser->tokens, parser->stop, parser->stop == end, parser->builder.expected, bracket};
    mistake_report(parser->diags, &mistake);
}

static bool is_past_node_limit(const Parser *parser) { return parser->builder.node_count > LIMIT_NODES; }

/* Looks for more mistakes in a body, by reading the declaration again without the statements up to the last one. */
static void report_later_statements(Parser *parser, size_t start, size_t end) {
    size_t body = outline_body(&parser->tokens, start, end);
    size_t declaration_count = parser->builder.file->declarations.count;
    for (int count = 1; body && count < MOST_MISTAKES_IN_DECLARATION && !is_past_node_limit(parser); count++) {
        size_t next = outline_next_statement(&parser->tokens, body, parser->stop);
        if (!next || attempt(parser, (Stretch){start, end, body + 1, next})) break;
        report(parser, end);
    }
    parser->builder.file->declarations.count = declaration_count;
}

/* Goes back from the token `at` to the first one that starts at or after the byte `offset`. */
static size_t rewind_to(const Parser *parser, size_t at, uint32_t offset) {
    while (at > 0 && parser->tokens.items[at - 1].start >= offset) at--;
    return at;
}

static bool is_indented_let(const AstDeclaration *declaration) {
    return declaration->kind == AST_LET && span_column(declaration->span) > 1;
}

/* How many declarations stand before the one that the token at `stop` is debris of, or all of them if it is not. The
 * unfinished one starts at `rest`. After a `}` too many, a function's remaining `let`s pass for declarations. */
static size_t count_innocent(const Parser *parser, size_t rest, size_t earlier_count) {
    const AstDeclaration *const *declarations = parser->builder.file->declarations.items;
    size_t count = parser->builder.file->declarations.count, owner = count - 1;
    if (rest == parser->stop) return owner;
    const Token *first = &parser->tokens.items[rest];
    TokenKind found = token_kind(&parser->tokens, parser->stop);
    bool is_statement = found == TOKEN_CLOSE_BRACE || token_is_reserved(found);
    if (first->kind != TOKEN_LET || first->indent == 0 || !is_statement || !parser->builder.expected[TOKEN_END])
        return count;
    while (owner > earlier_count && is_indented_let(declarations[owner])) owner--;
    return declarations[owner]->body && span_column(declarations[owner]->span) == 1 ? owner : count;
}

/* The first token of the declaration to blame, which is taken back out of the tree if it had seemed whole. The attempt
 * began at `start`, with `earlier_count` declarations in the tree. */
static size_t find_culprit(Parser *parser, size_t start, size_t earlier_count) {
    AstFile *file = parser->builder.file;
    size_t count = file->declarations.count;
    if (count == earlier_count) return start;
    size_t rest = rewind_to(parser, parser->stop, file->declarations.items[count - 1]->span.end);
    size_t innocent = count_innocent(parser, rest, earlier_count);
    if (innocent == count) return rest;
    file->declarations.count = innocent;
    return rewind_to(parser, rest, ast_first_byte(file->declarations.items[innocent]));
}

/* Deals with the declaration at `start`, in which the last attempt failed, and returns where the next one begins. */
static size_t recover(Parser *parser, size_t start) {
    Builder *builder = &parser->builder;
    size_t end = outline_next_declaration(&parser->tokens, start, parser->stop, builder->expected[TOKEN_END]);
    bool read_too_far = end <= parser->stop && !builder->mistake.error_count;
    if (read_too_far && attempt(parser, (Stretch){.start = start, .end = end})) return end;
    report(parser, end);
    report_later_statements(parser, start, end);
    vec_push(builder->arena, &builder->file->declarations,
             outline_broken_declaration(builder, &parser->tokens, start, end));
    return end;
}

static void abandon(AstFile *file) {
    file->is_abandoned = true;
    file->declarations.count = 0;
}

static void parse_declarations(Parser *parser) {
    size_t start = 0, end = parser->tokens.count - 1, earlier_count = 0;
    while (!attempt(parser, (Stretch){.start = start, .end = end})) {
        if (start == 0) outline_match_braces(&parser->tokens);
        start = recover(parser, find_culprit(parser, start, earlier_count));
        earlier_count = parser->builder.file->declarations.count;
        if (is_past_node_limit(parser)) return abandon(parser->builder.file);
        if (parser->mistake_count >= MOST_MISTAKES_IN_FILE) {
            Diag *last = parser->diags->found.items[parser->diags->found.count - 1];
            diag_note(last, (Span){0}, "after %d syntax errors, the rest of the file is not read",
                      MOST_MISTAKES_IN_FILE);
            return abandon(parser->builder.file);
        }
    }
}

const AstFile *parse_file(df_arena *arena, const SourceFile *source, Diags *diags) {
    AstFile *file = DF_NEW(arena, AstFile);
    file->source = source;
    if (source->is_too_large) {
        Diag *diag = diag_report(diags, RULE_SYNTAX, (Span){.file = source},
                                 "the file is larger than the limit of %d MiB", LIMIT_SOURCE_BYTES >> 20);
        diag_hint(diag, "keep data in a file of its own, and read it with `fromFile`");
        abandon(file);
        return file;
    }
    Parser parser = {.builder = {.arena = arena, .file = file}, .tokens = lex_file(arena, file), .diags = diags};
    parse_declarations(&parser);
    df_buffer_free(&parser.tokens.memory);
    return file;
}
