/* `Struct`, `Value` and `ListValue`, as `json`. */
#include <math.h>

#include <dflow/json.h>

#include "runtime/formats/json/members.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/protobuf/plan.h"

enum { VALUE_NULL = 1, VALUE_NUMBER, VALUE_STRING, VALUE_BOOL, VALUE_STRUCT, VALUE_LIST };
enum { ITEMS = 1, ENTRY_KEY = 1, ENTRY_VALUE = 2 };

static bool print_value(df_reading *reading, df_buffer *text, df_str message, int depth);

static bool print_string(df_reading *reading, df_buffer *text, df_str string) {
    if (!df_utf8_valid(string))
        return df_reading_fail(reading, "found %s, expected text in UTF-8", df_excerpt(reading->arena, string));
    df_json_write_string(text, string);
    return true;
}

static bool print_number(df_reading *reading, df_buffer *text, double number) {
    if (!isfinite(number)) return df_reading_fail(reading, "found a number that is not finite");
    char *to = df_buffer_reserve(text, DF_PRINT_ROOM);
    bool is_whole = fabs(number) < 0x1p53 && number == (double)(int64_t)number;
    text->size += (size_t)((is_whole ? df_print_int(to, (int64_t)number) : df_print_float(to, number)) - to);
    return true;
}

static bool print_entry(df_reading *reading, df_buffer *text, df_str entry, int depth) {
    df_str parts[] = {[ENTRY_KEY] = DF_STR(""), [ENTRY_VALUE] = DF_STR("")};
    proto_item item = {0};
    for (df_cursor cursor = df_cursor_on(entry); df_cursor_more(&cursor);) {
        if (!df_proto_get(&cursor, &item)) return df_proto_fail_damaged(reading);
        if (item.wire == WIRE_BYTES && item.number <= ENTRY_VALUE) parts[item.number] = item.bytes;
    }
    if (!print_string(reading, text, parts[ENTRY_KEY])) return false;
    df_buffer_append_text(text, ":");
    return print_value(reading, text, parts[ENTRY_VALUE], depth);
}

static bool print_items(df_reading *reading, df_buffer *text, df_str message, bool is_struct, int depth) {
    if (++depth >= DF_MAX_JSON_DEPTH)
        return df_reading_fail(reading, "the value is nested more than %d deep", depth - 1);
    df_buffer_append_text(text, is_struct ? "{" : "[");
    size_t start = text->size;
    proto_item item = {0};
    for (df_cursor cursor = df_cursor_on(message); df_cursor_more(&cursor);) {
        if (!df_proto_get(&cursor, &item)) return df_proto_fail_damaged(reading);
        if (item.number != ITEMS || item.wire != WIRE_BYTES) continue;
        if (text->size != start) df_buffer_append_text(text, ",");
        if (!(is_struct ? print_entry : print_value)(reading, text, item.bytes, depth)) return false;
    }
    df_buffer_append_text(text, is_struct ? "}" : "]");
    return true;
}

static bool print_value(df_reading *reading, df_buffer *text, df_str message, int depth) {
    static const proto_wire wires[] = {
        [VALUE_NUMBER] = WIRE_64, [VALUE_STRING] = WIRE_BYTES, [VALUE_STRUCT] = WIRE_BYTES, [VALUE_LIST] = WIRE_BYTES};
    proto_item item = {0}, last = {0};
    for (df_cursor cursor = df_cursor_on(message); df_cursor_more(&cursor);) {
        if (!df_proto_get(&cursor, &item)) return df_proto_fail_damaged(reading);
        if (item.number <= VALUE_LIST && item.wire == wires[item.number]) last = item;
    }
    switch (last.number) {
    case VALUE_NUMBER: return print_number(reading, text, df_load_float(&last.bits, sizeof(double)));
    case VALUE_STRING: return print_string(reading, text, last.bytes);
    case VALUE_STRUCT:
    case VALUE_LIST: return print_items(reading, text, last.bytes, last.number == VALUE_STRUCT, depth);
    default:
        df_buffer_append_text(text, last.number != VALUE_BOOL ? "null" : last.bits ? "true" : "false");
        return true;
    }
}

