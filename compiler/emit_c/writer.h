/* The inside of an Emitter, for the files that implement emitter.h, types.h and expr.h. */
#pragma once

#include "compiler/base/table.h"
#include "compiler/emit_c/emitter.h"
#include "compiler/graph/fold.h"

/* Lines are linked, so that one can be put in above others, and are indented only when the file is finished. */
typedef struct Line {
    struct Line *next;
    const char *text; /* NULL once it is left out. */
    bool closes, opens;
} Line;

typedef struct Variable {
    const char *name;
    Line *declaration;
    bool is_on_demand; /* The declaration is left out unless the variable is read. */
} Variable;

/* C warns of a label that nothing jumps to. */
typedef struct Label {
    const char *name;
    bool is_used;
} Label;

/* What the statements of a user's handler need. It has `handling`, `stage` and `stamp` in scope. */
typedef struct Effects {
    const Operator *own;
    const char *emit; /* The function that takes its rows. */
} Effects;

typedef struct Definition {
    struct Definition *outer;
    const char *helper; /* Its name, if it may be left out. */
    Line head;          /* Has no text. */
    Line *cursor;       /* The next line goes after this one. */
    Table names;
    Vec(Variable) variables;
    Label fault;
    const Effects *effects; /* NULL but in a handler. */
    bool has_origin, is_dropped;
} Definition;

struct Emitter {
    df_arena *arena;
    const Graph *graph;
    Folder *folder;
    Definition *current;
    Vec(Definition *) finished;
    Vec(const char *) includes;
    IrFunctions externs;
    Table file_names, local_names; /* The second holds those of all definitions. */
    Table memory;
};

/* The place for what is remembered about `subject` under `topic`, which holds NULL at first. */
void **emitter_memory(Emitter *out, const char *topic, const void *subject);

/* The line that was written last. Two marks are equal if nothing was written between them. */
static inline Line *emit_mark(Emitter *out) { return out->current->cursor; }

/* From here on lines go just after `mark`. Returns the place to come back to. */
static inline Line *emit_seek(Emitter *out, Line *mark) {
    Line *before = out->current->cursor;
    out->current->cursor = mark;
    return before;
}

/* A name for a member of a struct that is not yet in `taken`. */
const char *c_member(Emitter *out, Table *taken, const char *name);
/* Adds each name that the definition reads, apart from members, to `names`. */
void collect_mentions(df_arena *arena, const Definition *definition, Table *names);
/* Just past the string or character literal that starts at `text`. */
const char *skip_literal(const char *text);
