/* A test's steps as C, over dflow/testing.h. */
#pragma once

#include "compiler/emit_c/emitter.h"
#include "compiler/graph/fold.h"

/* Why the test cannot run, with the place; or NULL if it can. */
const char *test_refusal(df_arena *arena, Folder *folder, const Test *test);

/* Defines the test's functions, and returns the initialiser of its df_test_plan. Of the params that it gives, only
 * those among the globals of `bench` are set. */
const char *emit_test(Emitter *out, Folder *folder, const Graph *pipeline, const Graph *bench, const char *program,
                      const Test *test);
