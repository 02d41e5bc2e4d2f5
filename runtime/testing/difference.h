/* How two collections of rows differ, in any order and counting repeats. */
#pragma once

#include <dflow/testing.h>

typedef struct df_compared_row {
    df_described compared, shown;
} df_compared_row;

typedef struct df_compared_rows {
    df_compared_row *items;
    size_t count;
} df_compared_rows;

/* Sorts both, and leaves in each only the rows that the other lacks. */
void df_drop_common_rows(df_compared_rows *expected, df_compared_rows *actual);
/* Appends an indented line for each of the first rows. */
void df_write_rows(df_buffer *report, const char *label, df_compared_rows rows);
void df_write_value(df_buffer *report, const char *label, df_described value);
