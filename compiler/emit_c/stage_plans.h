/* The part of a launch that describes the job to the runtime: see dflow/job.h. */
#pragma once

#include "compiler/emit_c/chain.h"

/* Inside the launch function. Defines each stage's code above it, and returns the name of the df_job_plan. */
const char *emit_job_plan(Program *program);
