/* The loops that feed rows to a stage's chain. */
#pragma once

#include "compiler/emit_c/chain.h"

/* Each defines a function for the plan in dflow/job.h, and returns its name. */
const char *emit_first_loop(Program *program, const Stage *source, const Branch *branch);
const char *emit_branch_loop(Program *program, const Stage *source, const Branch *branch);
const char *emit_batch_loop(Program *program, const Stage *stage);

typedef struct SortNames {
    const char *item, *read, *compare, *run;
} SortNames;

SortNames emit_sort(Program *program, const Stage *stage);
