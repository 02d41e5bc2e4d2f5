/* Avro's schemas. All of one lives in an arena, and it may contain itself. */
#pragma once

#include "runtime/formats/binary/scalars.h"

enum { AVRO_MAX_SCHEMA_BYTES = 4 << 20, AVRO_MAX_PLAN_STEPS = 200000 };

typedef enum avro_kind {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_INT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    AVRO_STRING,
    AVRO_RECORD,
    AVRO_ENUM,
    AVRO_FIXED,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_UNION,
} avro_kind;

typedef enum avro_meaning { AVRO_PLAIN, AVRO_DECIMAL, AVRO_UUID, AVRO_DURATION } avro_meaning;

typedef struct avro_schema avro_schema;

/* A record's field, an enum's symbol or a union's branch. */
typedef struct avro_member {
    df_str name;
    const avro_schema *schema;
    df_str fallback, aliases; /* JSON, or absent. */
} avro_member;

struct avro_schema {
    avro_kind kind;
    const char *full_name, *logical_name; /* Either may be NULL. */
    df_measure measure;                   /* Of an int or a long. */
    avro_meaning meaning;                 /* Of bytes or a fixed. */
    int precision, scale;
    size_t size; /* Of a fixed. */
    const avro_schema *item;
    avro_member *members;
    size_t member_count;
};

/* The last of the texts, which may use the names that those before it define. They must last as long as the schema.
 * NULL after a failure. */
const avro_schema *df_avro_parse(df_reading *reading, const df_str *texts, size_t count);
/* The text of the schema that holds every value of the type. */
df_str df_avro_derive(df_arena *arena, const df_type *type);

/* For messages: "`long` (timestamp-micros)". */
const char *df_avro_phrase(df_arena *arena, const avro_schema *schema);
/* NULL if there is none. */
const avro_member *df_avro_member(const avro_schema *schema, df_str name);
