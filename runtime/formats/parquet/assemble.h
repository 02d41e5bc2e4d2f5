/* Rows from vectors, a field at a time. */
#pragma once

#include "runtime/formats/parquet/column.h"

/* Gives the chunk so many of the vectors' rows, or why they are unreadable. There is a vector for each of the plan's
 * columns. The rows point into those and into the plan. The text of rejected rows is added to the debt. */
void df_parquet_assemble(const parquet_plan *plan, const parquet_vector *vectors, size_t first_row, size_t row_count,
                         parquet_debt *debt, df_chunk *chunk);
