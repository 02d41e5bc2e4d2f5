/* One column of a row group, as pages and as its part of the footer. */
#pragma once

#include "runtime/formats/parquet/codecs.h"
#include "runtime/formats/parquet/shred.h"

/* Appends the pages to `file`, at `offset` in the whole, and the chunk to a list that `footer` is in. Returns what the
 * pages expand to. */
size_t df_parquet_write_column(const parquet_target *target, const parquet_gathered *column,
                               const parquet_packing *packing, df_buffer *file, uint64_t offset, thrift_writer *footer);
