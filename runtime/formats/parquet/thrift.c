#include "runtime/formats/parquet/thrift.h"

#include <assert.h>

enum { MOST_DEPTH = 32, LONG_LIST = 15, UUID_BYTES = 16 };

static bool expect(thrift_reader *reader, bool condition) {
    reader->has_failed |= !condition;
    return !reader->has_failed;
}

static df_str get_bytes(thrift_reader *reader, uint64_t size) {
    df_str bytes;
    return expect(reader, !reader->has_failed && df_cursor_take(&reader->bytes, size, &bytes)) ? bytes : DF_STR("");
}

static uint8_t get_byte(thrift_reader *reader) { return (uint8_t)*get_bytes(reader, 1).data; }

static uint64_t get_varint(thrift_reader *reader) {
    uint64_t value;
    return expect(reader, !reader->has_failed && df_varint_get(&reader->bytes, &value)) ? value : 0;
}

bool df_thrift_next(thrift_reader *reader, thrift_field *field) {
    uint8_t head = get_byte(reader);
    if (!head) return false;
    field->kind = head & 15;
    field->id = head >> 4 ? field->id + (head >> 4) : (int16_t)df_unzigzag(get_varint(reader));
    return !reader->has_failed;
}

int64_t df_thrift_int(thrift_reader *reader, thrift_field field) {
    if (!expect(reader, field.kind >= THRIFT_I16 && field.kind <= THRIFT_I64)) return 0;
    int64_t value = df_unzigzag(get_varint(reader));
    return expect(reader, field.kind == THRIFT_I64 || value == (int32_t)value) ? value : 0;
}

bool df_thrift_bool(thrift_reader *reader, thrift_field field) {
    return expect(reader, field.kind == THRIFT_TRUE || field.kind == THRIFT_FALSE) && field.kind == THRIFT_TRUE;
}

df_str df_thrift_binary(thrift_reader *reader, thrift_field field) {
    expect(reader, field.kind == THRIFT_BINARY);
    return get_bytes(reader, get_varint(reader));
}

bool df_thrift_enter(thrift_reader *reader, thrift_field field) { return expect(reader, field.kind == THRIFT_STRUCT); }

static size_t get_list(thrift_reader *reader, thrift_kind *item) {
    uint8_t head = get_byte(reader);
    uint64_t count = head >> 4 == LONG_LIST ? get_varint(reader) : head >> 4;
    *item = head & 15;
    return expect(reader, count <= df_cursor_left(&reader->bytes)) ? count : 0;
}

size_t df_thrift_structs(thrift_reader *reader, thrift_field field) {
    thrift_kind item;
    expect(reader, field.kind == THRIFT_LIST);
    size_t count = get_list(reader, &item);
    return expect(reader, !count || item == THRIFT_STRUCT) ? count : 0;
}

static void skip(thrift_reader *reader, thrift_kind kind, int depth);

/* A bool is part of a field's head, but in a collection it takes a byte. */
static void skip_item(thrift_reader *reader, thrift_kind kind, int depth) {
    skip(reader, kind == THRIFT_TRUE || kind == THRIFT_FALSE ? THRIFT_BYTE : kind, depth + 1);
}

static void skip_list(thrift_reader *reader, int depth) {
    thrift_kind item;
    for (size_t left = get_list(reader, &item); left && !reader->has_failed; left--) skip_item(reader, item, depth);
}

static void skip_map(thrift_reader *reader, int depth) {
    uint64_t left = get_varint(reader);
    for (uint8_t kinds = left ? get_byte(reader) : 0; left && !reader->has_failed; left--) {
        skip_item(reader, kinds >> 4, depth);
        skip_item(reader, kinds & 15, depth);
    }
}

static void skip(thrift_reader *reader, thrift_kind kind, int depth) {
    if (!expect(reader, depth < MOST_DEPTH)) return;
    switch (kind) {
    case THRIFT_TRUE:
    case THRIFT_FALSE: break;
    case THRIFT_BYTE: get_byte(reader); break;
    case THRIFT_I16 ... THRIFT_I64: get_varint(reader); break;
    case THRIFT_DOUBLE: get_bytes(reader, sizeof(double)); break;
    case THRIFT_UUID: get_bytes(reader, UUID_BYTES); break;
    case THRIFT_BINARY: get_bytes(reader, get_varint(reader)); break;
    case THRIFT_LIST:
    case THRIFT_SET: skip_list(reader, depth); break;
    case THRIFT_MAP: skip_map(reader, depth); break;
    case THRIFT_STRUCT:
        THRIFT_EACH_FIELD (field, reader) skip(reader, field.kind, depth + 1);
        break;
    default: reader->has_failed = true;
    }
}

void df_thrift_skip(thrift_reader *reader, thrift_field field) { skip(reader, field.kind, 0); }

static void put_byte(thrift_writer *writer, unsigned byte) { *(uint8_t *)df_buffer_extend(writer->bytes, 1) = byte; }

static void put_head(thrift_writer *writer, int id, thrift_kind kind) {
    if (!id) return;
    int step = id - writer->last_ids[writer->depth];
    assert(step > 0 && step < 16);
    put_byte(writer, (unsigned)step << 4 | kind);
    writer->last_ids[writer->depth] = id;
}

void df_thrift_put_bool(thrift_writer *writer, int id, bool value) {
    put_head(writer, id, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void df_thrift_put_i32(thrift_writer *writer, int id, int64_t value) {
    assert(value == (int32_t)value);
    put_head(writer, id, THRIFT_I32);
    df_varint_put(writer->bytes, df_zigzag(value));
}

void df_thrift_put_i64(thrift_writer *writer, int id, int64_t value) {
    put_head(writer, id, THRIFT_I64);
    df_varint_put(writer->bytes, df_zigzag(value));
}

void df_thrift_put_binary(thrift_writer *writer, int id, df_str value) {
    put_head(writer, id, THRIFT_BINARY);
    df_varint_put(writer->bytes, value.size);
    df_buffer_append(writer->bytes, value.data, value.size);
}

void df_thrift_put_list(thrift_writer *writer, int id, thrift_kind item, size_t count) {
    put_head(writer, id, THRIFT_LIST);
    put_byte(writer, (count < LONG_LIST ? (unsigned)count : LONG_LIST) << 4 | item);
    if (count >= LONG_LIST) df_varint_put(writer->bytes, count);
}

void df_thrift_begin(thrift_writer *writer, int id) {
    assert(writer->depth + 1 < THRIFT_MOST_OPEN_STRUCTS);
    put_head(writer, id, THRIFT_STRUCT);
    writer->last_ids[++writer->depth] = 0;
}

void df_thrift_end(thrift_writer *writer) {
    put_byte(writer, 0);
    writer->depth--;
}

void df_thrift_put_empty(thrift_writer *writer, int id) {
    df_thrift_begin(writer, id);
    df_thrift_end(writer);
}
