/* Writes a large file past the page cache. For what is seldom read back, filling that cache costs more than all the
 * rest. */
#pragma once

#include <dflow/base.h>

/* It starts zeroed. */
typedef struct df_direct_writer {
    uint64_t size;
    char *block; /* NULL while the file is small. */
    size_t held;
} df_direct_writer;

/* Both set errno if they fail. Where the file system cannot do it, they write in the ordinary way. */
bool df_direct_write(df_direct_writer *writer, int descriptor, const char *bytes, size_t size);
bool df_direct_finish(df_direct_writer *writer, int descriptor);
void df_direct_free(df_direct_writer *writer);
