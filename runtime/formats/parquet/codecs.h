/* How pages are compressed. */
#pragma once

#include "runtime/formats/binary/compression.h"

typedef struct parquet_packing {
    int number;
    const char *name;    /* As the format spells it. */
    const char *setting; /* For `compression:`. NULL if it is not written. */
    bool is_supported;
    const df_compression *compression; /* NULL for none. */
} parquet_packing;

/* NULL if there is none. */
const parquet_packing *df_parquet_packing(int64_t number);
const parquet_packing *df_parquet_packing_for(df_str setting);
