#include "compiler/syntax/builder.h"

#include <string.h>

#include "compiler/base/limits.h"

#define COPY(builder, node) memcpy(df_arena_allocate((builder)->arena, sizeof(node)), &(node), sizeof(node))

static bool has_mistake(const Builder *builder) { return builder->mistake.found.count > 0; }

void build_refuse_nesting(Builder *builder, Span span) {
    if (has_mistake(builder)) return;
    Diag *diag =
        diag_report(&builder->mistake, RULE_SYNTAX, span, "this nesting is deeper than the limit of %d", LIMIT_NESTING);
    diag_hint(diag, "give the inner parts names of their own");
}

void build_refuse_long_chain(Builder *builder, Span span) {
    if (has_mistake(builder)) return;
    Diag *diag = diag_report(&builder->mistake, RULE_SYNTAX, span,
                             "this chain of operations is longer than the limit of %d", LIMIT_TREE_DEPTH);
    diag_hint(diag, "keep that many values in a list, a map or a file");
}

static void count_node(Builder *builder, Span span, uint32_t depth) {
    if (depth > LIMIT_TREE_DEPTH) build_refuse_long_chain(builder, span);
    if (++builder->node_count <= LIMIT_NODES || has_mistake(builder)) return;
    Diag *diag =
        diag_report(&builder->mistake, RULE_SYNTAX, span, "the program goes past the limit of 1,000,000 nodes");
    diag_hint(diag, "keep data in a file, and read it with `fromFile`");
}

static uint32_t deeper(uint32_t a, uint32_t b) { return a > b ? a : b; }

AstName build_name(Builder *builder, Span token) {
    const char *text = token.start < token.end ? span_text(token) : ""; /* Mending supplies empty names. */
    size_t before = text[0] == '`' || text[0] == '@', after = text[0] == '`';
    return (AstName){df_arena_text(builder->arena, text + before, token.end - token.start - before - after), token};
}

/* Expressions. */

static uint32_t deepest_item(AstExprs items) {
    uint32_t depth = 0;
    vec_each (item, items) depth = deeper(depth, (*item)->depth);
    return depth;
}

static uint32_t deepest_entry(AstEntries entries) {
    uint32_t depth = 0;
    vec_each (entry, entries) depth = deeper(depth, entry->value->depth);
    return depth;
}

static uint32_t deepest_child(const AstExpr *expr) {
    switch (expr->kind) {
    case AST_INTERPOLATION:
    case AST_LIST:
    case AST_MAP: return deepest_item(expr->items);
    case AST_RECORD: return deepest_entry(expr->entries);
    case AST_CALL: return deepest_entry(expr->call.arguments);
    case AST_FIELD:
    case AST_MAYBE_FIELD: return expr->field.record->depth;
    case AST_LAMBDA: return expr->lambda.body->depth;
    case AST_CAST: return expr->cast.value->depth;
    case AST_IF:
        return deeper(expr->choice.condition->depth, deeper(expr->choice.then->depth, expr->choice.otherwise->depth));
    case AST_NOT ... AST_UNWRAP: return expr->operand->depth;
    case AST_INDEX:
    case AST_OR ... AST_REMAINDER: return deeper(expr->binary.left->depth, expr->binary.right->depth);
    default: return 0;
    }
}

/* What stands inside `expr` with no bracket around it, or NULL. Brackets are counted as they are read. */
static const AstExpr *nested_without_brackets(const AstExpr *expr) {
    switch (expr->kind) {
    case AST_NOT:
    case AST_NEGATE: return expr->operand;
    case AST_LAMBDA: return expr->lambda.body;
    case AST_IF: return expr->choice.condition->kind == AST_IF ? expr->choice.condition : expr->choice.then;
    default: return NULL;
    }
}

static bool nests_too_deeply(const AstExpr *expr) {
    for (int level = 0; expr && level <= LIMIT_NESTING; level++) expr = nested_without_brackets(expr);
    return expr != NULL;
}

const AstExpr *build_expr(Builder *builder, AstExpr expr) {
    expr.depth = deepest_child(&expr) + 1;
    count_node(builder, expr.span, expr.depth);
    if (!has_mistake(builder) && nests_too_deeply(&expr)) build_refuse_nesting(builder, expr.span);
    return COPY(builder, expr);
}

const AstExpr *build_pipe(Builder *builder, const AstExpr *subject, const AstExpr *call) {
    AstCall piped = {.callee = call->call.callee, .is_piped = true};
    vec_push(builder->arena, &piped.arguments, (AstEntry){.value = subject});
    vec_each (argument, call->call.arguments) vec_push(builder->arena, &piped.arguments, *argument);
    builder->node_count--; /* It replaces `call`. */
    return build_expr(builder, (AstExpr){.kind = AST_CALL, .span = call->span, .call = piped});
}

