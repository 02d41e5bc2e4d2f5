#include "runtime/checkpoint/soundness.h"

#include <dflow/decimal.h>
#include <dflow/wire.h>

#include "runtime/checkpoint/schema.h"

enum { MOST_DEPTH = 4096 };
/* Far more than is ever stored, and so little that sums of them do not overflow. */
#define MOST_BYTES (INT64_C(1) << 48)

/* Each of these moves past what it names, or is false. */

DF_INLINE bool pass_bytes(df_cursor *bytes, size_t size) {
    if (size > (size_t)(bytes->end - bytes->next)) return false;
    bytes->next += size;
    return true;
}

DF_INLINE bool pass_size(df_cursor *bytes, size_t *size) {
    df_cursor start = *bytes;
    if (!pass_bytes(bytes, 1) || ((uint8_t)*start.next == DF_LONG_SIZE && !pass_bytes(bytes, sizeof(int64_t))))
        return false;
    *size = df_get_size(&start);
    return *size <= INT64_MAX;
}

DF_INLINE bool pass_bool(df_cursor *bytes) { return pass_bytes(bytes, 1) && (uint8_t)bytes->next[-1] <= 1; }

DF_INLINE bool pass_text(df_cursor *bytes, df_str *text) {
    if (!pass_size(bytes, &text->size)) return false;
    text->data = bytes->next;
    return pass_bytes(bytes, text->size);
}

static bool pass_value(df_cursor *bytes, const df_type *type);

static bool pass_items(df_cursor *bytes, const df_type *item) {
    size_t count;
    if (!pass_size(bytes, &count)) return false;
    /* If one takes no bytes, none does. */
    for (const char *start = NULL; count && start != bytes->next; count--) {
        start = bytes->next;
        if (!pass_value(bytes, item)) return false;
    }
    return true;
}

static bool pass_fields(df_cursor *bytes, const df_field *fields, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!pass_value(bytes, fields[i].type)) return false;
    return true;
}

static bool pass_value(df_cursor *bytes, const df_type *type) {
    df_str text;
    switch (type->kind) {
    case DF_BOOL: return pass_bool(bytes);
    case DF_DECIMAL: return pass_bytes(bytes, sizeof(df_decimal));
    case DF_STRING:
    case DF_BYTES:
    case DF_JSON: return pass_text(bytes, &text) && (!type->item || pass_value(DF_CURSOR_OVER(text), type->item));
    case DF_OPTIONAL: return pass_bool(bytes) && (!bytes->next[-1] || pass_value(bytes, type->item));
    case DF_LIST:
    case DF_MAP: return pass_items(bytes, type->item);
    case DF_RECORD: return pass_fields(bytes, type->fields, type->field_count);
    default: return pass_bytes(bytes, sizeof(int64_t));
    }
}

static bool pass_entry(df_cursor *bytes, const df_type *entry) {
    const df_type *key_type = entry->fields[1].type->item;
    df_str key;
    return pass_bytes(bytes, sizeof(uint64_t)) && pass_text(bytes, &key) &&
           (pass_value(DF_CURSOR_OVER(key), key_type) || df_is_null_key(key, key_type)) &&
           pass_fields(bytes, entry->fields + 2, entry->field_count - 2);
}

static bool pass_type(df_cursor *bytes, int depth) {
    size_t kind, number;
    if (depth > MOST_DEPTH || !pass_size(bytes, &kind) || kind > DF_RECORD) return false;
    if (kind == DF_DECIMAL) return pass_size(bytes, &number) && number <= DF_DECIMAL_DIGITS;
    if (kind == DF_BYTES) return pass_bool(bytes) && (!bytes->next[-1] || pass_type(bytes, depth + 1));
    if (kind != DF_RECORD) return kind < DF_OPTIONAL || pass_type(bytes, depth + 1);
    if (!pass_size(bytes, &number)) return false;
    for (df_str name; number; number--)
        if (!pass_text(bytes, &name) || !pass_type(bytes, depth + 1)) return false;
    return true;
}

bool df_is_sound_value(df_cursor bytes, const df_type *type) {
    return pass_value(&bytes, type) && !df_cursor_more(&bytes);
}

bool df_is_sound_state(df_cursor bytes, const df_type *type) {
    bool are_entries = df_schema_is_of_entries(type);
    while (df_cursor_more(&bytes)) {
        const char *start = bytes.next;
        if (!(are_entries ? pass_entry : pass_value)(&bytes, type) || bytes.next == start) return false;
    }
    return true;
}

bool df_is_sound_schema(df_str saved) { return pass_type(DF_CURSOR_OVER(saved), 0); }

static bool is_within(int64_t number, int64_t end) { return number >= 0 && number < end; }

static bool are_sound_sections(df_list sections, int64_t index_end) {
    DF_FOR_EACH (df_section, section, sections)
        if (!is_within(section->index, index_end) || !is_within(section->offset, MOST_BYTES) ||
            !is_within(section->size, MOST_BYTES))
            return false;
    return true;
}

static bool is_sound_operator(const df_stored_operator *stored) {
    DF_FOR_EACH (df_stored_instance, instance, stored->instances) {
        if (!are_sound_sections(instance->sections, DF_KEY_GROUPS)) return false;
        DF_FOR_EACH (df_stored_file, file, instance->files)
            if (!is_within(file->size, MOST_BYTES)) return false;
    }
    return df_is_sound_schema(stored->schema);
}

bool df_is_sound_manifest(const df_manifest *manifest) {
    DF_FOR_EACH (df_stored_operator, stored, manifest->operators)
        if (!is_sound_operator(stored)) return false;
    return are_sound_sections(manifest->in_flight, INT32_MAX);
}
