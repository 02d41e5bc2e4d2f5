/* What each name in a file and its imports means, worked out from the checker's sightings of the mended text. */
#pragma once

#include "compiler/lsp/workspace.h"
#include "compiler/syntax/token.h"

typedef enum MentionKind { MENTION_VALUE, MENTION_TYPE, MENTION_FIELD, MENTION_ARGUMENT } MentionKind;

/* A name where it is written. One in a body that is checked for each use has a mention for each, and the `b` of
 * `{ .b }` has two: it reads a field and makes one. What is not known is NULL or has no file. */
typedef struct Mention {
    MentionKind kind;
    AstName name;
    Span declaration;     /* The name that declares it. Fields are structural, and have none. */
    const Entity *entity; /* What it names, or what an argument is given to. */
    const Type *type;
    const Stream *stream; /* That it names, or that its call gives. */
    const Type *record;   /* That a field is of. */
    bool makes_field;
    Scope scope;
    const Sighting *sighting; /* Of the expression or type that it is written in. */
} Mention;

typedef struct Analysis {
    df_arena *arena;
    const SourceFile *source;
    Tokens tokens;
    Editor editor;
    Checker *checker;
    Diags diags;
    Vec(Mention) mentions;
    Table expressions; /* What was sighted of each, by its syntax. */
} Analysis;

Analysis *analyse(df_arena *arena, const Workspace *workspace, const SourceFile *source);

/* The most telling mention whose name holds or touches that byte of the source, or NULL. */
const Mention *analysis_mention_at(const Analysis *analysis, uint32_t offset);
/* The most telling sighting, or NULL. */
const Sighting *analysis_sighting_of(const Analysis *analysis, const AstExpr *expr);
const Type *analysis_type_of(const Analysis *analysis, const AstExpr *expr);
const Entity *analysis_callee_of(const Analysis *analysis, const AstExpr *call);

/* Where a mention's name is declared, or where its field was made. It may be in the library, or have no file. */
Span analysis_definition(const Analysis *analysis, const Mention *mention);

const Type *type_of_value(Checker *checker, Value value);
/* The record whose fields a value of that type has, or NULL. */
const Type *fields_of_type(const Type *type);

static inline bool is_known(const Type *type) { return type && !type_is_error(type); }
static inline bool is_same_place(Span a, Span b) { return a.file == b.file && a.start == b.start; }
static inline bool is_declaration(const Mention *mention) {
    return is_same_place(mention->name.span, mention->declaration);
}
