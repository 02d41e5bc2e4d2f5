/* From a path to a checked graph: parsing, names, types, elaboration and the rules. Every command starts here. */
#pragma once

#include <dflow/status.h>

#include "compiler/base/diag.h"
#include "compiler/cli/options.h"
#include "compiler/rules/incompatible_state.h"
#include "compiler/rules/rules.h"

typedef struct FrontEnd {
    df_arena *arena;
    Purpose purpose;
    RuleSet allowed;
    Diags *diags;           /* Gains the findings that are not allowed, in no particular order. */
    const Version *against; /* May be NULL. */
    struct Editor *editor;  /* So may this. */
} FrontEnd;

/* NULL if the file has an error. */
const Graph *front_end_check(const FrontEnd *front_end, const SourceFile *source);

/* For a command that goes on to use the graph: checks `path` and prints the findings on standard error. Returns the
 * exit status, and sets `*graph` if that is 0. */
int front_end_load(df_arena *arena, const char *path, Purpose purpose, RuleSet allowed, const Graph **graph);
/* Sorts findings and prints them on standard error. Returns the exit status. */
int front_end_print(Diags *diags);

/* The rest print what is wrong, if anything, and return the exit status. */
int front_end_read(df_arena *arena, const char *path, const SourceFile **source);
int front_end_find_rule(const char *name, Rule *rule);
/* The rules that the values of `--allow` name. */
int front_end_allowed_rules(Words names, RuleSet *allowed);
/* Each file among `paths`, and the .dflow files under each folder in order of name. Hidden ones are passed over. */
int front_end_find_files(df_arena *arena, Words paths, Words *files);
