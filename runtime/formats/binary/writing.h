/* What the writers of binary records share. Each notes a failure in a df_reading, for the path to the field. */
#pragma once

#include "runtime/formats/reading.h"

/* `holder` is the schema's type, in words. */
DF_COLD bool df_fail_to_hold(df_reading *writing, const char *holder, const df_type *type, const void *value);
/* Fails for a record that would be too long to read. */
bool df_check_record_size(df_reading *writing, size_t size);
/* Ends the writing of a row, with a `reading` whose arena is its own. If that failed, so does the status. */
bool df_end_writing(bool is_written, df_reading *writing, const char *format_name, df_status *status);
