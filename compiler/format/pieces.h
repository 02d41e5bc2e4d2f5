/* A file as the formatter sees it: a row of pieces, each a token or a whole string, with a gap before each. The tree
 * says what part a piece plays, and that says what its gap holds. */
#pragma once

#include "compiler/syntax/token.h"

/* Where a run of pieces can be split, loosest first. */
typedef enum Joint {
    JOINT_BODY, /* The `{` of statements or members. */
    JOINT_HANG, /* `=`, `+=`, `-=` and `=>`: what follows may hang on the next line. */
    JOINT_PIPE,
    JOINT_IF, /* Of an expression. */
    JOINT_OR,
    JOINT_AND,
    JOINT_COMPARISON,
    JOINT_COALESCE,
    JOINT_SUM,
    JOINT_PRODUCT,
    JOINT_NONE,
} Joint;

typedef struct Piece {
    uint32_t start, end;
    uint32_t width; /* In code points. */
    /* Of an opening bracket, its closer and the reverse. In an expression, `if` has its `then`, which has its `else`.
     */
    uint32_t partner;
    TokenKind kind;
    Joint joint;
    bool starts_item;    /* An attribute, declaration, member or statement. */
    bool starts_operand; /* So a `.`, `!`, `[` or `(` does not continue what is before it. */
    bool is_branch;      /* The `then` or `else` of an expression. */

    /* The gap. */
    uint32_t first_comment, comment_count;
    uint8_t spaces; /* If it does not break. */
    bool breaks;    /* At first, the breaks that are kept or required. The layout adds to them and removes none. */
} Piece;

/* Over the same pieces, two trees are equal if their nodes are. */
typedef struct TreeNode {
    uint32_t kind, first, end;
} TreeNode;

typedef struct Pieces {
    df_arena *arena;
    const SourceFile *source;
    Piece *items;
    size_t count;       /* The last one is TOKEN_END. */
    Vec(Span) comments; /* Those in gaps, without white space at their ends. */

    /* What formatting must not change. */
    Vec(Span) lexemes; /* Every token and comment, those inside strings too. */
    Vec(TreeNode) nodes;
} Pieces;

/* `file` has no syntax error. */
Pieces pieces_of(df_arena *arena, const AstFile *file);

static inline bool piece_is_operator(const Piece *piece) {
    return piece->joint == JOINT_PIPE || (piece->joint >= JOINT_OR && piece->joint < JOINT_NONE);
}

/* The `<` and `>` of type arguments are brackets too. */
static inline bool piece_opens(const Piece *piece) {
    return token_opens(piece->kind) || (piece->kind == TOKEN_LESS && !piece_is_operator(piece));
}

static inline bool piece_closes(const Piece *piece) {
    return token_closes(piece->kind) || (piece->kind == TOKEN_GREATER && !piece_is_operator(piece));
}
