/* Parquet has no type for a duration. Arrow and Spark write one as a plain number, and give its unit in a note in the
 * footer that holds their own schema. The leaves of those schemas are the file's columns, in the same order. */
#pragma once

#include "runtime/formats/parquet/schema.h"

#define PARQUET_ARROW_NOTE "ARROW:schema"

/* Gives a measure to the columns that the note calls durations. A note that makes no sense changes nothing. */
void df_parquet_find_durations(const parquet_schema *schema, df_str key, df_str value);
