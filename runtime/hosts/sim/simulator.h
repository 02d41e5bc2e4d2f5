/* A host on one thread, in which a seed decides all that the other leaves to chance: which task runs next and for how
 * long, the sizes of rings and chunks, the clock, lost notices, failed and torn writes, crashes and stops. After each
 * of those the job is started again, perhaps at another parallelism or with the other store, until it finishes. */
#pragma once

#include "runtime/engine/execution.h"

typedef struct df_simulation {
    df_barrier_mode mode;
    uint32_t life_count;     /* One more than the crashes, failures and stops. */
    uint32_t restored_count; /* The lives that started from a checkpoint. */
    uint64_t checkpoint_count;
} df_simulation;

/* The job's output is then in the memory storage. `trace` may be NULL. */
bool df_simulate(const df_job_plan *job, uint64_t seed, df_log *trace, df_simulation *simulation, df_status *status);

/* Stands in for `df_main`: `JOB FIRST_SEED COUNT [trace]` prints a line on each seed, followed by the job's output. */
int df_simulator_main(const df_program *program, int argc, char **argv);
