#include "runtime/formats/debezium/columns.h"

#include <nettle/base64.h>
#include <string.h>

#include <dflow/list.h>

#include "runtime/formats/json/fields.h"
#include "runtime/formats/json/members.h"
#include "runtime/formats/json/values.h"

static const df_type *innermost(const df_type *type) {
    while (type->kind == DF_OPTIONAL || type->kind == DF_LIST) type = type->item;
    return type;
}

bool df_debezium_spelling_named(df_str word, const df_type *type, debezium_spelling *spelling) {
    const struct {
        df_str word;
        int64_t nanoseconds;
    } units[] = {{DF_STR("days"), DF_IN_DAYS},
                 {DF_STR("millis"), DF_IN_MILLIS},
                 {DF_STR("micros"), DF_IN_MICROS},
                 {DF_STR("nanos"), DF_IN_NANOS}};
    type = innermost(type);
    *spelling = (debezium_spelling){.is_decimal = df_str_equal(word, DF_STR("base64")), .scale = type->scale};
    for (size_t i = 0; i < DF_COUNT(units); i++)
        if (df_str_equal(word, units[i].word)) spelling->measure = (df_measure){type->kind, units[i].nanoseconds};
    return spelling->is_decimal ? type->kind == DF_DECIMAL : spelling->measure.nanoseconds && df_is_time(type);
}

static debezium_spelling spelling_of(df_arena *arena, df_str schema) {
    struct {
        df_str name, parameters, items;
    } given;
    DF_JSON_PICK(schema, given, "name", "parameters", "items");
    if (given.items.size) return spelling_of(arena, given.items);
    return (debezium_spelling){.measure = df_measure_named(df_json_as_text(arena, given.name)),
                               .is_decimal = df_json_is(given.name, "org.apache.kafka.connect.data.Decimal"),
                               .scale = (int)df_json_as_count(df_json_get(given.parameters, "scale")),
                               .is_json = df_json_is(given.name, "io.debezium.data.Json"),
                               .is_described = true};
}

void df_debezium_describe(df_arena *arena, df_str schema, const df_type *row, debezium_spelling *spellings) {
    df_json_cursor columns = df_json_items(df_json_get(schema, "fields"));
    df_field_finder finder = {row, .arena = arena};
    for (df_str column; df_json_next_item(&columns, &column);) {
        df_str name = df_json_get(column, "field");
        size_t index = df_json_opens(name, '"') ? df_json_find_field(&finder, arena, name) : row->field_count;
        if (index == row->field_count) continue;
        debezium_spelling described = spelling_of(arena, column);
        if (described.measure.nanoseconds || !spellings[index].measure.nanoseconds) spellings[index] = described;
    }
}

void df_debezium_find_columns(df_arena *arena, df_str image, const df_type *row, df_str *values) {
    df_json_find_members(arena, df_json_opens(image, '{') ? image : DF_STR("{}"), row, values);
}

bool df_debezium_is_unavailable(df_str json) {
    if (df_json_opens(json, '[')) json = (df_str){json.data + 1, json.size - 2};
    return df_json_is(json, "__debezium_unavailable_value") ||
           df_json_is(json, "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==");
}

static bool read_base64(df_reading *reading, df_str json, df_str *bytes) {
    df_str text;
    if (df_json_opens(json, '"') && df_json_unquote(reading->arena, json, &text)) {
        struct base64_decode_ctx state;
        base64_decode_init(&state);
        char *to = df_arena_bytes(reading->arena, BASE64_DECODE_LENGTH(text.size));
        bytes->data = to;
        if (base64_decode_update(&state, &bytes->size, (uint8_t *)to, text.size, text.data) &&
            base64_decode_final(&state))
            return true;
    }
    return df_reading_fail(reading, "found %s, expected a string in base64", df_excerpt(reading->arena, json));
}

static bool read_number(df_reading *reading, df_str json, debezium_spelling spelling, const df_type *type,
                        void *value) {
    if (df_json_opens(json, '{')) { /* A decimal of no fixed scale. */
        spelling = (debezium_spelling){.is_decimal = true, .scale = (int)df_json_as_count(df_json_get(json, "scale"))};
        json = df_json_get(json, "value");
    } else if (!df_json_opens(json, '"')) {
        return df_json_read_value(reading, json, type, value);
    }
    df_str bytes = DF_STR("");
    if (spelling.is_decimal)
        return read_base64(reading, json, &bytes) && df_read_big_decimal(reading, bytes, spelling.scale, type, value);
    return df_json_read_value(reading, json, type, value) ||
           (type->kind == DF_DECIMAL && !spelling.is_described &&
            df_reading_fail(reading, "%s; if it is in base64, say so in `debezium(encodings:)`", reading->problem));
}

/* The same number is days in one column and microseconds in the next, and a wrong guess would go unnoticed. */
static bool read_time(df_reading *reading, df_str json, df_measure measure, const df_type *type, void *value) {
    int64_t number;
    if (df_parse_any_int(json, &number) != DF_READABLE) return df_json_read_value(reading, json, type, value);
    if (!measure.nanoseconds)
        return df_reading_fail(reading,
                               "found %lld, and no schema gives its unit; name \"days\", \"millis\", \"micros\" or "
                               "\"nanos\" for the field in `debezium(encodings:)`",
                               (long long)number);
    if (measure.kind != type->kind)
        return df_reading_mismatch(reading, measure.kind == DF_DURATION ? "a duration" : "a timestamp", type);
    return df_read_whole(reading, number, measure, type, value);
}

static bool read_list(df_reading *reading, df_str json, debezium_spelling spelling, const df_type *item,
                      df_list *list) {
    *list = (df_list){0};
    df_json_cursor cursor = df_json_cursor_over(json);
    for (df_str text; df_json_next_item(&cursor, &text);)
        if (!df_debezium_read_column(reading, text, spelling, item, df_list_push(reading->arena, list, item)))
            return df_reading_in_item(reading, "%lld", (long long)list->count - 1);
    list->capacity = 0;
    return true;
}

/* A JSON column is its text in a string. */
static bool holds_json(df_str json, debezium_spelling spelling, const df_type *type) {
    return df_json_opens(json, '"') && df_is_nested(type) && (spelling.is_json || !spelling.is_described);
}

bool df_debezium_read_column(df_reading *reading, df_str json, debezium_spelling spelling, const df_type *type,
                             void *value) {
    if (df_json_is_missing(json)) return df_read_missing(reading, json.size ? "null" : "no such column", type, value);
    const df_type *plain = df_make_present(type, value);
    df_str text;
    if (holds_json(json, spelling, plain) && df_json_unquote(reading->arena, json, &text))
        return df_json_read_text(reading, text, type, value);
    if (plain->kind == DF_LIST && df_json_opens(json, '['))
        return read_list(reading, json, spelling, plain->item, value);
    if (plain->kind == DF_BYTES) return read_base64(reading, json, value);
    if (df_is_time(plain)) return read_time(reading, json, spelling.measure, plain, value);
    if (df_decimal_can_be(plain)) return read_number(reading, json, spelling, plain, value);
    return df_json_read_value(reading, json, plain, value);
}
