/* A default is JSON. It is encoded once, and from then on treated as bytes that had been written. */
#include "runtime/formats/avro/plan.h"
#include "runtime/formats/json/members.h"

enum { MOST_VALUES = 100000 };

typedef struct Encoder {
    df_arena *arena;
    df_buffer bytes;
    size_t value_count;
} Encoder;

static bool put(Encoder *encoder, const avro_schema *schema, df_str json, int depth);

static bool put_number(Encoder *encoder, avro_kind kind, df_str json) {
    int64_t whole = 0;
    double wide = 0;
    bool is_whole = kind == AVRO_INT || kind == AVRO_LONG;
    if ((is_whole ? df_parse_any_int(json, &whole) : df_parse_any_float(json, false, &wide)) != DF_READABLE)
        return false;
    if (is_whole) df_avro_put_long(&encoder->bytes, whole);
    if (kind == AVRO_FLOAT) df_buffer_append(&encoder->bytes, &(float){(float)wide}, sizeof(float));
    if (kind == AVRO_DOUBLE) df_buffer_append(&encoder->bytes, &wide, sizeof wide);
    return true;
}

/* Each code point stands for a byte. */
static bool put_octets(Encoder *encoder, const avro_schema *schema, df_str text) {
    bool is_counted = schema->kind == AVRO_BYTES;
    size_t start = is_counted ? df_begin_counted(&encoder->bytes) : encoder->bytes.size;
    for (const char *next = text.data; next != text.data + text.size;) {
        uint32_t code_point = df_utf8_decode(&next);
        if (code_point > UINT8_MAX) return false;
        df_buffer_append(&encoder->bytes, &(uint8_t){(uint8_t)code_point}, 1);
    }
    if (is_counted) df_end_counted(&encoder->bytes, start, true);
    return is_counted || encoder->bytes.size - start == schema->size;
}

static bool put_text(Encoder *encoder, const avro_schema *schema, df_str json) {
    df_str text;
    if (!df_json_opens(json, '"') || !df_json_unquote(encoder->arena, json, &text)) return false;
    if (schema->kind == AVRO_BYTES || schema->kind == AVRO_FIXED) return put_octets(encoder, schema, text);
    const avro_member *symbol = df_avro_member(schema, text);
    if (symbol) df_avro_put_long(&encoder->bytes, symbol - schema->members);
    if (schema->kind == AVRO_STRING) df_avro_put_bytes(&encoder->bytes, text);
    return symbol || schema->kind == AVRO_STRING;
}

static bool put_record(Encoder *encoder, const avro_schema *schema, df_str json, int depth) {
    for (const avro_member *field = schema->members; field != schema->members + schema->member_count; field++) {
        df_str value = df_json_get(json, df_arena_text(encoder->arena, field->name.data, field->name.size));
        if (!put(encoder, field->schema, value.size ? value : field->fallback, depth)) return false;
    }
    return true;
}

static bool put_collection(Encoder *encoder, const avro_schema *schema, df_str json, int depth) {
    static const avro_schema string = {.kind = AVRO_STRING};
    bool is_map = schema->kind == AVRO_MAP;
    df_json_cursor cursor = df_json_cursor_over(json);
    for (df_str key, item; is_map ? df_json_next_member(&cursor, &key, &item) : df_json_next_item(&cursor, &item);) {
        df_avro_put_long(&encoder->bytes, 1);
        if ((is_map && !put_text(encoder, &string, key)) || !put(encoder, schema->item, item, depth)) return false;
    }
    df_avro_put_long(&encoder->bytes, 0);
    return true;
}

static bool put_union(Encoder *encoder, const avro_schema *schema, df_str json, int depth) {
    size_t start = encoder->bytes.size;
    for (size_t i = 0; i < schema->member_count; i++) {
        encoder->bytes.size = start;
        df_avro_put_long(&encoder->bytes, (int64_t)i);
        if (put(encoder, schema->members[i].schema, json, depth)) return true;
    }
    return false;
}

static bool put(Encoder *encoder, const avro_schema *schema, df_str json, int depth) {
    if (!json.size || ++depth > DF_MAX_BINARY_DEPTH || ++encoder->value_count > MOST_VALUES) return false;
    char first = json.data[0];
    switch (schema->kind) {
    case AVRO_NULL: return first == 'n';
    case AVRO_BOOLEAN: df_buffer_append(&encoder->bytes, &(bool){first == 't'}, 1); return first == 't' || first == 'f';
    case AVRO_INT:
    case AVRO_LONG:
    case AVRO_FLOAT:
    case AVRO_DOUBLE: return put_number(encoder, schema->kind, json);
    case AVRO_RECORD: return first == '{' && put_record(encoder, schema, json, depth);
    case AVRO_ARRAY: return first == '[' && put_collection(encoder, schema, json, depth);
    case AVRO_MAP: return first == '{' && put_collection(encoder, schema, json, depth);
    case AVRO_UNION: return put_union(encoder, schema, json, depth);
    default: return put_text(encoder, schema, json);
    }
}

bool df_avro_encode_default(df_reading *reading, const avro_member *field, df_str *bytes) {
    Encoder encoder = {.arena = reading->arena};
    df_buffer_reserve(&encoder.bytes, 0);
    bool fits = put(&encoder, field->schema, field->fallback, 0);
    *bytes = df_str_keep(reading->arena, (df_str){encoder.bytes.data, encoder.bytes.size});
    df_buffer_free(&encoder.bytes);
    return fits || df_reading_fail(reading, "its default in the schema, %s, is not of its type",
                                   df_excerpt(reading->arena, field->fallback));
}
