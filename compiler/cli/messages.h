/* All that a command says on standard error. */
#pragma once

#include <dflow/status.h>

#include "compiler/base/diag.h"

/* From now on each is a line of a job's JSON log. */
void messages_become_json(void);

/* Prints `error: ...` on standard error and returns `code`. */
DF_PRINTF(2) int command_fail(df_code code, const char *format, ...);
/* Prints the failure, if it is one, clears it and returns its code. */
int command_finish(df_status *status);
/* Sorts findings and prints them. Returns the exit status. */
int front_end_print(Diags *diags);
