/* All that the checker does for an editor: it reads unsaved text, mends what does not parse, and notes what it sees.
 * Without an editor, the `note_` functions do nothing. */
#pragma once

#include "compiler/checker/calls.h"

typedef enum SightingKind { SIGHTING_EXPR, SIGHTING_TYPE, SIGHTING_BINDING, SIGHTING_CALL } SightingKind;

/* A piece of the user's syntax, as checked. A body that is checked for each use is sighted as often. */
typedef struct Sighting {
    SightingKind kind;
    Scope scope;
    union {
        struct {
            const AstExpr *syntax;
            Value value;
            const Type *expected;
        } expr;
        struct {
            const AstType *syntax;
            const Type *resolved;
        } type;
        const Binding *binding;
        const Call *call; /* With its overload chosen, if it got that far. */
    };
} Sighting;

typedef struct Editor {
    /* The editor's text of a file, or NULL to read it from disk. */
    const SourceFile *(*find_unsaved)(const void *context, df_arena *arena, const char *path);
    const void *context;

    /* If set, files are mended, so the findings are not those of the text, and the rest is filled in. */
    bool wants_sightings;
    Vec(Sighting) sightings;
    Checker *checker; /* When it has finished, for looking up names in a sighting's scope. */
} Editor;

const AstFile *parse_module(Checker *checker, const SourceFile *source);
/* NULL unless the editor has the file open. */
const SourceFile *find_unsaved(const Checker *checker, const char *path);

void note_expr(Checker *checker, const AstExpr *syntax, Value value, const Type *expected);
void note_type(Checker *checker, const AstType *syntax, const Type *resolved);
void note_binding(Checker *checker, const Binding *binding);
void note_call(Checker *checker, const Call *call);
