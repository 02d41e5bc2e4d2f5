#include "runtime/formats/parquet/folders.h"

#include <ctype.h>
#include <string.h>

#include <dflow/strings.h>

#include "runtime/formats/binary/scalars.h"
#include "runtime/formats/column_names.h"

static int hex_value(char digit) { return digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10; }

static df_str unescaped(df_arena *arena, const char *next, const char *end) {
    char *text = df_arena_bytes(arena, (size_t)(end - next)), *to = text;
    while (next != end) {
        bool is_escape = *next == '%' && end - next > 2 && isxdigit((uint8_t)next[1]) && isxdigit((uint8_t)next[2]);
        *to++ = (char)(is_escape ? hex_value(next[1]) << 4 | hex_value(next[2]) : *next);
        next += is_escape ? 3 : 1;
    }
    return (df_str){text, (size_t)(to - text)};
}

bool df_find_folder_value(df_arena *arena, const char *path, df_str field, df_str *text) {
    bool is_found = false;
    for (const char *end; (end = strchr(path, '/')); path = end + 1) {
        const char *equals = memchr(path, '=', (size_t)(end - path));
        if (!equals || !df_names_are_alike(arena, field, unescaped(arena, path, equals))) continue;
        *text = unescaped(arena, equals + 1, end);
        is_found = true;
    }
    return is_found;
}

bool df_read_folder_value(df_reading *reading, df_str text, const df_type *type, void *value) {
    if (df_str_equal(text, DF_STR("__HIVE_DEFAULT_PARTITION__")))
        return df_read_missing(reading, "a folder for null", type, value);
    type = df_make_present(type, value);
    if (!df_string_can_be(type))
        return df_reading_fail(reading, "the name of a folder cannot be read as %s",
                               df_type_phrase(reading->arena, type));
    return df_read_any_string(reading, text, type, value) ||
           df_reading_fail(reading, "in the name of its folder: %s", reading->problem);
}
