#include <string.h>

#include <dflow/map.h>

#include "runtime/formats/avro/plan.h"

/* What the allowance is charged for passing one value, which may take no bytes at all. */
enum { SKIPPING_COST = 4 };

static DF_COLD bool fail_damaged(df_decoding *decoding, const df_cursor *cursor) {
    return df_reading_fail(&decoding->reading, df_cursor_more(cursor) ? "the bytes do not follow the schema"
                                                                      : "the bytes end before the record does");
}

DF_INLINE bool get_index(df_cursor *cursor, const avro_schema *schema, size_t *index) {
    int64_t number;
    bool is_whole = df_avro_get_long(cursor, &number);
    *index = (size_t)number;
    return is_whole && *index < schema->member_count;
}

/* How many items follow, or 0 at the end of the collection. A negative count has the size of its items after it. */
static bool get_count(df_cursor *cursor, uint64_t *count) {
    int64_t number, size;
    bool is_whole = df_avro_get_long(cursor, &number) && (number >= 0 || df_avro_get_long(cursor, &size));
    *count = number < 0 ? -(uint64_t)number : (uint64_t)number;
    return is_whole;
}

DF_INLINE bool get_octets(df_cursor *cursor, const avro_schema *schema, df_str *bytes) {
    switch (schema->kind) {
    case AVRO_BOOLEAN: return df_cursor_take(cursor, 1, bytes) && (uint8_t)bytes->data[0] <= 1;
    case AVRO_FLOAT: return df_cursor_take(cursor, sizeof(float), bytes);
    case AVRO_DOUBLE: return df_cursor_take(cursor, sizeof(double), bytes);
    case AVRO_FIXED: return df_cursor_take(cursor, schema->size, bytes);
    default: return df_avro_get_bytes(cursor, bytes);
    }
}

static bool skip_collection(df_decoding *decoding, df_cursor *cursor, const avro_schema *schema, int depth) {
    for (uint64_t count; get_count(cursor, &count);) {
        if (!count) return true;
        if (!df_spend(decoding, count, SKIPPING_COST)) return false;
        for (df_str key; count; count--) {
            if (schema->kind == AVRO_MAP && !df_avro_get_bytes(cursor, &key)) return fail_damaged(decoding, cursor);
            if (!df_avro_skip(decoding, cursor, schema->item, depth)) return false;
        }
    }
    return fail_damaged(decoding, cursor);
}

bool df_avro_skip(df_decoding *decoding, df_cursor *cursor, const avro_schema *schema, int depth) {
    int64_t number;
    size_t index;
    df_str bytes;
    switch (schema->kind) {
    case AVRO_NULL: return true;
    case AVRO_INT:
    case AVRO_LONG: return df_avro_get_long(cursor, &number) || fail_damaged(decoding, cursor);
    case AVRO_ENUM: return get_index(cursor, schema, &index) || fail_damaged(decoding, cursor);
    case AVRO_UNION:
        if (!get_index(cursor, schema, &index)) return fail_damaged(decoding, cursor);
        return df_avro_skip(decoding, cursor, schema->members[index].schema, depth);
    case AVRO_ARRAY:
    case AVRO_MAP:
    case AVRO_RECORD: break;
    default: return get_octets(cursor, schema, &bytes) || fail_damaged(decoding, cursor);
    }
    if (++depth > DF_MAX_BINARY_DEPTH)
        return df_reading_fail(&decoding->reading, "the value is nested more than %d deep", DF_MAX_BINARY_DEPTH);
    if (schema->item) return skip_collection(decoding, cursor, schema, depth);
    bool is_whole = df_spend(decoding, schema->member_count, SKIPPING_COST);
    for (size_t i = 0; is_whole && i < schema->member_count; i++)
        is_whole = df_avro_skip(decoding, cursor, schema->members[i].schema, depth);
    return is_whole;
}

/* A file's schema is freed before its last rows are. */
static bool copy_from_schema(df_decoding *decoding, df_str text, df_str *copy) {
    if (!df_spend(decoding, 1, text.size)) return false;
    *copy = df_str_keep(decoding->reading.arena, text);
    return true;
}

static bool read_duration(df_reading *reading, df_str bytes, const df_type *type, void *value) {
    struct {
        uint32_t months, days, milliseconds;
    } span;
    memcpy(&span, bytes.data, sizeof span);
    if (span.months) return df_reading_fail(reading, "found a duration in months, which have no fixed length");
    return df_read_whole(reading, span.days * (DF_DAY / DF_MILLISECOND) + span.milliseconds, (df_measure){0}, type,
                         value);
}

static bool read_meaning(df_reading *reading, df_str bytes, const avro_schema *schema, const df_type *type,
                         void *value) {
    if (schema->meaning == AVRO_DECIMAL) return df_read_big_decimal(reading, bytes, schema->scale, type, value);
    if (schema->meaning == AVRO_DURATION) return read_duration(reading, bytes, type, value);
    *(df_str *)value = df_uuid_text(reading->arena, bytes.data);
    return true;
}

