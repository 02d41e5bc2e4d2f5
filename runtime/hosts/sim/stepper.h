/* A host with one thread and a clock that moves only when told to. Its caller feeds the sources, and runs the job until
 * nothing is left to do. */
#pragma once

#include "runtime/engine/execution.h"

typedef struct df_stepper {
    df_scheduler scheduler;
    df_execution execution;
    int64_t clock;
    struct df_stepped_task *tasks; /* NULL between passes. */
} df_stepper;

/* Whatever they return, they are matched by `close` and `close_pass`. The clock starts at 1970. */
bool df_stepper_open(df_stepper *stepper, const df_job_plan *job, df_execution_options options, df_status *status);
bool df_stepper_open_pass(df_stepper *stepper, uint32_t pass, df_status *status);
void df_stepper_close_pass(df_stepper *stepper);
void df_stepper_close(df_stepper *stepper);

/* Has every source look for input, and runs tasks until none has anything to do. */
bool df_stepper_settle(df_stepper *stepper, df_status *status);
/* Moves every watermark and the clock forward to that time, and settles. */
bool df_stepper_advance(df_stepper *stepper, int64_t time, df_status *status);
/* Takes a checkpoint, ends the job and starts it again from that. It has one pass, and somewhere to keep checkpoints.
 */
bool df_stepper_restart(df_stepper *stepper, df_status *status);
