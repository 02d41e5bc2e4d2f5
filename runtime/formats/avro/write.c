#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/decimal.h>
#include <dflow/map.h>

#include "runtime/formats/avro/plan.h"

static bool fail_to_fit(df_reading *writing, const avro_schema *schema, const df_type *type, const void *value) {
    return df_fail_to_hold(writing, df_avro_phrase(writing->arena, schema), type, value);
}

static bool put_whole(df_buffer *bytes, const avro_schema *schema, const df_type *type, int64_t value) {
    int64_t number;
    if (!df_as_whole(schema->measure, type, value, &number) || (schema->kind == AVRO_INT && number != (int32_t)number))
        return false;
    df_avro_put_long(bytes, number);
    return true;
}

static bool put_decimal(df_buffer *bytes, const avro_schema *schema, const df_type *type, const void *value) {
    bool is_int = type->kind == DF_INT;
    df_decimal digits = is_int ? *(const int64_t *)value : *(const df_decimal *)value;
    if (!df_rescale_exactly(&digits, is_int ? 0 : type->scale, schema->scale)) return false;
    if (schema->precision < DF_DECIMAL_DIGITS && df_decimal_abs(digits) >= df_decimal_power_of_ten(schema->precision))
        return false;
    size_t size = 1;
    while (digits >> (8 * size - 1) != digits >> 127) size++;
    if (schema->kind == AVRO_BYTES)
        df_avro_put_long(bytes, (int64_t)size);
    else if (size <= schema->size)
        size = schema->size;
    else
        return false;
    for (char *to = (char *)df_buffer_extend(bytes, size) + size; size--; digits >>= 8) *--to = (char)digits;
    return true;
}

static bool put_duration(df_buffer *bytes, int64_t value) {
    uint32_t span[] = {0, (uint32_t)(value / DF_DAY), (uint32_t)(value % DF_DAY / DF_MILLISECOND)};
    df_buffer_append(bytes, span, sizeof span);
    return value >= 0;
}

static bool put_uuid(df_buffer *bytes, df_str text) {
    static const char shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    if (text.size != strlen(shape)) return false;
    for (size_t i = 0; i < text.size; i += 2) {
        if (shape[i] == '-' && text.data[i++] != '-') return false;
        char pair[] = {text.data[i], text.data[i + 1], 0};
        if (!isxdigit((uint8_t)pair[0]) || !isxdigit((uint8_t)pair[1])) return false;
        df_buffer_append(bytes, &(char){(char)strtol(pair, NULL, 16)}, 1);
    }
    return true;
}

static bool put_octets(df_buffer *bytes, const avro_schema *schema, const df_type *type, const void *value) {
    avro_meaning meaning = type->kind == DF_BYTES ? AVRO_PLAIN : schema->meaning;
    if (meaning == AVRO_DECIMAL) return put_decimal(bytes, schema, type, value);
    if (meaning == AVRO_DURATION) return put_duration(bytes, *(const int64_t *)value);
    df_str text = *(const df_str *)value;
    if (meaning == AVRO_UUID) return put_uuid(bytes, text);
    if (schema->kind == AVRO_BYTES) df_avro_put_long(bytes, (int64_t)text.size);
    df_buffer_append(bytes, text.data, text.size);
    return schema->kind == AVRO_BYTES || text.size == schema->size;
}

static void put_string(df_buffer *bytes, const df_type *type, const void *value) {
    if (type->kind == DF_STRING) {
        df_avro_put_bytes(bytes, *(const df_str *)value);
        return;
    }
    size_t start = df_begin_counted(bytes);
    df_write_as_string(bytes, type, value);
    df_end_counted(bytes, start, true);
}

/* False if the value does not fit. */
static bool put_scalar(df_buffer *bytes, const avro_schema *schema, const df_type *type, const void *value) {
    switch (schema->kind) {
    case AVRO_BOOLEAN: df_buffer_append(bytes, value, 1); return true;
    case AVRO_INT:
    case AVRO_LONG: return put_whole(bytes, schema, type, *(const int64_t *)value);
    case AVRO_DOUBLE: df_buffer_append(bytes, value, sizeof(double)); return true;
    case AVRO_STRING: put_string(bytes, type, value); return true;
    case AVRO_FLOAT: {
        float narrow = (float)*(const double *)value;
        df_buffer_append(bytes, &narrow, sizeof narrow);
        return isfinite(narrow);
    }
    case AVRO_ENUM: {
        const avro_member *symbol = df_avro_member(schema, *(const df_str *)value);
        if (symbol) df_avro_put_long(bytes, symbol - schema->members);
        return symbol;
    }
    default: return put_octets(bytes, schema, type, value);
    }
}

static bool write_record(df_reading *writing, df_buffer *bytes, const avro_step *step, const char *record) {
    for (const avro_step *field = step->parts; field != step->parts + step->part_count; field++) {
        if (field->action == AVRO_FALLBACK)
            df_buffer_append(bytes, field->fallback.data, field->fallback.size);
        else if (!df_avro_write(writing, bytes, field, record + field->offset))
            return df_reading_in_field(writing, field->name);
    }
    return true;
}

/* A map is written in key order, so that equal rows give equal bytes. */
static bool write_collection(df_reading *writing, df_buffer *bytes, const avro_step *step, const df_type *type,
                             const void *value) {
    const df_list *items = type->kind == DF_MAP ? &((const df_map *)value)->entries : value;
    const void **sorted = type->kind == DF_MAP ? df_map_sorted(*(const df_map *)value, type->item) : NULL;
    if (items->count) df_avro_put_long(bytes, items->count);
    bool is_written = true;
    for (int64_t i = 0; is_written && i < items->count; i++) {
        const char *item = sorted ? sorted[i] : df_list_item(*items, type->item, i);
        if (step->schema->kind == AVRO_MAP) {
            put_string(bytes, type->item->fields[0].type, item + type->item->fields[0].offset);
            item += type->item->fields[1].offset;
        }
        is_written =
            df_avro_write(writing, bytes, step->parts, item) || df_reading_in_item(writing, "%lld", (long long)i);
    }
    df_avro_put_long(bytes, 0);
    df_free(sorted);
    return is_written;
}

bool df_avro_write(df_reading *writing, df_buffer *bytes, const avro_step *step, const void *value) {
    const avro_schema *schema = step->schema;
    const df_type *type = df_without_optional(step->type);
    if (type != step->type && !df_optional_present(step->type, value)) {
        df_avro_put_long(bytes, step->null_branch);
        return (schema->kind == AVRO_UNION && step->null_branch >= 0) ||
               df_reading_fail(writing, "it is null, which the schema does not allow");
    }
    switch (schema->kind) {
    case AVRO_UNION: df_avro_put_long(bytes, step->branch); return df_avro_write(writing, bytes, step->parts, value);
    case AVRO_RECORD: return write_record(writing, bytes, step, value);
    case AVRO_ARRAY:
    case AVRO_MAP: return write_collection(writing, bytes, step, type, value);
    default: return put_scalar(bytes, schema, type, value) || fail_to_fit(writing, schema, type, value);
    }
}
