#include "runtime/connectors/clickhouse/row_binary.h"

#include <ctype.h>
#include <string.h>

#include <dflow/wire.h>

#include "runtime/connectors/database/values.h"
#include "runtime/formats/binary/varint.h"

#define OUT_OF_RANGE "it is out of range"

void df_row_binary_put_string(df_buffer *bytes, df_str text) {
    df_varint_put(bytes, text.size);
    df_buffer_append(bytes, text.data, text.size);
}

static const char *put_integer(df_buffer *bytes, const df_clickhouse_value *plan, df_kind kind, df_cursor *value) {
    df_decimal number = kind == DF_DECIMAL     ? df_get_decimal(value)
                        : kind == DF_BOOL      ? df_get_bool(value)
                        : kind == DF_TIMESTAMP ? df_floor_divide(df_get_int(value), plan->divisor)
                                               : df_get_int(value);
    if (number < plan->least || number > plan->most) return OUT_OF_RANGE;
    df_decimal widest[2] = {number * plan->factor, number < 0 ? -1 : 0};
    memcpy(df_buffer_reserve(bytes, sizeof widest), widest, sizeof widest);
    bytes->size += plan->width;
    return NULL;
}

static const char *put_float(df_buffer *bytes, size_t width, double number) {
    float narrow = (float)number;
    df_buffer_append(bytes, width == sizeof narrow ? (void *)&narrow : &number, width);
    return width == sizeof narrow && !__builtin_isfinite(narrow) ? OUT_OF_RANGE : NULL;
}

static void put_string(df_buffer *bytes, df_arena *scratch, const df_type *type, df_cursor *value) {
    if (type->kind <= DF_JSON) return df_row_binary_put_string(bytes, df_get_str(value));
    size_t start = df_begin_counted(bytes);
    df_put_as_json(bytes, scratch, type, value);
    df_end_counted(bytes, start, false);
}

static const char *put_fixed_string(df_buffer *bytes, size_t width, df_str text) {
    if (text.size > width) return "it is too long";
    memcpy(memset(df_buffer_extend(bytes, width), 0, width), text.data, text.size);
    return NULL;
}

/* As two numbers of 64 bits. */
static const char *put_uuid(df_buffer *bytes, df_str text) {
    static const char shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    uint64_t halves[2] = {0};
    if (text.size != strlen(shape)) return "it is not a UUID";
    for (size_t i = 0, digits = 0; i < text.size; i++) {
        int letter = tolower((unsigned char)text.data[i]);
        if (shape[i] == '-' ? letter != '-' : !isxdigit(letter)) return "it is not a UUID";
        if (letter == '-') continue;
        uint64_t *half = &halves[digits++ / 16];
        *half = *half << 4 | (uint64_t)(isdigit(letter) ? letter - '0' : letter - 'a' + 10);
    }
    df_buffer_append(bytes, halves, sizeof halves);
    return NULL;
}

static const char *put_enum(df_buffer *bytes, const df_clickhouse_value *plan, df_str name) {
    for (const df_enum_item *item = plan->items; item < plan->items + plan->item_count; item++)
        if (df_str_equal(item->name, name)) return df_buffer_append(bytes, &item->value, plan->width), NULL;
    return "it is none of those names";
}

const char *df_row_binary_put(df_buffer *bytes, df_arena *scratch, const df_clickhouse_value *plan, df_cursor *value) {
    const df_type *type = plan->type->kind != DF_OPTIONAL ? plan->type : df_get_bool(value) ? plan->type->item : NULL;
    if (plan->is_nullable) df_put_bool(df_buffer_extend(bytes, 1), !type);
    if (!type) return plan->is_nullable ? NULL : "it is not Nullable";
    const char *problem = NULL;
    switch (plan->form) {
    case DF_AS_INTEGER: return put_integer(bytes, plan, type->kind, value);
    case DF_AS_FLOAT: return put_float(bytes, plan->width, df_get_float(value));
    case DF_AS_STRING: put_string(bytes, scratch, type, value); break;
    case DF_AS_FIXED_STRING: return put_fixed_string(bytes, plan->width, df_get_str(value));
    case DF_AS_UUID: return put_uuid(bytes, df_get_str(value));
    case DF_AS_ENUM: return put_enum(bytes, plan, df_get_str(value));
    case DF_AS_ARRAY: {
        size_t count = df_get_size(value);
        df_varint_put(bytes, count);
        while (!problem && count--) problem = df_row_binary_put(bytes, scratch, plan->parts, value);
        break;
    }
    case DF_AS_TUPLE:
        for (size_t i = 0; !problem && i < type->field_count; i++)
            problem = df_row_binary_put(bytes, scratch, &plan->parts[i], value);
    }
    return problem;
}