static bool read_item(df_decoding *decoding, df_cursor *cursor, const avro_step *step, const df_type *item,
                      char *value) {
    if (step->schema->kind == AVRO_ARRAY) return df_avro_read(decoding, cursor, step->parts, value);
    df_str key;
    if (!df_avro_get_bytes(cursor, &key)) return fail_damaged(decoding, cursor);
    return df_read_string(&decoding->reading, key, item->fields[0].type, value + item->fields[0].offset) &&
           df_avro_read(decoding, cursor, step->parts, value + item->fields[1].offset);
}

/* Room is made as items come, so a count that is a lie costs nothing. Of two equal keys the last counts. */
static bool read_collection(df_decoding *decoding, df_cursor *cursor, const avro_step *step, const df_type *type,
                            void *value) {
    df_arena *arena = decoding->reading.arena;
    const df_type *item = type->item;
    df_list items = {0};
    for (uint64_t count = 1; count;) {
        if (!get_count(cursor, &count)) return fail_damaged(decoding, cursor);
        if (!df_spend(decoding, count, 2 * item->size + SKIPPING_COST)) return false;
        if (!items.capacity && count <= df_cursor_left(cursor))
            items = (df_list){df_arena_allocate(arena, count * item->size), 0, (int64_t)count};
        for (uint64_t i = 0; i < count; i++)
            if (!read_item(decoding, cursor, step, item, df_list_push(arena, &items, item)))
                return df_reading_in_item(&decoding->reading, "%lld", (long long)items.count - 1);
    }
    items.capacity = 0;
    if (type->kind == DF_LIST)
        *(df_list *)value = items;
    else
        *(df_map *)value = df_map_of_last(arena, items, item);
    return true;
}

/* The commonest values need no call. */
DF_INLINE bool read_value(df_decoding *decoding, df_cursor *cursor, const avro_step *step, void *value);

static bool read_record(df_decoding *decoding, df_cursor *cursor, const avro_step *step, char *record) {
    if (!df_spend(decoding, step->part_count, SKIPPING_COST)) return false;
    for (const avro_step *field = step->parts, *end = field + step->part_count; field != end; field++)
        if (DF_UNLIKELY(!read_value(decoding, cursor, field, record + field->offset)))
            return df_reading_in_field(&decoding->reading, field->name);
    return true;
}

static bool read_otherwise(df_decoding *decoding, df_cursor *cursor, const avro_step *step, void *value) {
    if (step->action == AVRO_SKIP) return df_avro_skip(decoding, cursor, step->schema, 0);
    if (step->action == AVRO_REFUSE) return df_reading_fail(&decoding->reading, "%s", step->refusal);
    df_str bytes;
    if (!copy_from_schema(decoding, step->fallback, &bytes)) return false;
    df_cursor fallback = df_cursor_on(bytes);
    return df_avro_read(decoding, &fallback, step->parts, value);
}

DF_INLINE bool read_value(df_decoding *decoding, df_cursor *cursor, const avro_step *step, void *value) {
    df_reading *reading = &decoding->reading;
    size_t index;
    if (step->action == AVRO_CONVERT && step->schema->kind == AVRO_UNION) {
        if (!get_index(cursor, step->schema, &index)) return fail_damaged(decoding, cursor);
        step = &step->parts[index];
    }
    if (step->action != AVRO_CONVERT) return read_otherwise(decoding, cursor, step, value);
    const avro_schema *schema = step->schema;
    const df_type *type = df_make_present(step->type, value);
    df_str bytes;
    switch (schema->kind) {
    case AVRO_NULL: return df_read_missing(reading, "null", step->type, value);
    case AVRO_INT:
    case AVRO_LONG: {
        int64_t number;
        if (!df_avro_get_long(cursor, &number)) break;
        *(int64_t *)value = number;
        return type->kind == DF_INT || df_read_whole(reading, number, schema->measure, type, value);
    }
    case AVRO_BOOLEAN:
        if (!get_octets(cursor, schema, &bytes)) break;
        *(bool *)value = bytes.data[0];
        return true;
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        if (!get_octets(cursor, schema, &bytes)) break;
        return df_read_double(reading, df_load_float(bytes.data, bytes.size), step->type, value);
    case AVRO_STRING:
    case AVRO_BYTES:
    case AVRO_FIXED:
        if (!get_octets(cursor, schema, &bytes)) break;
        if (schema->meaning != AVRO_PLAIN && type->kind != DF_BYTES)
            return read_meaning(reading, bytes, schema, type, value);
        return df_read_string(reading, bytes, type, value);
    case AVRO_ENUM:
        if (!get_index(cursor, schema, &index)) break;
        return copy_from_schema(decoding, schema->members[index].name, value);
    case AVRO_RECORD: return read_record(decoding, cursor, step, value);
    default: return read_collection(decoding, cursor, step, type, value);
    }
    return fail_damaged(decoding, cursor);
}

bool df_avro_read(df_decoding *decoding, df_cursor *cursor, const avro_step *step, void *value) {
    return read_value(decoding, cursor, step, value);
}
