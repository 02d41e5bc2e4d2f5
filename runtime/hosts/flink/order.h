#pragma once

#include <dflow/job.h>

/* Files without a `lag` are read one after another, by name. Whether that shows in this source's results: in the order
 * of what is printed or written to one file, or in the rows of an operator that goes by order of arrival. */
bool df_order_of_splits_shows(const df_job_plan *job, uint32_t source);
