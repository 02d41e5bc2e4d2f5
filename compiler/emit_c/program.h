/* A plan as one C file. */
#pragma once

#include "compiler/emit_c/emitter.h"
#include "compiler/plan/plan.h"

/* Defines the stages, and a `df_program` that launches them. Returns its name. */
const char *emit_program(Emitter *out, const Plan *plan);
/* A `main` that runs it as a native job. */
void emit_main(Emitter *out, const char *program);
/* In place of that, for a library: `df_job_program`, by which its host finds it. */
void emit_export(Emitter *out, const char *program);
