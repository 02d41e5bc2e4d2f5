/* A plan pairs the fields of a message with those of a record, for both reading and writing. It is read-only. */
#pragma once

#include "runtime/formats/binary/decoding.h"
#include "runtime/formats/binary/scalars.h"
#include "runtime/formats/binary/writing.h"
#include "runtime/formats/protobuf/schema.h"
#include "runtime/formats/protobuf/wire.h"

enum { PROTO_INDEXED_NUMBERS = 128 };

/* What a message stands for. */
typedef enum proto_meaning {
    PROTO_RECORD,
    PROTO_WRAPPER, /* Its one field, which is planned as a record's first. */
    PROTO_TIME,    /* Planned as a `proto_time`. */
    PROTO_STRUCT,  /* These three are JSON. */
    PROTO_VALUE,
    PROTO_LIST_VALUE,
} proto_meaning;

typedef struct proto_time {
    int64_t seconds, nanos;
} proto_time;

typedef struct proto_plan proto_plan;

typedef struct proto_step {
    proto_field field; /* Its kind is not PROTO_NAMED. */
    proto_wire wire;   /* Of one value. */
    const proto_type *named;
    df_str name;
    size_t offset;
    const df_type *type;    /* NULL for an undeclared field, which is here because it can displace one in its oneof. */
    const df_type *element; /* `type`, or its items if the field is repeated. Either may be optional. */
    proto_meaning meaning;
    const proto_plan *message;
    proto_item absent; /* What stands in if the field is absent. Its number is 0 if nothing does. */
} proto_step;

struct proto_plan {
    const proto_type *type;
    proto_step *steps; /* By number. */
    size_t step_count;
    const proto_step *by_number[PROTO_INDEXED_NUMBERS];
};

/* NULL after a failure. If the rows can be read but not written, `*misfit` says why. */
const proto_plan *df_proto_plan(df_reading *reading, const proto_schema *schema, const proto_type *message,
                                const df_type *row, const char **misfit);
/* Of a value of that kind. A name is taken for a message's. */
proto_wire df_proto_wire_of(proto_kind kind);
/* The bits on the wire for a number of an integer kind or an enum. False if the kind cannot hold it. */
bool df_proto_bits_of(proto_kind kind, df_decimal number, uint64_t *bits);
/* The number of an enum's value from its name or its digits. */
bool df_proto_number_of(const proto_type *type, df_str name, int64_t *number);

bool df_proto_read(df_decoding *decoding, df_str message, const proto_plan *plan, void *record);
bool df_proto_write(df_reading *writing, df_buffer *bytes, const proto_plan *plan, const void *record);
DF_COLD bool df_proto_fail_damaged(df_reading *reading);

/* For the three meanings that are JSON. */
bool df_proto_read_json(df_reading *reading, df_str message, proto_meaning meaning, df_str *json);
bool df_proto_write_json(df_reading *writing, df_buffer *bytes, proto_meaning meaning, df_str json);