const AstExpr *build_negation(Builder *builder, Span span, const AstExpr *operand) {
    AstExpr negated = {.kind = AST_NEGATE, .span = span, .operand = operand};
    if ((operand->kind == AST_INTEGER || operand->kind == AST_FRACTION) && operand->number.text[0] != '-') {
        negated.kind = operand->kind;
        negated.number = build_negative_number(builder, operand->number);
    } else if (operand->kind == AST_DURATION && operand->microseconds > 0) {
        negated.kind = AST_DURATION;
        negated.microseconds = -operand->microseconds;
    }
    return build_expr(builder, negated);
}

const AstExpr *build_string(Builder *builder, Span span, AstExprs pieces) {
    AstExpr string = {.kind = AST_STRING, .span = span, .text = DF_STR("")};
    if (pieces.count == 1 && pieces.items[0]->kind == AST_STRING) {
        string.text = pieces.items[0]->text;
        builder->node_count--; /* It replaces the piece. */
    } else if (pieces.count > 0) {
        string.kind = AST_INTERPOLATION;
        string.items = pieces;
    }
    return build_expr(builder, string);
}

AstName build_plain_text(Builder *builder, const AstExpr *string) {
    if (string->kind == AST_STRING && strlen(string->text.data) == string->text.size)
        return (AstName){string->text.data, string->span};
    Diag *diag = diag_report(&builder->mistake, RULE_SYNTAX, string->span, "this string cannot hold %s",
                             string->kind == AST_STRING ? "a zero byte" : "`${}`");
    diag_hint(diag, "paths and titles are fixed text; write `\\$` for a dollar sign");
    return (AstName){"", string->span};
}

/* Types. */

const AstType *build_type(Builder *builder, AstType type) {
    uint32_t inside = type.inner ? type.inner->depth : 0;
    vec_each (argument, type.arguments) inside = deeper(inside, (*argument)->depth);
    vec_each (field, type.fields) inside = deeper(inside, field->type->depth);
    bool nests = type.kind == AST_TYPE_RECORD || type.kind == AST_TYPE_FUNCTION || type.arguments.count > 0;
    type.depth = inside + nests;
    count_node(builder, type.span, type.depth);
    if (type.depth > LIMIT_NESTING) build_refuse_nesting(builder, type.span);
    return COPY(builder, type);
}

/* Statements. */

const AstStatement *build_statement(Builder *builder, AstStatement statement) {
    uint32_t body = statement.body ? statement.body->depth : 0;
    uint32_t otherwise = statement.otherwise ? statement.otherwise->depth : 0;
    statement.depth = deeper(deeper(body, otherwise), statement.value ? statement.value->depth : 0) + 1;
    count_node(builder, statement.span, statement.depth);
    return COPY(builder, statement);
}

AstBlock *build_block(Builder *builder, AstBlock *block, const AstStatement *last) {
    vec_push(builder->arena, &block->statements, last);
    block->depth = deeper(block->depth, last->depth);
    return block;
}

const AstBlock *build_else(Builder *builder, const AstStatement *only) {
    AstBlock block = {.span = only->span};
    return build_block(builder, COPY(builder, block), only);
}

/* Declarations. */

const AstMember *build_member(Builder *builder, AstMember member) {
    count_node(builder, member.span, 1);
    return COPY(builder, member);
}

AstDeclaration *build_declaration(Builder *builder, AstDeclaration declaration) { return COPY(builder, declaration); }

/* The first comment that starts at or after `offset`. */
static size_t find_comment(const AstFile *file, uint32_t offset) {
    size_t low = 0, high = file->comments.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (file->comments.items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const char *documentation_before(Builder *builder, Span span) {
    const AstFile *file = builder->file;
    size_t count = file->declarations.count;
    size_t first = find_comment(file, count ? file->declarations.items[count - 1]->span.end : 0);
    df_buffer lines = {0};
    for (size_t i = first; i < file->comments.count && file->comments.items[i].start < span.start; i++) {
        Span comment = file->comments.items[i];
        const char *text = span_text(comment);
        if (text[2] != '/' || text[3] == '/') continue;
        size_t skipped = text[3] == ' ' ? 4 : 3;
        df_buffer_append(&lines, text + skipped, comment.end - comment.start - skipped);
        df_buffer_append_text(&lines, "\n");
    }
    const char *documentation = lines.size ? df_arena_text(builder->arena, lines.data, lines.size - 1) : NULL;
    df_buffer_free(&lines);
    return documentation;
}

void build_add_declaration(Builder *builder, AstAttributes attributes, AstDeclaration *declaration, Span span) {
    if (has_mistake(builder)) return;
    declaration->span = span;
    declaration->attributes = attributes;
    declaration->documentation = documentation_before(builder, span);
    vec_push(builder->arena, &builder->file->declarations, declaration);
}
