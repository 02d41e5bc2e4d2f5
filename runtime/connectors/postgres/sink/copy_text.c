#include "runtime/connectors/postgres/sink/copy_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <dflow/print.h>
#include <dflow/time.h>
#include <dflow/wire.h>

#include "runtime/connectors/database/values.h"

#define ZERO_BYTE "PostgreSQL has no text with a zero byte"
#define OUT_OF_RANGE "it is out of range"

#define START_OF_YEAR_1 (-719162 * DF_DAY)
#define START_OF_YEAR_10000 (2932897 * DF_DAY)
#define FIRST_INSTANT (-2440588 * DF_DAY)

/* An item of an array is escaped for the array, and that again for COPY. */
enum { MOST_GROWTH = 4 };

static char *put_backslash(char *to, bool is_item) { return mempcpy(to, "\\\\\\\\", is_item ? 4 : 2); }

/* Whether any of eight bytes may need an escape. */
static bool is_unusual(uint64_t word) {
    uint64_t slashes = word ^ DF_EACH_BYTE('\\'), quotes = word ^ DF_EACH_BYTE('"');
    return (((word - DF_EACH_BYTE('\r' + 1)) & ~word) | ((slashes - DF_EACH_BYTE(1)) & ~slashes) |
            ((quotes - DF_EACH_BYTE(1)) & ~quotes)) &
           DF_EACH_BYTE(0x80);
}

static const char *put_text(df_buffer *text, df_str value, bool is_item) {
    char *to = df_buffer_reserve(text, MOST_GROWTH * value.size);
    const char *next = value.data, *end = next + value.size;
    while (next < end) {
        if (end - next >= 8 && !is_unusual(df_load64(next))) {
            to = mempcpy(to, next, 8);
            next += 8;
            continue;
        }
        switch (*next++) {
        case '\0': return ZERO_BYTE;
        case '\t': to = mempcpy(to, "\\t", 2); break;
        case '\n': to = mempcpy(to, "\\n", 2); break;
        case '\r': to = mempcpy(to, "\\r", 2); break;
        case '\\': to = put_backslash(to, is_item); break;
        case '"': to = is_item ? mempcpy(to, "\\\\\"", 3) : mempcpy(to, "\"", 1); break;
        default: *to++ = next[-1];
        }
    }
    df_put_end(text, to);
    return NULL;
}

static bool has_escaped_zero(df_str json) {
    for (size_t i = 0; i + 5 < json.size; i++)
        if (json.data[i] == '\\' && memcmp(json.data + ++i, "u0000", 5) == 0) return true;
    return false;
}

static const char *put_json(df_buffer *text, const df_copy_column *column, df_str json) {
    return column->is_jsonb && has_escaped_zero(json) ? ZERO_BYTE : put_text(text, json, column->is_array);
}

static const char *put_nested(df_buffer *text, df_arena *scratch, const df_copy_column *column, const df_type *type,
                              df_cursor *value) {
    size_t start = text->size;
    df_put_as_json(text, scratch, type, value);
    df_str json = df_str_keep(scratch, (df_str){text->data + start, text->size - start});
    text->size = start;
    return put_json(text, column, json);
}

static void put_bytes(df_buffer *text, df_str bytes, bool is_item) {
    char *to = put_backslash(df_buffer_reserve(text, 2 * bytes.size + DF_PRINT_ROOM), is_item);
    *to++ = 'x';
    for (size_t i = 0; i < bytes.size; i++) {
        *to++ = "0123456789abcdef"[(uint8_t)bytes.data[i] >> 4];
        *to++ = "0123456789abcdef"[bytes.data[i] & 15];
    }
    df_put_end(text, to);
}

static char *print_time_of_day(char *to, uint64_t micros) {
    uint64_t seconds = micros / DF_SECOND;
    return to + sprintf(to, "%02" PRIu64 ":%02d:%02d.%06d", seconds / 3600, (int)(seconds / 60 % 60),
                        (int)(seconds % 60), (int)(micros % DF_SECOND));
}

