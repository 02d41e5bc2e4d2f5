#include "runtime/formats/style.h"

#include <string.h>

const df_style df_plain_style = {.delimiter = ','};

bool df_style_configure(df_style *style, df_arena *arena, df_settings settings, df_status *status) {
    const df_str *zone = DF_SETTING(settings, "zone", DF_STRING, df_str);
    const df_str *pattern = DF_SETTING(settings, "timeFormat", DF_STRING, df_str);
    const char *problem = NULL;
    *style = df_plain_style;
    if (zone && !df_str_equal(*zone, DF_STR("UTC"))) {
        style->zone = df_zone_open(arena, *zone, &problem);
        if (!style->zone) return df_fail(status, DF_BAD_USAGE, "`zone`: %s", problem);
    }
    if (pattern) {
        style->time_format = df_time_format_compile(arena, *pattern, &problem);
        if (!style->time_format) return df_fail(status, DF_BAD_USAGE, "`timeFormat`: %s", problem);
        style->is_unusual = true;
    }
    return true;
}

/* By its byte order mark, or by the zero bytes of two ASCII characters. NULL if it is neither. */
static const char *utf16_name(df_str text) {
    const char *bytes = text.data;
    if (text.size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) return "utf-16";
    if (text.size < 4) return NULL;
    if (bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) return "utf-16le";
    return !bytes[0] && bytes[1] && !bytes[2] && bytes[3] ? "utf-16be" : NULL;
}

bool df_skip_byte_order_mark(df_str text, bool last, df_preamble *preamble, df_status *status) {
    *preamble = (df_preamble){0};
    /* A stream's first row need not wait for a fourth byte. But a line feed alone may be half of one in UTF-16. */
    bool is_short_line =
        text.size > 1 && text.size < 4 && memchr(text.data, '\n', text.size) && !memchr(text.data, '\0', text.size);
    if (text.size < 4 && !last && !is_short_line) return false;
    const char *encoding = utf16_name(text);
    if (encoding)
        return df_fail(status, DF_BAD_DATA,
                       "the text is UTF-16, not UTF-8; save it as UTF-8, or for CSV set `encoding: \"%s\"`", encoding);
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0) preamble->bytes = 3;
    return true;
}

static size_t scalar_room(const df_style *style, const df_type *type, const void *value) {
    if (type->kind == DF_STRING) return ((const df_str *)value)->size;
    if (type->kind == DF_BYTES) return DF_BYTES_GROWTH * ((const df_str *)value)->size;
    return type->kind == DF_TIMESTAMP && style->time_format ? df_time_format_room(style->time_format) : DF_PRINT_ROOM;
}

static char *print_scalar(char *to, const df_style *style, const df_type *type, const void *value) {
    switch (type->kind) {
    case DF_BOOL: return df_print_bool(to, *(const bool *)value);
    case DF_INT: return df_print_int(to, *(const int64_t *)value);
    case DF_FLOAT: return df_print_float(to, *(const double *)value);
    case DF_DECIMAL: return df_print_decimal(to, *(const df_decimal *)value, type->scale);
    case DF_DURATION: return df_print_duration(to, *(const int64_t *)value);
    case DF_BYTES: return df_print_bytes(to, *(const df_str *)value);
    case DF_TIMESTAMP:
        if (!style->time_format) return df_print_timestamp(to, *(const int64_t *)value);
        return df_time_format_print(style->time_format, style->zone, to, *(const int64_t *)value);
    default: return df_str_copy(to, *(const df_str *)value);
    }
}

void df_write_scalar(df_buffer *text, const df_style *style, const df_type *type, const void *value) {
    char *to = df_buffer_reserve(text, scalar_room(style, type, value));
    text->size += (size_t)(print_scalar(to, style, type, value) - to);
}
