/* What the grammar's actions call. A literal that is out of range, or a tree that is too large, becomes the builder's
 * `mistake`; the action still gets a node, and whoever pushes tokens stops at the next one. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/syntax/token.h"

struct Builder {
    df_arena *arena;
    AstFile *file;
    size_t node_count;

    /* Why the parser stopped: one of these two. */
    Diags mistake; /* Only the first counts. */
    bool expected[TOKEN_KIND_COUNT];
};

AstName build_name(Builder *builder, Span token);

const AstExpr *build_expr(Builder *builder, AstExpr expr);
const AstExpr *build_pipe(Builder *builder, const AstExpr *subject, const AstExpr *call);
const AstExpr *build_negation(Builder *builder, Span span, const AstExpr *operand);
const AstExpr *build_string(Builder *builder, Span span, AstExprs pieces);
AstName build_plain_text(Builder *builder, const AstExpr *string);
const AstType *build_type(Builder *builder, AstType type);

const AstStatement *build_statement(Builder *builder, AstStatement statement);
AstBlock *build_block(Builder *builder, AstBlock *block, const AstStatement *last);
const AstBlock *build_else(Builder *builder, const AstStatement *only);

const AstMember *build_member(Builder *builder, AstMember member);
AstDeclaration *build_declaration(Builder *builder, AstDeclaration declaration);
void build_add_declaration(Builder *builder, AstAttributes attributes, AstDeclaration *declaration, Span span);

void build_refuse_nesting(Builder *builder, Span span);
void build_refuse_long_chain(Builder *builder, Span span);

/* The value of a token, which the lexer found to be well formed. */
AstNumber build_number(Builder *builder, Span token);
AstNumber build_negative_number(Builder *builder, AstNumber positive);
int build_scale(Builder *builder, Span token);
int64_t build_duration(Builder *builder, Span token);
int64_t build_timestamp(Builder *builder, Span token);
df_str build_text(Builder *builder, Span token);
df_str build_raw_text(Builder *builder, Span token);
