/* Thrift's compact protocol, in which Parquet writes its footer and the headers of its pages. */
#pragma once

#include "runtime/formats/binary/varint.h"

typedef enum thrift_kind {
    THRIFT_TRUE = 1,
    THRIFT_FALSE,
    THRIFT_BYTE,
    THRIFT_I16,
    THRIFT_I32,
    THRIFT_I64,
    THRIFT_DOUBLE,
    THRIFT_BINARY,
    THRIFT_LIST,
    THRIFT_SET,
    THRIFT_MAP,
    THRIFT_STRUCT,
    THRIFT_UUID,
} thrift_kind;

/* After a failure all that is read is zero or empty, so the caller need only look at the end. */
typedef struct thrift_reader {
    df_cursor bytes;
    bool has_failed;
} thrift_reader;

typedef struct thrift_field {
    int64_t id;
    thrift_kind kind;
} thrift_field;

/* Moves to a struct's next field, whose value must then be read or skipped. False at the struct's end. */
bool df_thrift_next(thrift_reader *reader, thrift_field *field);
#define THRIFT_EACH_FIELD(field, reader) for (thrift_field field = {0}; df_thrift_next(reader, &field);)

/* Each fails if the field is of another kind. */
int64_t df_thrift_int(thrift_reader *reader, thrift_field field);
bool df_thrift_bool(thrift_reader *reader, thrift_field field);
df_str df_thrift_binary(thrift_reader *reader, thrift_field field);
bool df_thrift_enter(thrift_reader *reader, thrift_field field);
/* How many structs the list has, which is no more than there are bytes. */
size_t df_thrift_structs(thrift_reader *reader, thrift_field field);
void df_thrift_skip(thrift_reader *reader, thrift_field field);

enum { THRIFT_MOST_OPEN_STRUCTS = 8 };

/* It starts inside a struct. Fields go in order of id, less than 16 apart. The id 0 stands for an item of a list. */
typedef struct thrift_writer {
    df_buffer *bytes;
    int depth;
    int last_ids[THRIFT_MOST_OPEN_STRUCTS];
} thrift_writer;

void df_thrift_put_bool(thrift_writer *writer, int id, bool value);
void df_thrift_put_i32(thrift_writer *writer, int id, int64_t value);
void df_thrift_put_i64(thrift_writer *writer, int id, int64_t value);
void df_thrift_put_binary(thrift_writer *writer, int id, df_str value);
void df_thrift_put_list(thrift_writer *writer, int id, thrift_kind item, size_t count);
void df_thrift_begin(thrift_writer *writer, int id);
void df_thrift_end(thrift_writer *writer);
void df_thrift_put_empty(thrift_writer *writer, int id);
