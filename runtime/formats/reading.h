/* Values from text, by the description of their type, with the reason when that fails. The formats share these rules.
 */
#pragma once

#include <dflow/codec.h>

/* After a failure, each enclosing record and collection adds its step to the front of `path`. */
typedef struct df_reading {
    const df_style *style;
    df_arena *arena; /* For values and messages. */
    const char *problem, *path;
} df_reading;

#define DF_UTF8_ADVICE "if the file has another encoding, name it, as in `csv(encoding: \"windows-1252\")`"

DF_INLINE const df_type *df_without_optional(const df_type *type) {
    return type->kind == DF_OPTIONAL ? type->item : type;
}

DF_INLINE bool df_is_text(const df_type *type) { return type->kind == DF_STRING || type->kind == DF_BYTES; }

/* Whether its text is JSON even in a CSV cell. */
DF_INLINE bool df_is_nested(const df_type *type) {
    return type->kind == DF_JSON || type->kind == DF_LIST || type->kind == DF_MAP || type->kind == DF_RECORD;
}

/* Marks the value as present if its type is optional. Returns the type to read into it. */
DF_INLINE const df_type *df_make_present(const df_type *type, void *value) {
    if (type->kind != DF_OPTIONAL) return type;
    *((bool *)value + type->item->size) = true;
    return type->item;
}

/* For a type that is neither optional nor nested. A string must be UTF-8 already, and is a view of `text`. */
bool df_read_scalar(df_reading *reading, df_str text, const df_type *type, void *value);
/* Null, or a failure unless the type is optional. `found` is what stands there, in words. */
bool df_read_missing(df_reading *reading, const char *found, const df_type *type, void *value);

/* These return false. */
DF_COLD DF_PRINTF(2) bool df_reading_fail(df_reading *reading, const char *format, ...);
DF_COLD bool df_reading_mismatch(df_reading *reading, const char *found, const df_type *expected);
DF_COLD bool df_reading_in_field(df_reading *reading, df_str name);
DF_COLD DF_PRINTF(2) bool df_reading_in_item(df_reading *reading, const char *format, ...);

/* The whole message of the last failure. */
const char *df_reading_reason(const df_reading *reading);
/* Any bytes, quoted and cut short for a message. */
const char *df_excerpt(df_arena *arena, df_str text);
