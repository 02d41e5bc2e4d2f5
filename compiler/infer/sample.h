/* The start of the file that a pipeline is inferred from, as a job would see it. */
#pragma once

#include <dflow/format.h>

#include "runtime/connectors/file/spool.h"

enum { SAMPLE_MIB = 64 };

typedef struct Sample {
    const char *path;
    df_spool *spool;        /* Of a pipe, or NULL. */
    df_stored_input stored; /* For reading by position. */
    bool is_open;

    /* Once it is loaded. */
    df_str text;
    bool is_whole;
    const char *encoding; /* NULL for UTF-8, or where there is a byte order mark. */
    df_buffer storage;
} Sample;

/* Close it even after a failure. */
bool sample_open(Sample *sample, const char *path, df_status *status);
void sample_close(Sample *sample);

bool sample_is_parquet(const Sample *sample);
df_random_input sample_random_input(const Sample *sample);
/* Reads up to SAMPLE_MIB, expanded and in UTF-8. */
bool sample_load(Sample *sample, const char *encoding, df_status *status);
/* Without its byte order mark. */
df_str sample_unmarked_text(const Sample *sample);
/* `line` counts from 0. Returns false. */
bool sample_fail(const Sample *sample, uint64_t line, df_str reason, df_status *status);
/* Calls the format's `read_preamble`, and names the place of a failure. */
bool sample_read_preamble(const Sample *sample, const df_format *format, const void *codec, df_arena *arena,
                          df_preamble *preamble, df_status *status);