/* PostgreSQL would look a `T` and a `Z` up in tables. It has no year 0, and takes no sign before a year. */
static char *print_timestamp(char *to, int64_t instant) {
    if (DF_LIKELY(instant >= START_OF_YEAR_1 && instant < START_OF_YEAR_10000)) {
        char *end = df_print_timestamp(to, instant);
        to[strlen("2026-01-01")] = ' ';
        return mempcpy(end - 1, "+00", 3);
    }
    int64_t day = df_floor_divide(instant, DF_DAY);
    df_date date = df_date_of_day(day);
    to += sprintf(to, "%04d-%02d-%02d ", date.year > 0 ? date.year : 1 - date.year, date.month, date.day);
    return stpcpy(print_time_of_day(to, (uint64_t)(instant - day * DF_DAY)), date.year > 0 ? "+00" : "+00 BC");
}

static char *print_duration(char *to, int64_t micros) {
    if (micros < 0) *to++ = '-';
    return print_time_of_day(to, micros < 0 ? -(uint64_t)micros : (uint64_t)micros);
}

static const char *put_present(df_buffer *text, df_arena *scratch, const df_copy_column *column, const df_type *type,
                               df_cursor *value) {
    char *to = df_buffer_reserve(text, DF_PRINT_ROOM);
    int64_t number;
    switch (type->kind) {
    case DF_BOOL: to = df_print_bool(to, df_get_bool(value)); break;
    case DF_INT:
        if ((number = df_get_int(value)) > column->most_int || number < -column->most_int - 1) return OUT_OF_RANGE;
        to = df_print_int(to, number);
        break;
    case DF_FLOAT: to = df_print_float(to, df_get_float(value)); break;
    case DF_DECIMAL: to = df_print_decimal(to, df_get_decimal(value), type->scale); break;
    case DF_TIMESTAMP:
        if ((number = df_get_int(value)) < FIRST_INSTANT) return OUT_OF_RANGE;
        to = print_timestamp(to, number);
        break;
    case DF_DURATION: to = print_duration(to, df_get_int(value)); break;
    case DF_STRING: return put_text(text, df_get_str(value), column->is_array);
    case DF_JSON: return put_json(text, column, df_get_str(value));
    case DF_BYTES: return put_bytes(text, df_get_str(value), column->is_array), NULL;
    default: return put_nested(text, scratch, column, type, value);
    }
    df_put_end(text, to);
    return NULL;
}

/* NULL if the value is null. */
static const df_type *open_optional(const df_type *type, df_cursor *value) {
    return type->kind != DF_OPTIONAL ? type : df_get_bool(value) ? type->item : NULL;
}

static const char *put_array(df_buffer *text, df_arena *scratch, const df_copy_column *column, const df_type *list,
                             df_cursor *value) {
    df_buffer_append_text(text, "{");
    for (size_t i = 0, count = df_get_size(value); i < count; i++) {
        if (i) df_buffer_append_text(text, ",");
        const df_type *item = open_optional(list->item, value);
        df_buffer_append_text(text, item ? "\"" : "NULL");
        const char *problem = item ? put_present(text, scratch, column, item, value) : NULL;
        if (problem) return problem;
        if (item) df_buffer_append_text(text, "\"");
    }
    df_buffer_append_text(text, "}");
    return NULL;
}

const char *df_copy_put(df_buffer *text, df_arena *scratch, const df_copy_column *column, df_cursor *value) {
    const df_type *type = open_optional(column->type, value);
    if (type) return (column->is_array ? put_array : put_present)(text, scratch, column, type, value);
    df_buffer_append_text(text, "\\N");
    return column->takes_null ? NULL : "it is NOT NULL, or in a key that is not UNIQUE NULLS NOT DISTINCT";
}
