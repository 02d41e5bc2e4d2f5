#include <dflow/json.h>
#include <dflow/map.h>

#include "runtime/formats/json/syntax.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/line_ends.h"
#include "runtime/formats/style.h"

char *df_json_put_code_point(char *to, uint32_t code_point) {
    static const char letters[] = {
        ['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'};
    if (code_point < sizeof letters && letters[code_point]) {
        *to++ = '\\';
        *to++ = letters[code_point];
        return to;
    }
    if (code_point >= ' ' && !df_is_surrogate(code_point)) return df_utf8_encode(to, code_point);
    to = DF_PUT(to, "\\u");
    for (int shift = 12; shift >= 0; shift -= 4) *to++ = "0123456789abcdef"[code_point >> shift & 15];
    return to;
}

char *df_json_put_string(char *to, df_str string) {
    const char *next = string.data, *end = next + string.size;
    *to++ = '"';
    while (next < end) {
        uint64_t word = df_load64(next), stops = df_json_string_stops(word);
        df_store64(to, word);
        if (DF_LIKELY(!stops)) {
            next += sizeof word;
            to += sizeof word;
            continue;
        }
        const char *stop = df_word_place(next, stops, end);
        to += stop - next;
        next = stop;
        if (next < end) to = df_json_put_code_point(to, (uint8_t)*next++);
    }
    to -= next - end;
    *to++ = '"';
    return to;
}

void df_json_write_string(df_buffer *text, df_str string) {
    char *to = df_buffer_reserve(text, DF_PRINT_ROOM + DF_JSON_GROWTH * string.size);
    text->size += (size_t)(df_json_put_string(to, string) - to);
}

/* Turns what was written from `start` on into a string. Escaping moves it up, so it is first copied out of the way. */
static void quote_from(df_buffer *text, size_t start) {
    size_t size = text->size - start, room = DF_PRINT_ROOM + DF_JSON_GROWTH * size;
    df_buffer_reserve(text, room);
    char *to = text->data + start;
    df_str plain = {__builtin_memcpy(to + room, to, size), size};
    text->size = (size_t)(df_json_put_string(to, plain) - text->data);
}

static void write_list(df_buffer *text, const df_style *style, const df_type *item, df_list list) {
    df_buffer_append_text(text, "[");
    for (int64_t i = 0; i < list.count; i++) {
        if (i) df_buffer_append_text(text, ",");
        df_json_write_value(text, style, item, df_list_item(list, item, i));
    }
    df_buffer_append_text(text, "]");
}

static void write_map(df_buffer *text, const df_style *style, const df_type *entry, df_map map) {
    const void **entries = df_map_sorted(map, entry);
    df_buffer_append_text(text, "{");
    for (int64_t i = 0; i < map.entries.count; i++) {
        if (i) df_buffer_append_text(text, ",");
        size_t key = text->size;
        df_json_write_value(text, style, entry->fields[0].type, entries[i]);
        if (text->data[key] != '"') quote_from(text, key);
        df_buffer_append_text(text, ":");
        df_json_write_value(text, style, entry->fields[1].type, (const char *)entries[i] + entry->fields[1].offset);
    }
    df_buffer_append_text(text, "}");
    df_free((void *)entries);
}

static void write_record(df_buffer *text, const df_style *style, const df_type *type, const char *record) {
    df_buffer_append_text(text, "{");
    for (size_t i = 0; i < type->field_count; i++) {
        if (i) df_buffer_append_text(text, ",");
        df_json_write_string(text, type->fields[i].name);
        df_buffer_append_text(text, ":");
        df_json_write_value(text, style, type->fields[i].type, record + type->fields[i].offset);
    }
    df_buffer_append_text(text, "}");
}

void df_json_write_value(df_buffer *text, const df_style *style, const df_type *type, const void *value) {
    size_t start = text->size;
    switch (type->kind) {
    case DF_OPTIONAL:
        if (df_optional_present(type, value))
            df_json_write_value(text, style, type->item, value);
        else
            df_buffer_append_text(text, "null");
        break;
    case DF_STRING: df_json_write_string(text, *(const df_str *)value); break;
    case DF_JSON: df_buffer_append(text, ((const df_str *)value)->data, ((const df_str *)value)->size); break;
    case DF_LIST: write_list(text, style, type->item, *(const df_list *)value); break;
    case DF_MAP: write_map(text, style, type->item, *(const df_map *)value); break;
    case DF_RECORD: write_record(text, style, type, value); break;
    default:
        df_write_scalar(text, style, type, value);
        if (type->kind == DF_BYTES || type->kind == DF_TIMESTAMP) quote_from(text, start);
    }
}

void df_json_write(df_buffer *text, const df_type *type, const void *value) {
    df_json_write_value(text, &df_plain_style, type, value);
}

char *df_json_put_any(char *to, const void *value, const df_type *type, df_buffer *text, size_t room) {
    text->size = (size_t)(to - text->data);
    df_json_write(text, type, value);
    return df_buffer_reserve(text, room);
}
