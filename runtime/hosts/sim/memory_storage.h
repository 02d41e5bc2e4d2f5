/* Storage in memory, which outlasts the jobs that use it and can be made to fail. There is one for the process, and one
 * thread uses it. */
#pragma once

#include "runtime/storage/storage.h"

df_storage *df_memory_storage_open(const char *place, df_status *status);
/* Forgets every object, and any fault that was planned. */
void df_memory_storage_reset(void);

/* So many calls from now, one fails. It takes effect first, or in part, if `takes_effect`. With `is_crash` all later
 * calls fail too, to no effect, as if the process had died there. A negative count plans no fault, and ends a crash. */
void df_memory_storage_plan_fault(int64_t calls_before, bool takes_effect, bool is_crash);
bool df_memory_storage_has_failed(void);

/* Visits each published object. False if a part file was ever replaced. */
typedef void df_visit_object(void *context, const char *place, const char *name, const df_buffer *bytes);
bool df_memory_storage_visit(df_visit_object *visit, void *context);
