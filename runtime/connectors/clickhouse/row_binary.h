/* Values in the format RowBinary. ClickHouse's text formats would wrap numbers round and misread some floats. */
#pragma once

#include <dflow/buffer.h>

#include "runtime/connectors/clickhouse/types.h"

/* Takes one value in the format of dflow/wire.h, and appends it. Returns why it cannot, or NULL. */
const char *df_row_binary_put(df_buffer *bytes, df_arena *scratch, const df_clickhouse_value *plan, df_cursor *value);

void df_row_binary_put_string(df_buffer *bytes, df_str text);
