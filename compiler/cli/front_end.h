/* From a path to a checked graph: parsing, names, types, elaboration and the rules. Every command starts here. */
#pragma once

#include <dflow/status.h>

#include "compiler/base/diag.h"
#include "compiler/cli/options.h"
#include "compiler/graph/graph.h"

typedef enum Purpose {
    PURPOSE_CHECK, /* A file needs a sink only if it has a source. */
    PURPOSE_BUILD, /* It always needs one. */
    PURPOSE_TEST,  /* It needs none, and nothing is unused. */
} Purpose;

typedef struct FrontEnd {
    df_arena *arena;
    Purpose purpose;
    RuleSet allowed;
    Diags *diags; /* Gains the findings that are not allowed, in no particular order. */
} FrontEnd;

/* NULL if the file has an error. */
const Graph *front_end_check(const FrontEnd *front_end, const SourceFile *source);

/* For a command that goes on to use the graph: checks `path` and prints the findings on standard error. Returns the
 * exit status, and sets `*graph` if that is 0. */
int front_end_load(df_arena *arena, const char *path, Purpose purpose, RuleSet allowed, const Graph **graph);
/* Sorts findings and prints them on standard error. Returns the exit status. */
int front_end_print(Diags *diags);

/* These two print what is wrong and return the exit status. */
/* The rules that the values of `--allow` name. */
int front_end_allowed_rules(Words names, RuleSet *allowed);
/* Each file among `paths`, and the .dflow files under each folder in order of name. Hidden ones are passed over. */
int front_end_find_files(df_arena *arena, Words paths, Words *files);
