#include "runtime/formats/message_fields.h"

#include <string.h>

#include <dflow/map.h>
#include <dflow/strings.h>

#include "runtime/formats/json/values.h"

static bool is_named(df_str name, const char *wanted) {
    return name.size == strlen(wanted) && memcmp(name.data, wanted, name.size) == 0;
}

df_message_field df_message_field_named(df_str name) {
    static const char *const names[] = {
        [DF_FROM_KEY] = "_key",     [DF_FROM_HEADERS] = "_headers",     [DF_FROM_TIMESTAMP] = "_timestamp",
        [DF_FROM_TOPIC] = "_topic", [DF_FROM_PARTITION] = "_partition", [DF_FROM_OFFSET] = "_offset"};
    for (df_message_field field = DF_FROM_KEY; field < DF_COUNT(names); field++)
        if (is_named(name, names[field])) return field;
    return DF_FROM_VALUE;
}

static const df_type *some_fields(df_arena *arena, const df_type *row, bool (*keeps)(df_str name, const void *context),
                                  const void *context) {
    df_type *part = DF_NEW(arena, df_type);
    df_field *fields = DF_NEW_ARRAY(arena, df_field, row->field_count);
    *part = (df_type){DF_RECORD, row->size, .fields = fields};
    for (size_t i = 0; i < row->field_count; i++)
        if (keeps(row->fields[i].name, context)) fields[part->field_count++] = row->fields[i];
    return part;
}

static bool is_of_value(df_str name, const void *context) {
    (void)context;
    return df_message_field_named(name) == DF_FROM_VALUE;
}

const df_type *df_message_value_type(df_arena *arena, const df_type *row) {
    return some_fields(arena, row, is_of_value, NULL);
}

void df_make_blank(const df_type *type, void *value) {
    memset(value, 0, type->size);
    if (df_is_text(type) || type->kind == DF_JSON)
        *(df_str *)value = type->kind == DF_JSON ? DF_STR("null") : DF_STR("");
    for (size_t i = 0; i < type->field_count; i++)
        df_make_blank(type->fields[i].type, (char *)value + type->fields[i].offset);
}

/* Bytes are taken as they are, a scalar from its text, and anything else from JSON. */
static bool read_bytes(df_reading *reading, df_str bytes, const df_type *type, void *value) {
    if (!bytes.data) return df_read_missing(reading, "no key", type, value);
    type = df_make_present(type, value);
    if (type->kind == DF_BYTES) return *(df_str *)value = bytes, true;
    if (!df_utf8_valid(bytes))
        return df_reading_fail(reading, "found %s, expected text in UTF-8; `bytes` holds anything",
                               df_excerpt(reading->arena, bytes));
    return df_is_nested(type) ? df_json_read_text(reading, bytes, type, value)
                              : df_read_scalar(reading, bytes, type, value);
}

static bool read_headers(df_reading *reading, const df_envelope *envelope, const df_type *entry, df_map *map) {
    const df_field *name_field = &entry->fields[0], *value_field = &entry->fields[1];
    *map = (df_map){0};
    for (uint32_t i = 0; i < envelope->header_count; i++) {
        df_str name = envelope->headers[i].name;
        if (!read_bytes(reading, name, name_field->type, &name)) return false;
        char *added = df_map_put(reading->arena, map, entry, &name);
        if (!read_bytes(reading, envelope->headers[i].value, value_field->type, added + value_field->offset))
            return df_reading_in_item(reading, "%s", df_excerpt(reading->arena, name));
    }
    map->entries.capacity = 0;
    return true;
}

bool df_read_message_field(df_reading *reading, df_message_field kind, const df_delivery *delivery,
                           const df_envelope *envelope, const df_type *type, void *value) {
    if (kind == DF_FROM_KEY) return read_bytes(reading, envelope->key, type, value);
    if (kind == DF_FROM_TIMESTAMP && envelope->timestamp == DF_START_OF_TIME)
        return df_read_missing(reading, "no timestamp", type, value);
    type = df_make_present(type, value);
    switch (kind) {
    case DF_FROM_HEADERS: return read_headers(reading, envelope, type->item, value);
    case DF_FROM_TOPIC: *(df_str *)value = delivery->topic; break;
    case DF_FROM_TIMESTAMP: *(int64_t *)value = envelope->timestamp; break;
    case DF_FROM_PARTITION: *(int64_t *)value = delivery->partition; break;
    default: *(int64_t *)value = delivery->first_offset + envelope->line;
    }
    return true;
}

static bool is_of_key(df_str name, const void *context) {
    const df_message_plan *plan = context;
    for (size_t i = 0; i < plan->key_field_count; i++)
        if (is_named(name, plan->key_fields[i])) return is_of_value(name, NULL);
    return false;
}

/* The key of one field may be an object that has it, or just its value. */
bool df_read_tombstone_key(df_reading *reading, const df_source_plan *plan, df_str key, void *row) {
    const df_type *record = some_fields(reading->arena, plan->row, is_of_key, &plan->messages);
    if (record->field_count != 1) return !record->field_count || read_bytes(reading, key, record, row);
    const df_field *field = record->fields;
    df_type required = *record;
    required.fields = &(df_field){field->name, df_without_optional(field->type), field->offset};
    df_reading attempt = *reading;
    df_make_present(field->type, (char *)row + field->offset);
    if (key.size && key.data[0] == '{' && read_bytes(&attempt, key, &required, row)) return true;
    return read_bytes(reading, key, field->type, (char *)row + field->offset) ||
           df_reading_in_field(reading, field->name);
}
