/* Restoring state into a pipeline that has been edited. Fields match by name. */
#include <string.h>

#include <dflow/any.h>
#include <dflow/wire.h>

#include "runtime/checkpoint/schema.h"

static const df_field *field_named(const df_type *record, df_str name) {
    for (size_t i = 0; i < record->field_count; i++)
        if (df_str_equal(record->fields[i].name, name)) return &record->fields[i];
    return NULL;
}

/* Whether it fits. */

typedef struct comparison {
    df_arena *arena;
    const df_schema *wanted;
    const char *path;
    bool is_in_key; /* Its bytes and hash are what finds the state, so nothing in it may change. */
    bool is_in_row; /* A field that is gone is one that the pipeline no longer reads. */
} comparison;

static const char *kind_name(comparison at, const df_type *type) {
    static const char *const names[] = {
        [DF_BOOL] = "`bool`",           [DF_INT] = "`int`",           [DF_FLOAT] = "`float`",
        [DF_STRING] = "`string`",       [DF_BYTES] = "`bytes`",       [DF_JSON] = "`json`",
        [DF_TIMESTAMP] = "`timestamp`", [DF_DURATION] = "`duration`", [DF_OPTIONAL] = "optional",
        [DF_LIST] = "a list",           [DF_MAP] = "a map",           [DF_RECORD] = "a record",
    };
    return type->kind == DF_DECIMAL ? df_arena_printf(at.arena, "`decimal(%d)`", type->scale) : names[type->kind];
}

static const char *compare(comparison at, const df_type *stored, const df_type *wanted);

static comparison inside(comparison at, df_str field) {
    at.is_in_key |= !*at.path && df_str_equal(field, DF_STR("key"));
    at.path = df_arena_printf(at.arena, "%s%s%.*s", at.path, *at.path ? "." : "", (int)field.size, field.data);
    return at;
}

static const char *compare_records(comparison at, const df_type *stored, const df_type *wanted) {
    for (size_t i = 0; i < stored->field_count; i++)
        if (!field_named(wanted, stored->fields[i].name) && (at.is_in_key || !at.is_in_row))
            return df_arena_printf(at.arena, "`%s` is gone", inside(at, stored->fields[i].name).path);
    for (size_t i = 0; i < wanted->field_count; i++) {
        const df_field *field = &wanted->fields[i], *old = field_named(stored, field->name);
        comparison next = inside(at, field->name);
        bool may_be_new = field->type->kind == DF_OPTIONAL || wanted == at.wanted->variables;
        if (at.is_in_key && old != &stored->fields[i])
            return df_arena_printf(at.arena, "`%s` is new or has moved", next.path);
        if (!old && !may_be_new) return df_arena_printf(at.arena, "`%s` is new, and not optional", next.path);
        const char *problem = old ? compare(next, old->type, field->type) : NULL;
        if (problem) return problem;
    }
    return NULL;
}

static const char *compare(comparison at, const df_type *stored, const df_type *wanted) {
    if (wanted->kind == DF_OPTIONAL && stored->kind != DF_OPTIONAL && !at.is_in_key) wanted = wanted->item;
    if (stored->kind != wanted->kind || stored->scale != wanted->scale || !stored->item != !wanted->item)
        return df_arena_printf(at.arena, "`%s` was %s, and is now %s", at.path, kind_name(at, stored),
                               kind_name(at, wanted));
    at.is_in_row |= stored->kind == DF_BYTES;
    return stored->item ? compare(at, stored->item, wanted->item) : compare_records(at, stored, wanted);
}

const char *df_schema_problem(df_arena *arena, df_schema stored, df_schema wanted) {
    if (strcmp(stored.kind, wanted.kind) != 0)
        return df_arena_printf(arena, "it was the state of `%s`, and is now that of `%s`", stored.kind, wanted.kind);
    if (stored.settings && wanted.settings && strcmp(stored.settings, wanted.settings) != 0)
        return df_arena_printf(arena, "it was kept for %s, and is now for %s",
                               *stored.settings ? stored.settings : "no window",
                               *wanted.settings ? wanted.settings : "no window");
    if (!stored.type || !wanted.type) return NULL;
    return compare((comparison){arena, &wanted, .path = ""}, stored.type, wanted.type);
}

