/* A plan pairs each part of a schema with the part of a row that it is read into or written from. It is made once, and
 * is then read-only. */
#pragma once

#include "runtime/formats/avro/schema.h"
#include "runtime/formats/binary/decoding.h"
#include "runtime/formats/binary/varint.h"
#include "runtime/formats/binary/writing.h"

typedef enum avro_action {
    AVRO_CONVERT,  /* As the kind of its schema says. */
    AVRO_SKIP,     /* A field that the row does not declare. */
    AVRO_FALLBACK, /* A field that only one side has: `fallback` stands for its bytes. */
    AVRO_REFUSE,   /* A branch of a union that the type cannot hold. */
} avro_action;

typedef struct avro_step {
    avro_action action;
    const avro_schema *schema;
    const df_type *type; /* Perhaps optional. */
    df_str name;         /* Of a field, as is the offset. */
    size_t offset;
    struct avro_step *parts; /* For fields or branches, or the one for items or for the fallback. */
    size_t part_count;
    df_str fallback;
    const char *refusal;
    int64_t branch, null_branch; /* In writing a union. The second is -1 if it has no null. */
} avro_step;

/* Both give NULL after a failure. `own` is the job's schema, for its defaults and aliases, or NULL. */
const avro_step *df_avro_plan_reading(df_reading *reading, const avro_schema *written, const avro_schema *own,
                                      const df_type *row);
const avro_step *df_avro_plan_writing(df_reading *reading, const avro_schema *schema, const df_type *row);

bool df_avro_read(df_decoding *decoding, df_cursor *cursor, const avro_step *step, void *value);
/* Fails only if the bytes are damaged. */
bool df_avro_skip(df_decoding *decoding, df_cursor *cursor, const avro_schema *schema, int depth);
bool df_avro_write(df_reading *writing, df_buffer *bytes, const avro_step *step, const void *value);
/* The bytes of a field's default. */
bool df_avro_encode_default(df_reading *reading, const avro_member *field, df_str *bytes);

DF_INLINE bool df_avro_get_long(df_cursor *cursor, int64_t *value) {
    uint64_t bits;
    bool is_whole = df_varint_get(cursor, &bits);
    *value = df_unzigzag(bits);
    return is_whole;
}

DF_INLINE bool df_avro_get_bytes(df_cursor *cursor, df_str *bytes) {
    int64_t size;
    return df_avro_get_long(cursor, &size) && size >= 0 && df_cursor_take(cursor, (uint64_t)size, bytes);
}

DF_INLINE void df_avro_put_long(df_buffer *bytes, int64_t value) { df_varint_put(bytes, df_zigzag(value)); }

DF_INLINE void df_avro_put_bytes(df_buffer *bytes, df_str value) {
    df_avro_put_long(bytes, (int64_t)value.size);
    df_buffer_append(bytes, value.data, value.size);
}
