/* In FlatBuffers, a table starts with the distance back to a list of where its fields are, and a field that refers to
 * something holds the distance on to it. */
#include "runtime/formats/parquet/arrow_schema.h"

#include <nettle/base64.h>
#include <string.h>

#include <dflow/decimal.h>
#include <dflow/strings.h>

#include "runtime/formats/parquet/schema.h"
#include "runtime/formats/parquet/shape.h"

enum { MESSAGE_VERSION, MESSAGE_KIND, MESSAGE_HEADER };
enum { SCHEMA_ENDIANNESS, SCHEMA_FIELDS };
enum { FIELD_NAME, FIELD_NULLABLE, FIELD_KIND, FIELD_TYPE, FIELD_DICTIONARY, FIELD_CHILDREN };
enum { VERSION_5 = 4, KIND_SCHEMA = 1, DOUBLE_PRECISION = 2 };
enum { ARROW_INT = 2, ARROW_FLOAT, ARROW_BINARY, ARROW_UTF8, ARROW_BOOL, ARROW_DECIMAL, ARROW_TIMESTAMP = 10 };
enum { ARROW_LIST = 12, ARROW_STRUCT, ARROW_MAP = 17, ARROW_DURATION };
enum { SECONDS, MILLISECONDS, MICROSECONDS, NANOSECONDS };

enum { WORD = 4, HALF_WORD = 2 };
/* This and the message's size come first. */
#define CONTINUATION UINT32_MAX

/* Reading. The place 0 stands for what is absent. */

typedef struct Finder {
    df_str bytes;
    size_t most;
    df_buffer *units;
    bool has_failed;
} Finder;

static size_t load(Finder *finder, size_t place, size_t size) {
    finder->has_failed |= place > finder->bytes.size || size > finder->bytes.size - place;
    return finder->has_failed ? 0 : df_load64(finder->bytes.data + place) & df_prefix_mask(size, 0);
}

static size_t find_slot(Finder *finder, size_t table, size_t slot) {
    size_t places = table - (size_t)(int32_t)load(finder, table, WORD), entry = WORD + HALF_WORD * slot;
    size_t distance = table && entry < load(finder, places, HALF_WORD) ? load(finder, places + entry, HALF_WORD) : 0;
    return distance ? table + distance : 0;
}

static size_t follow(Finder *finder, size_t place) { return place ? place + load(finder, place, WORD) : 0; }

static size_t load_small(Finder *finder, size_t table, size_t slot, size_t if_absent) {
    size_t place = find_slot(finder, table, slot);
    return place ? load(finder, place, 1) : if_absent;
}

static void find_in_leaf(Finder *finder, size_t field) {
    static const int64_t units[] = {[SECONDS] = DF_IN_SECONDS,
                                    [MILLISECONDS] = DF_IN_MILLIS,
                                    [MICROSECONDS] = DF_IN_MICROS,
                                    [NANOSECONDS] = DF_IN_NANOS};
    int64_t found = 0;
    if (load_small(finder, field, FIELD_KIND, 0) == ARROW_DURATION) {
        size_t unit = load_small(finder, follow(finder, find_slot(finder, field, FIELD_TYPE)), 0, MILLISECONDS);
        found = unit < DF_COUNT(units) ? units[unit] : 0;
    }
    finder->has_failed |= !finder->most--;
    df_buffer_append(finder->units, &found, sizeof found);
}

/* Returns how many fields the list has. */
static size_t find_in_fields(Finder *finder, size_t list, int depth) {
    size_t count = list ? load(finder, list, WORD) : 0;
    finder->has_failed |= depth > PARQUET_MOST_DEPTH;
    for (size_t i = 1; i <= count && !finder->has_failed; i++) {
        size_t field = follow(finder, list + WORD * i);
        if (!find_in_fields(finder, follow(finder, find_slot(finder, field, FIELD_CHILDREN)), depth + 1))
            find_in_leaf(finder, field);
    }
    return count;
}

void df_arrow_find_units(df_str note, size_t most, df_buffer *units) {
    df_buffer bytes = {0};
    struct base64_decode_ctx base64;
    base64_decode_init(&base64);
    uint8_t *room = (uint8_t *)df_buffer_reserve(&bytes, BASE64_DECODE_LENGTH(note.size));
    bool is_decoded = base64_decode_update(&base64, &bytes.size, room, note.size, note.data);
    Finder finder = {{bytes.data, bytes.size}, most, units, !is_decoded};
    size_t message = follow(&finder, load(&finder, 0, WORD) == CONTINUATION ? 2 * WORD : WORD);
    size_t schema = follow(&finder, find_slot(&finder, message, MESSAGE_HEADER));
    find_in_fields(&finder, follow(&finder, find_slot(&finder, schema, SCHEMA_FIELDS)), 0);
    if (finder.has_failed) units->size = 0;
    df_buffer_free(&bytes);
}

/* Writing. Each slot takes a word, and what it refers to is written after it. */

static void put_word(df_buffer *bytes, size_t word) { df_buffer_append(bytes, &word, WORD); }

static void pad(df_buffer *bytes, size_t alignment) {
    while (bytes->size % alignment) df_buffer_append(bytes, "", 1);
}

