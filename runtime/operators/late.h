/* The warning about rows that were late. */
#pragma once

#include <dflow/job.h>

/* `raised_by` is the place of the row that raised the watermark, as the user knows it, or NULL. */
void df_describe_late_rows(df_buffer *text, const df_late_plan *plan, df_late_rows late, const char *raised_by);