bool df_proto_read_json(df_reading *reading, df_str message, proto_meaning meaning, df_str *json) {
    df_buffer text = {0};
    df_buffer_reserve(&text, 0);
    bool is_read = meaning == PROTO_VALUE ? print_value(reading, &text, message, 0)
                                          : print_items(reading, &text, message, meaning == PROTO_STRUCT, 0);
    if (is_read) *json = df_json_minify(reading->arena, df_str_keep(reading->arena, (df_str){text.data, text.size}));
    df_buffer_free(&text);
    return is_read;
}

static bool put_value(df_reading *writing, df_buffer *bytes, df_str json);

static bool put_string(df_reading *writing, df_buffer *bytes, uint32_t number, df_str json) {
    df_str text;
    if (!df_json_unquote(writing->arena, json, &text))
        return df_reading_fail(writing, "it holds half of a surrogate pair");
    size_t start = df_proto_begin(bytes, number);
    df_buffer_append(bytes, text.data, text.size);
    df_proto_end(bytes, start);
    return true;
}

static bool put_items(df_reading *writing, df_buffer *bytes, df_str json) {
    bool is_struct = df_json_opens(json, '{');
    df_json_cursor cursor = df_json_cursor_over(json);
    for (df_str key, item; is_struct ? df_json_next_member(&cursor, &key, &item) : df_json_next_item(&cursor, &item);) {
        size_t entry = is_struct ? df_proto_begin(bytes, ITEMS) : 0;
        if (is_struct && !put_string(writing, bytes, ENTRY_KEY, key)) return false;
        size_t value = df_proto_begin(bytes, is_struct ? ENTRY_VALUE : ITEMS);
        if (!put_value(writing, bytes, item)) return false;
        df_proto_end(bytes, value);
        if (is_struct) df_proto_end(bytes, entry);
    }
    return true;
}

static bool put_number(df_reading *writing, df_buffer *bytes, df_str json) {
    double number = 0;
    int64_t whole;
    bool is_rounded = df_parse_any_float(json, false, &number) != DF_READABLE ||
                      (df_parse_any_int(json, &whole) == DF_READABLE && (df_decimal)number != whole);
    df_proto_put_tag(bytes, VALUE_NUMBER, WIRE_64);
    df_buffer_append(bytes, &number, sizeof number);
    return !is_rounded || df_reading_fail(writing, "%s does not fit a `double`", df_excerpt(writing->arena, json));
}

static bool put_value(df_reading *writing, df_buffer *bytes, df_str json) {
    char first = json.data[0];
    if (first == '"') return put_string(writing, bytes, VALUE_STRING, json);
    if (first == '{' || first == '[') {
        size_t start = df_proto_begin(bytes, first == '{' ? VALUE_STRUCT : VALUE_LIST);
        bool is_written = put_items(writing, bytes, json);
        df_proto_end(bytes, start);
        return is_written;
    }
    if (first != 'n' && first != 't' && first != 'f') return put_number(writing, bytes, json);
    df_proto_put_tag(bytes, first == 'n' ? VALUE_NULL : VALUE_BOOL, WIRE_VARINT);
    df_varint_put(bytes, first == 't');
    return true;
}

bool df_proto_write_json(df_reading *writing, df_buffer *bytes, proto_meaning meaning, df_str json) {
    if (meaning == PROTO_VALUE) return put_value(writing, bytes, json);
    if (df_json_opens(json, meaning == PROTO_STRUCT ? '{' : '[')) return put_items(writing, bytes, json);
    return df_reading_fail(writing, "%s is not %s", df_excerpt(writing->arena, json),
                           meaning == PROTO_STRUCT ? "an object" : "an array");
}
