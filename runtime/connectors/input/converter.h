/* Turns bytes into other bytes, a piece at a time: decompression, or a change of encoding. It does no I/O. */
#pragma once

#include <dflow/status.h>

/* Any converter can make progress with this much room. */
enum { DF_LEAST_ROOM = 64 };

/* A converter moves both pointers past what it has used. */
typedef struct df_flow {
    const char *input, *input_end;
    char *output, *output_end;
    bool last;        /* No input follows this. */
    const char *name; /* Of the input, for failures. */
} df_flow;

typedef struct df_converter df_converter;

struct df_converter {
    /* If it uses no input and gives no output, it needs more input; or with `last`, it has ended properly. */
    bool (*convert)(df_converter *converter, df_flow *flow, df_status *status);
    void (*free)(df_converter *converter);
};

/* Both read any number of members or frames, one after the other. */
df_converter *df_gzip_reader(void);
df_converter *df_zstd_reader(void);

/* From `encoding` to UTF-8. NULL, with DF_BAD_USAGE, if there is no such encoding. */
df_converter *df_transcoder(const char *encoding, df_status *status);
bool df_encoding_is_utf8(const char *encoding);