static void refer_to_next(df_buffer *bytes, size_t place) {
    memcpy(bytes->data + place, &(uint32_t){(uint32_t)(bytes->size - place)}, WORD);
}

#define ABSENT UINT32_MAX
#define PUT_TABLE(bytes, from, ...) \
    put_table(bytes, from, (const uint32_t[]){__VA_ARGS__}, DF_COUNT(((const uint32_t[]){__VA_ARGS__})))

/* Returns the place of its first slot. */
static size_t put_table(df_buffer *bytes, size_t from, const uint32_t *slots, size_t count) {
    size_t places = bytes->size;
    put_word(bytes, (WORD + WORD * count) << 16 | (WORD + HALF_WORD * count));
    for (size_t i = 0; i < count; i++)
        df_buffer_append(bytes, &(uint16_t){slots[i] == ABSENT ? 0 : WORD + WORD * i}, HALF_WORD);
    pad(bytes, WORD);
    refer_to_next(bytes, from);
    put_word(bytes, bytes->size - places);
    df_buffer_append(bytes, slots, WORD * count);
    return bytes->size - WORD * count;
}

static void put_text(df_buffer *bytes, size_t from, df_str text) {
    refer_to_next(bytes, from);
    put_word(bytes, text.size);
    df_buffer_append(bytes, text.data, text.size);
    df_buffer_append(bytes, "", 1);
    pad(bytes, WORD);
}

static void put_type(df_buffer *bytes, size_t from, const df_type *type) {
    switch (type->kind) {
    case DF_INT: PUT_TABLE(bytes, from, 64, true); break;
    case DF_FLOAT: PUT_TABLE(bytes, from, DOUBLE_PRECISION); break;
    case DF_DECIMAL: PUT_TABLE(bytes, from, DF_DECIMAL_DIGITS, (uint32_t)type->scale); break;
    case DF_DURATION: PUT_TABLE(bytes, from, MICROSECONDS); break;
    case DF_TIMESTAMP: put_text(bytes, PUT_TABLE(bytes, from, MICROSECONDS, 0) + WORD, DF_STR("UTC")); break;
    default: put_table(bytes, from, NULL, 0);
    }
}

static void put_fields(df_buffer *bytes, size_t from, const df_field *fields, size_t count);

static void put_field(df_buffer *bytes, size_t from, const df_field *field) {
    static const uint32_t kinds[] = {
        [DF_BOOL] = ARROW_BOOL,           [DF_INT] = ARROW_INT,           [DF_FLOAT] = ARROW_FLOAT,
        [DF_DECIMAL] = ARROW_DECIMAL,     [DF_STRING] = ARROW_UTF8,       [DF_BYTES] = ARROW_BINARY,
        [DF_TIMESTAMP] = ARROW_TIMESTAMP, [DF_DURATION] = ARROW_DURATION, [DF_JSON] = ARROW_UTF8,
        [DF_LIST] = ARROW_LIST,           [DF_MAP] = ARROW_LIST,          [DF_RECORD] = ARROW_STRUCT};
    const df_type *type = df_without_optional(field->type);
    bool is_map = df_parquet_is_written_as_map(type);
    size_t slots = PUT_TABLE(bytes, from, 0, type != field->type, is_map ? ARROW_MAP : kinds[type->kind], 0, ABSENT, 0);
    put_text(bytes, slots + WORD * FIELD_NAME, field->name);
    put_type(bytes, slots + WORD * FIELD_TYPE, type);
    df_field item = {is_map ? DF_STR("entries") : DF_STR("element"), .type = type->item};
    bool has_items = type->kind == DF_LIST || type->kind == DF_MAP;
    put_fields(bytes, slots + WORD * FIELD_CHILDREN, has_items ? &item : type->fields,
               has_items ? 1 : type->field_count);
}

static void put_fields(df_buffer *bytes, size_t from, const df_field *fields, size_t count) {
    refer_to_next(bytes, from);
    put_word(bytes, count);
    size_t first = bytes->size;
    df_buffer_extend(bytes, WORD * count);
    for (size_t i = 0; i < count; i++) put_field(bytes, first + WORD * i, &fields[i]);
}

void df_arrow_put_schema(df_buffer *note, const df_type *row) {
    df_buffer bytes = {0};
    df_buffer_append(&bytes, (const uint32_t[]){CONTINUATION, 0, 0}, 3 * WORD);
    size_t message = PUT_TABLE(&bytes, 2 * WORD, VERSION_5, KIND_SCHEMA, 0);
    size_t schema = PUT_TABLE(&bytes, message + WORD * MESSAGE_HEADER, ABSENT, 0);
    put_fields(&bytes, schema + WORD * SCHEMA_FIELDS, row->fields, row->field_count);
    pad(&bytes, 2 * WORD);
    memcpy(bytes.data + WORD, &(uint32_t){(uint32_t)bytes.size - 2 * WORD}, WORD);
    base64_encode_raw(df_buffer_extend(note, BASE64_ENCODE_RAW_LENGTH(bytes.size)), bytes.size, (uint8_t *)bytes.data);
    df_buffer_free(&bytes);
}
