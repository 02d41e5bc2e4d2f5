/* A descriptor set, as `protoc --descriptor_set_out` writes it. The numbers are those of descriptor.proto. */
#include <string.h>

#include "runtime/formats/protobuf/schema.h"
#include "runtime/formats/protobuf/wire.h"

enum { NAME = 1, SET_FILE = 1, MOST_NESTING = 100 };
enum { FILE_PACKAGE = 2, FILE_MESSAGE = 4, FILE_ENUM = 5, FILE_OPTIONS = 8, FILE_SYNTAX = 12, FILE_FEATURES = 50 };
enum { MESSAGE_FIELD = 2, MESSAGE_NESTED = 3, MESSAGE_ENUM = 4, MESSAGE_OPTIONS = 7, OPTION_MAP_ENTRY = 7 };
enum { FIELD_NUMBER = 3, FIELD_LABEL, FIELD_TYPE, FIELD_TYPE_NAME, FIELD_DEFAULT, FIELD_OPTIONS, FIELD_ONEOF };
enum { LABEL_REQUIRED = 2, LABEL_REPEATED, OPTION_PACKED = 2, FIELD_FEATURES = 21, ENUM_VALUE = 2, VALUE_NUMBER = 2 };
enum { FEATURE_PRESENCE = 1, FEATURE_REPEATED = 3, PRESENCE_IMPLICIT = 2, PRESENCE_REQUIRED, REPEATED_PACKED = 1 };

typedef struct Reader {
    proto_schema *schema;
    proto_field usual;
    bool is_damaged;
} Reader;

static bool next_item(Reader *reader, df_cursor *cursor, proto_item *item) {
    *item = (proto_item){.bytes = DF_STR("")};
    if (!df_cursor_more(cursor)) return false;
    reader->is_damaged |= !df_proto_get(cursor, item);
    return !reader->is_damaged;
}

/* The last with that number. If there is none, its number is 0 and its value is empty. */
static proto_item find(Reader *reader, df_str message, uint32_t number) {
    proto_item found = {.bytes = DF_STR("")}, item;
    for (df_cursor cursor = df_cursor_on(message); next_item(reader, &cursor, &item);)
        if (item.number == number) found = item;
    return found;
}

static const char *find_text(Reader *reader, df_str message, uint32_t number) {
    df_str text = find(reader, message, number).bytes;
    return df_arena_text(reader->schema->arena, text.data, text.size);
}

static void apply_features(Reader *reader, df_str features, proto_field *field) {
    uint64_t presence = find(reader, features, FEATURE_PRESENCE).bits;
    uint64_t repeated = find(reader, features, FEATURE_REPEATED).bits;
    if (presence) field->has_presence = presence != PRESENCE_IMPLICIT;
    if (repeated) field->is_packed = repeated == REPEATED_PACKED;
    field->is_required |= presence == PRESENCE_REQUIRED;
}

static void read_field(Reader *reader, proto_type *owner, df_str bytes) {
    proto_field field = reader->usual;
    field.name = find_text(reader, bytes, NAME);
    field.type_name = find_text(reader, bytes, FIELD_TYPE_NAME);
    uint64_t number = find(reader, bytes, FIELD_NUMBER).bits, kind = find(reader, bytes, FIELD_TYPE).bits;
    reader->is_damaged |= !number || number > PROTO_MAX_NUMBER || kind >= PROTO_KIND_COUNT;
    field.number = (int64_t)number;
    field.kind = kind == PROTO_MESSAGE || kind == PROTO_ENUM ? PROTO_NAMED : (proto_kind)kind;
    uint64_t label = find(reader, bytes, FIELD_LABEL).bits;
    field.is_repeated = label == LABEL_REPEATED;
    field.is_required = label == LABEL_REQUIRED;

    df_str options = find(reader, bytes, FIELD_OPTIONS).bytes;
    proto_item packed = find(reader, options, OPTION_PACKED), oneof = find(reader, bytes, FIELD_ONEOF);
    if (packed.number) field.is_packed = packed.bits;
    apply_features(reader, find(reader, options, FIELD_FEATURES).bytes, &field);
    if (oneof.number) field.oneof = (uint32_t)oneof.bits + 1;
    field.has_presence |= oneof.number != 0;

    proto_item fallback = find(reader, bytes, FIELD_DEFAULT);
    if (fallback.number) field.fallback = (df_str){find_text(reader, bytes, FIELD_DEFAULT), fallback.bytes.size};
    if (fallback.number && kind == PROTO_BYTES)
        field.fallback = df_proto_unescape(reader->schema->arena, field.fallback);
    df_proto_add_field(reader->schema, owner, field);
}

static void read_enum(Reader *reader, const char *scope, df_str bytes) {
    proto_type *type = df_proto_add_type(reader->schema, scope, find_text(reader, bytes, NAME));
    type->is_enum = true;
    proto_item item;
    for (df_cursor cursor = df_cursor_on(bytes); next_item(reader, &cursor, &item);)
        if (item.number == ENUM_VALUE)
            df_proto_add_field(reader->schema, type,
                               (proto_field){.name = find_text(reader, item.bytes, NAME),
                                             .number = (int32_t)find(reader, item.bytes, VALUE_NUMBER).bits});
}

static proto_type *read_message(Reader *reader, const char *scope, df_str bytes, int depth) {
    proto_type *type = df_proto_add_type(reader->schema, scope, find_text(reader, bytes, NAME));
    type->is_map_entry = find(reader, find(reader, bytes, MESSAGE_OPTIONS).bytes, OPTION_MAP_ENTRY).bits;
    reader->is_damaged |= depth > MOST_NESTING;
    proto_item item;
    for (df_cursor cursor = df_cursor_on(bytes); next_item(reader, &cursor, &item);) {
        if (item.number == MESSAGE_FIELD) read_field(reader, type, item.bytes);
        if (item.number == MESSAGE_NESTED) read_message(reader, type->full_name, item.bytes, depth + 1);
        if (item.number == MESSAGE_ENUM) read_enum(reader, type->full_name, item.bytes);
    }
    return type;
}

static void read_file(Reader *reader, df_str bytes, bool is_main) {
    const char *package = find_text(reader, bytes, FILE_PACKAGE), *syntax = find_text(reader, bytes, FILE_SYNTAX);
    reader->usual = (proto_field){.is_packed = *syntax && strcmp(syntax, "proto2") != 0,
                                  .has_presence = strcmp(syntax, "proto3") != 0};
    apply_features(reader, find(reader, find(reader, bytes, FILE_OPTIONS).bytes, FILE_FEATURES).bytes, &reader->usual);
    proto_item item;
    for (df_cursor cursor = df_cursor_on(bytes); next_item(reader, &cursor, &item);) {
        if (item.number == FILE_MESSAGE) read_message(reader, package, item.bytes, 0)->is_main = is_main;
        if (item.number == FILE_ENUM) read_enum(reader, package, item.bytes);
    }
}

bool df_proto_read_descriptors(proto_schema *schema, df_str bytes) {
    proto_schema grown = *schema;
    Reader reader = {.schema = &grown, .is_damaged = !bytes.size};
    proto_item item;
    for (df_cursor cursor = df_cursor_on(bytes); next_item(&reader, &cursor, &item);) {
        reader.is_damaged |= item.number != SET_FILE || item.wire != WIRE_BYTES;
        read_file(&reader, item.bytes, !df_cursor_more(&cursor));
    }
    if (!reader.is_damaged) *schema = grown;
    return !reader.is_damaged;
}
