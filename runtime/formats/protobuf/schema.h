/* The messages and enums of a .proto file and its imports, or of a descriptor set. All of it lives in one arena. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/list.h>
#include <dflow/status.h>

#include "runtime/formats/binary/registry.h"

/* Numbered as in descriptor.proto. */
typedef enum proto_kind {
    PROTO_NAMED, /* A message or an enum, until its name is looked up. */
    PROTO_DOUBLE,
    PROTO_FLOAT,
    PROTO_INT64,
    PROTO_UINT64,
    PROTO_INT32,
    PROTO_FIXED64,
    PROTO_FIXED32,
    PROTO_BOOL,
    PROTO_STRING,
    PROTO_GROUP,
    PROTO_MESSAGE,
    PROTO_BYTES,
    PROTO_UINT32,
    PROTO_ENUM,
    PROTO_SFIXED32,
    PROTO_SFIXED64,
    PROTO_SINT32,
    PROTO_SINT64,
    PROTO_KIND_COUNT,
} proto_kind;

extern const char *const df_proto_kind_names[PROTO_KIND_COUNT];

/* A field of a message, or a value of an enum. */
typedef struct proto_field {
    struct proto_field *next;
    const char *name, *type_name;
    int64_t number;
    proto_kind kind;
    bool is_repeated, is_packed, is_required;
    bool has_presence; /* Zero is not the same as absent. A message always has it. */
    uint32_t oneof;    /* From 1, or 0 for none. */
    df_str fallback;   /* Its `default`. The data is NULL if it has none. */
} proto_field;

typedef struct proto_type {
    struct proto_type *next;
    const char *full_name;
    bool is_enum, is_map_entry;
    bool is_main;        /* At the top of the file that was named, or of a set's last file. */
    proto_field *fields; /* The last first. */
} proto_type;

typedef struct proto_schema {
    df_arena *arena;
    proto_type *types;
    const char *missing_import;       /* The first. That matters only if a type is missed too. */
    const df_registry_schema *source; /* The main file and its imports. NULL for a descriptor set. */
} proto_schema;

/* Tells the two kinds of file by their contents. Fails with DF_BAD_USAGE. */
bool df_proto_load(proto_schema *schema, const char *path, df_status *status);
/* As protoc looks a name up: from the innermost scope outwards. NULL if there is none. */
const proto_type *df_proto_find(const proto_schema *schema, const char *scope, const char *name);

/* For the two readers. */

proto_type *df_proto_add_type(proto_schema *schema, const char *scope, const char *name);
proto_field *df_proto_add_field(proto_schema *schema, proto_type *type, proto_field field);
/* Undoes the escapes of a string literal, which is without its quotes. */
df_str df_proto_unescape(df_arena *arena, df_str literal);
/* `text` ends in a zero byte. Appends a `const char *` to `imports` for each. */
bool df_proto_parse(proto_schema *schema, const char *path, const char *text, bool is_main, df_buffer *imports,
                    df_status *status);
/* False, and nothing is added, unless the bytes are a descriptor set. */
bool df_proto_read_descriptors(proto_schema *schema, df_str bytes);
