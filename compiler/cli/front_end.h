/* From the paths and rules that a command is given to checked graphs, with what is wrong printed on the way. */
#pragma once

#include <dflow/status.h>

#include "compiler/cli/options.h"
#include "compiler/review/check.h"

/* For a command that goes on to use the graph: checks `path` and prints the findings on standard error. Returns the
 * exit status, and sets `*graph` if that is 0. */
int front_end_load(df_arena *arena, const char *path, Purpose purpose, RuleSet allowed, const Graph **graph);

/* The rest print what is wrong, if anything, and return the exit status. */
int front_end_read(df_arena *arena, const char *path, const SourceFile **source);
int front_end_find_rule(const char *name, const Rule **rule);
/* The rules that the values of `--allow` name. */
int front_end_allowed_rules(Words names, RuleSet *allowed);
/* Each file among `paths`, and the .dflow files under each folder in order of name. Hidden ones are passed over. */
int front_end_find_files(df_arena *arena, Words paths, Words *files);
