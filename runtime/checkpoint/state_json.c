/* Stored state as JSON, for `dflow state`. */
#include <math.h>

#include <dflow/any.h>
#include <dflow/json.h>
#include <dflow/stamp.h>
#include <dflow/wire.h>

#include "runtime/checkpoint/schema.h"

/* Each byte stands for the character of that number, so that the line is still JSON. */
static void write_binary(df_str bytes, df_buffer *json) {
    df_buffer_append_text(json, "\"");
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        df_buffer_printf(json, byte < ' ' || byte > '~' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
    }
    df_buffer_append_text(json, "\"");
}

static void write_scalar(df_cursor *value, const df_type *type, df_buffer *json) {
    union {
        df_decimal decimal;
        df_str text;
        int64_t time;
        double number;
    } scalar;
    df_any_get(NULL, value, type, &scalar);
    bool is_no_time =
        type->kind == DF_TIMESTAMP && (scalar.time < -4 * DF_TIME_LIMIT || scalar.time > 4 * DF_TIME_LIMIT);
    if (is_no_time || (type->kind == DF_FLOAT && !isfinite(scalar.number)))
        df_buffer_append_text(json, "null");
    else if ((type->kind == DF_BYTES || type->kind == DF_STRING) && !df_utf8_valid(scalar.text))
        write_binary(scalar.text, json);
    else
        df_json_write(json, type, &scalar);
}

static void write_record(df_cursor *value, const df_type *type, df_buffer *json) {
    df_buffer_append_text(json, "{");
    for (size_t i = 0; i < type->field_count; i++) {
        if (i) df_buffer_append_text(json, ",");
        df_json_write_string(json, type->fields[i].name);
        df_buffer_append_text(json, ":");
        df_schema_write_json(value, type->fields[i].type, json);
    }
    df_buffer_append_text(json, "}");
}

/* The blocks of a timeline are of no interest, so its items are written as one list. */
static void write_items(df_cursor *value, const df_type *item, bool *is_first, df_buffer *json) {
    bool is_block = item->field_count == 1 && df_str_equal(item->fields[0].name, DF_STR("#")) &&
                    item->fields[0].type->kind == DF_LIST;
    for (size_t count = df_get_size(value); count; count--) {
        if (is_block) {
            write_items(value, item->fields[0].type->item, is_first, json);
            continue;
        }
        if (!*is_first) df_buffer_append_text(json, ",");
        *is_first = false;
        df_schema_write_json(value, item, json);
    }
}

static void write_packed(df_str packed, const df_type *type, df_buffer *json) {
    if (df_is_null_key(packed, type))
        df_buffer_append_text(json, "null");
    else
        df_schema_write_json(DF_CURSOR_OVER(packed), type, json);
}

void df_schema_write_json(df_cursor *value, const df_type *type, df_buffer *json) {
    if (type->kind == DF_RECORD) {
        write_record(value, type, json);
    } else if (!type->item) {
        write_scalar(value, type, json);
    } else if (type->kind == DF_BYTES) {
        write_packed(df_get_str(value), type->item, json);
    } else if (type->kind != DF_OPTIONAL) {
        df_buffer_append_text(json, "[");
        write_items(value, type->item, &(bool){true}, json);
        df_buffer_append_text(json, "]");
    } else if (df_get_bool(value)) {
        df_schema_write_json(value, type->item, json);
    } else {
        df_buffer_append_text(json, "null");
    }
}
