/* Using a format as a job does. */
#pragma once

#include "tests/fuzz/support/outcome.h"
#include "tests/unit/formats/harness.h"

typedef struct Codec {
    const df_format *format;
    const df_type *row;
    const void *configured; /* NULL if the settings were refused. */
    void *portable_decoder, *vector_decoder;
} Codec;

Codec codec_of(df_arena *arena, Reader reader);
/* For all runs. It keeps its decoders from one input to the next, as a job does. */
Codec lasting_codec(Reader reader);

/* The plain way is all zero. */
typedef struct Way {
    size_t chunk_bytes;         /* 0 for one chunk. */
    df_decode_function *decode; /* In place of the format's own. */
    bool uses_vectors;
    uint64_t first_row; /* For a format with an index. */
} Way;

Outcome read_file(Codec codec, df_str file, Way way);
/* Each part of the input is a message. */
Outcome read_messages(Codec codec, df_str input);

/* A file of the rows that can be written, which are added to `*written`. */
df_str write_file(df_arena *arena, Codec codec, const Outcome *rows, Outcome *written);

/* Both require what their names say. */
void require_same_file(const Outcome *expected, Codec codec, df_str file, Way way, const char *how);
void require_round_trip(df_arena *arena, Codec codec, const Outcome *rows);
