/* Rows of cells on their way from the thread that reads a database to those that make values of them. */
#pragma once

#include <dflow/format.h>

#include "runtime/connectors/capture/table.h"

void df_cells_put_row(df_buffer *rows, const df_str *cells, size_t count, bool deletes);

/* Gives the chunk a row, or a record that is unreadable, for each that was put. Strings may be views into `rows`. */
void df_cells_read_rows(const df_cdc_table *table, const df_type *row, df_str rows, df_chunk *chunk);
