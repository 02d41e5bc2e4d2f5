/* What the parts of `avro()` share: format.c has its table and its messages. */
#pragma once

#include "runtime/formats/avro/plan.h"
#include "runtime/formats/binary/compression.h"
#include "runtime/formats/binary/registry.h"

#define AVRO_MAGIC "Obj\1"
enum { AVRO_SYNC_BYTES = 16 };

/* What Avro calls a codec. */
typedef struct avro_packing {
    const char *name, *setting; /* In a file's header, and for `compression:`. */
    const df_compression *compression;
} avro_packing;

typedef struct avro_codec {
    df_style style;
    const df_type *row;
    const df_registry *registry; /* Or NULL. */
    const avro_schema *own;      /* From `schema:`, or NULL. */

    /* For writing. */
    df_str schema_text;
    const avro_step *writing; /* NULL if the rows do not fit `own`, which matters only to a sink. */
    const char *misfit;
    const avro_packing *packing;
    char sync[AVRO_SYNC_BYTES];
    uint32_t id; /* In the registry. */
} avro_codec;

typedef struct avro_decoder {
    const avro_codec *codec;
    df_buffer expanded;
    df_arena arena;  /* Of the schemas that messages have named. */
    df_buffer known; /* Those schemas. */
} avro_decoder;

/* Both give NULL if there is none. */
const avro_packing *df_avro_packing_named(df_str name);
const avro_packing *df_avro_packing_for(df_str setting);
/* Only Snappy's blocks end with a checksum, of what they expand to. */
uint32_t df_avro_snappy_checksum(df_str bytes);

void df_avro_choose_sync(avro_codec *codec);
/* The text of the schema in the header of `file`, which starts as a container does. False if that is damaged. */
bool df_avro_find_schema(df_str file, df_str *schema);

/* As in df_format. */
bool df_avro_read_header(const void *codec, df_arena *arena, df_str text, bool last, df_preamble *preamble,
                         df_status *status);
size_t df_avro_find_block(const void *layout, df_str text);
df_decode_function df_avro_decode_blocks;
void df_avro_write_header(const void *codec, df_buffer *text);
bool df_avro_encode_row(const void *codec, df_buffer *rows, const void *row, df_status *status);
void df_avro_write_blocks(const void *codec, df_buffer *index, df_buffer *text, df_str rows);
