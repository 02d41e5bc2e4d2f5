/* What the emitters of stages and steps share. Each step is an inline function that calls the steps after it, so a
 * chain becomes the body of one loop, with its row in locals. */
#pragma once

#include "compiler/emit_c/expr.h"
#include "compiler/emit_c/types.h"
#include "compiler/plan/plan.h"

/* The C names of a hash table's entries. */
typedef struct EntryNames {
    const char *type, *has_key;
} EntryNames;

typedef struct AggregateNames {
    EntryNames group;
    const char *aggregator;
    const char *queued_row, *add_queued; /* NULL if rows are never queued. */
} AggregateNames;

/* Definitions that more than one stage uses, each made on first use. */
typedef struct Program {
    Emitter *out;
    const Plan *plan;
    AggregateNames *aggregates; /* By stage. */
    const char **formats;       /* By stage: a df_format_plan. */
    EntryNames *lookups;        /* By slot. */
} Program;

/* The functions of some steps, defined and ready to be called. */
typedef struct Callees {
    Steps steps;
    const char **names;
    unsigned stamp;
} Callees;

Callees emit_steps(Program *program, Steps steps);
/* The steps up to `eventTime`, which take `timed` and `record` in place of a stamp. Returns the first one's name. */
const char *emit_first_loop_steps(Program *program, const Step *first);

/* Passes `row` to each, and returns false if one fails. */
void emit_calls(Emitter *out, Callees callees, const char *row);
/* The same, and then returns true. */
void emit_tail_calls(Emitter *out, Callees callees, const char *row);

/* A name for file scope from a role and the declaration that the node stands in. */
const char *c_node_name(Emitter *out, const char *role, const Node *node);
/* Starts a definition, with a comment that quotes the node's call. */
void emit_heading(Emitter *out, const char *prefix, const Node *node);
/* What stands before the result type of a step's function. */
const char *c_step_linkage(const Step *step);
/* Starts a step's function, and returns its name. */
const char *emit_step_start(Emitter *out, const Step *step, const char *role);
/* Starts a static function whose parameters may go unused. Both return its name. */
const char *emit_function_start(Emitter *out, const Node *node, const char *result, const char *role,
                                const char *parameters);
const char *emit_function_end(Emitter *out, const char *name);
/* Declares `context` from `stage`. */
void emit_context(Emitter *out);
/* Ends a function that has `stage`. A fault in it is reported with `row`, unless `type` is NULL. */
void emit_stage_function_end(Emitter *out, const Type *type, const char *row);
/* Declares a variable, if it is used, for the value that a df_str holds. */
void emit_unpacked(Emitter *out, const Type *type, const char *name, const char *bytes);

const char *emit_lambda(Emitter *out, IrLambda lambda, const char *argument);
/* The value of an argument that is fixed at launch, or `otherwise` where it is absent or null. */
const char *emit_argument(Emitter *out, const Builtin *call, const char *name, const char *otherwise);
/* The initialiser of a df_windows. */
const char *emit_windows(Emitter *out, const Node *window);
/* Of `row`, whatever its type. */
const char *c_hash_of_row(Emitter *out, const Type *type);
const char *c_stamp_parts(Emitter *out, unsigned parts);
/* The df_format_plan of a source's or sink's stage, which the launch fills in. */
const char *c_format(Program *program, const Stage *stage);

/* Defines `struct { hash; key; payload }`, and the df_has_key that finds it by a pointer to a key. */
EntryNames emit_entry(Emitter *out, const Node *node, const char *role, const Type *key, const char *payload);

/* Counts the row that a step writes to the edge. */
void emit_row_count(Emitter *out, const Edge *edge);