/* Converting it. */

static void skip(df_cursor *value, const df_type *type) {
    switch (type->kind) {
    case DF_BOOL: value->next += sizeof(bool); break;
    case DF_DECIMAL: value->next += sizeof(df_decimal); break;
    case DF_STRING:
    case DF_BYTES:
    case DF_JSON: df_get_str(value); break;
    case DF_OPTIONAL:
    case DF_LIST:
    case DF_MAP:
        for (size_t count = df_get_size(value); count; count--) skip(value, type->item);
        break;
    case DF_RECORD:
        for (size_t i = 0; i < type->field_count; i++) skip(value, type->fields[i].type);
        break;
    default: value->next += sizeof(int64_t);
    }
}

static void put_size(df_buffer *converted, size_t size) {
    df_put_end(converted, df_put_size(df_buffer_reserve(converted, DF_MOST_SIZE_BYTES), size));
}

static void convert(df_cursor *value, const df_type *stored, const df_type *wanted, const df_schema *schema,
                    df_buffer *converted);

static void convert_record(df_cursor *value, const df_type *stored, const df_type *wanted, const df_schema *schema,
                           df_buffer *converted) {
    df_cursor *starts = df_allocate(stored->field_count * sizeof *starts);
    for (size_t i = 0; i < stored->field_count; i++) {
        starts[i] = *value;
        skip(value, stored->fields[i].type);
    }
    for (size_t i = 0; i < wanted->field_count; i++) {
        const df_field *field = &wanted->fields[i], *old = field_named(stored, field->name);
        if (old)
            convert((df_cursor[]){starts[old - stored->fields]}, old->type, field->type, schema, converted);
        else if (wanted == schema->variables)
            df_any_put(converted, field->type, (const char *)schema->first_values + field->offset);
        else
            put_size(converted, 0);
    }
    df_free(starts);
}

static void convert_packed(df_str packed, const df_type *stored, const df_type *wanted, const df_schema *schema,
                           df_buffer *converted) {
    df_buffer inner = {0};
    convert(DF_CURSOR_OVER(packed), stored, wanted, schema, &inner);
    put_size(converted, inner.size);
    df_buffer_append(converted, inner.data, inner.size);
    df_buffer_free(&inner);
}

/* On the wire an optional is a list of no items or one. */
static void convert(df_cursor *value, const df_type *stored, const df_type *wanted, const df_schema *schema,
                    df_buffer *converted) {
    const char *start = value->next;
    if (wanted->kind == DF_OPTIONAL && stored->kind != DF_OPTIONAL) {
        put_size(converted, 1);
        convert(value, stored, wanted->item, schema, converted);
    } else if (stored->kind == DF_RECORD) {
        convert_record(value, stored, wanted, schema, converted);
    } else if (!stored->item) {
        skip(value, stored);
        df_buffer_append(converted, start, (size_t)(value->next - start));
    } else if (stored->kind == DF_BYTES) {
        convert_packed(df_get_str(value), stored->item, wanted->item, schema, converted);
    } else {
        size_t count = df_get_size(value);
        put_size(converted, count);
        while (count--) convert(value, stored->item, wanted->item, schema, converted);
    }
}

/* An entry's key is left as it is, since it may be the empty one that stands for null in a join. */
void df_schema_convert(df_cursor *value, const df_type *stored, const df_schema *wanted, df_buffer *converted) {
    size_t kept = df_schema_is_of_entries(stored) ? 2 : 0;
    const char *start = value->next;
    for (size_t i = 0; i < kept; i++) skip(value, stored->fields[i].type);
    df_buffer_append(converted, start, (size_t)(value->next - start));
    df_type stored_rest = {
        .kind = DF_RECORD, .fields = stored->fields + kept, .field_count = stored->field_count - kept};
    df_type wanted_rest = {
        .kind = DF_RECORD, .fields = wanted->type->fields + kept, .field_count = wanted->type->field_count - kept};
    convert_record(value, &stored_rest, &wanted_rest, wanted, converted);
}
