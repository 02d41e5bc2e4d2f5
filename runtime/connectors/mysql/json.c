#include "runtime/connectors/mysql/json.h"

#include <inttypes.h>
#include <math.h>
#include <nettle/base64.h>

#include <dflow/buffer.h>
#include <dflow/print.h>

#include "runtime/connectors/mysql/values.h"
#include "runtime/values/numbers/float_digits.h"

enum {
    SMALL_OBJECT,
    LARGE_OBJECT,
    SMALL_ARRAY,
    LARGE_ARRAY,
    LITERAL,
    INT16,
    UINT16,
    INT32,
    UINT32,
    INT64,
    UINT64,
    DOUBLE,
    STRING,
    OPAQUE = 15
};
enum { MOST_DEPTH = 200 };
/* No value is so much longer as text, unless items overlap, which could double it at each depth. */
enum { MOST_GROWTH = 16 };

typedef struct Limits {
    int depth;
    size_t text_bytes;
} Limits;

static void put_string(df_buffer *text, df_str string) {
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    df_buffer_append_text(text, "\"");
    for (const char *next = string.data; next < string.data + string.size; next++) {
        const char *found =
            (uint8_t)*next < ' ' || *next == '"' || *next == '\\' ? memchr(special, *next, sizeof special - 1) : NULL;
        if (found)
            df_buffer_printf(text, "\\%c", letters[found - special]);
        else if ((uint8_t)*next < ' ')
            df_buffer_printf(text, "\\u%04x", *next);
        else
            df_buffer_append(text, next, 1);
    }
    df_buffer_append_text(text, "\"");
}

static bool put_double(df_buffer *text, uint64_t bits) {
    enum { MOST_PLACES = 15 };
    static const char zeros[] = "000000000000000";
    double value;
    memcpy(&value, &bits, sizeof value);
    if (!isfinite(value)) return false;
    df_float_digits number = value == 0 ? (df_float_digits){0} : df_shortest_digits(value);
    char digits[DF_PRINT_ROOM];
    int count = (int)(df_print_int(digits, (int64_t)number.digits) - digits), point = count + number.exponent;
    digits[count] = '\0';
    if (signbit(value)) df_buffer_append_text(text, "-");
    if (point <= -MOST_PLACES || (point > MOST_PLACES && count <= point))
        df_buffer_printf(text, "%c%s%se%d", *digits, count > 1 ? "." : "", digits + 1, point - 1);
    else if (point <= 0)
        df_buffer_printf(text, "0.%.*s%s", -point, zeros, digits);
    else if (point < count)
        df_buffer_printf(text, "%.*s.%s", point, digits, digits + point);
    else
        df_buffer_printf(text, "%s%.*s.0", digits, point - count, zeros);
    return true;
}

static df_str take_sized(df_packet *in) {
    size_t size = 0;
    for (int shift = 0; shift < 35; shift += 7) {
        uint8_t byte = df_packet_byte(in);
        size |= (size_t)(byte & 0x7f) << shift;
        if (byte < 0x80) break;
    }
    return df_packet_bytes(in, size);
}

static void put_base64(df_buffer *text, uint8_t type, df_str bytes) {
    enum { BYTES_TO_A_LINE = 57 };
    df_buffer_printf(text, "\"base64:type%u:", type);
    for (size_t done = 0; done < bytes.size; done += BYTES_TO_A_LINE) {
        size_t size = bytes.size - done < BYTES_TO_A_LINE ? bytes.size - done : BYTES_TO_A_LINE;
        if (done) df_buffer_append_text(text, "\\n");
        base64_encode_raw(df_buffer_extend(text, BASE64_ENCODE_RAW_LENGTH(size)), size,
                          (const uint8_t *)bytes.data + done);
    }
    df_buffer_append_text(text, "\"");
}

/* A value of SQL's own. The types of time have their old numbers here. */
static bool put_opaque(df_buffer *text, uint8_t type, df_str bytes) {
    enum { TIMESTAMP = 7, TIME = 11, DATETIME = 12, VAR_STRING = 253 };
    df_packet in = df_packet_over(bytes);
    char spelled[DF_MYSQL_TEXT_ROOM];
    if (type == DF_MYSQL_DECIMAL) {
        int precision = df_packet_byte(&in), scale = df_packet_byte(&in);
        const char *end = df_mysql_print_decimal(spelled, df_packet_bytes(&in, df_packet_left(&in)), precision, scale);
        if (end) df_buffer_append(text, spelled, (size_t)(end - spelled));
        return end;
    }
    if (type == TIMESTAMP || type == DF_MYSQL_DATE || type == TIME || type == DATETIME) {
        int64_t bits = (int64_t)df_packet_little_endian(&in, sizeof bits);
        const char *end = (type == TIME ? df_mysql_print_time : df_mysql_print_datetime)(spelled, bits, 6);
        put_string(text, (df_str){spelled, type == DF_MYSQL_DATE ? strlen("2026-01-01") : (size_t)(end - spelled)});
    } else if (type == VAR_STRING) {
        put_string(text, bytes);
    } else {
        put_base64(text, type, bytes);
    }
    return !in.is_short;
}

static bool put_value(df_buffer *text, uint8_t type, df_packet in, Limits limits);

/* Its count and size; where each key is; and each value's type, and the value itself if it fits, or where it is. */
static bool put_collection(df_buffer *text, bool is_object, size_t width, df_packet whole, Limits limits) {
    if (!limits.depth--) return false;
    df_packet keys = whole;
    size_t count = df_packet_little_endian(&keys, width);
    df_packet_bytes(&keys, width);
    df_packet values = keys;
    if (is_object) df_packet_bytes(&values, count * (width + 2));
    df_buffer_append_text(text, is_object ? "{" : "[");
    for (size_t i = 0; i < count && !values.is_short; i++) {
        if (i) df_buffer_append_text(text, ", ");
        df_packet key = whole, value = whole;
        if (is_object) {
            df_packet_bytes(&key, df_packet_little_endian(&keys, width));
            put_string(text, df_packet_bytes(&key, df_packet_little_endian(&keys, 2)));
            df_buffer_append_text(text, ": ");
        }
        uint8_t type = df_packet_byte(&values);
        if (type >= LITERAL && type <= (width == 4 ? UINT32 : UINT16))
            value = df_packet_over(df_packet_bytes(&values, width));
        else
            df_packet_bytes(&value, df_packet_little_endian(&values, width));
        if (key.is_short || value.next == whole.next || text->size > limits.text_bytes ||
            !put_value(text, type, value, limits))
            return false;
    }
    df_buffer_append_text(text, is_object ? "}" : "]");
    return !keys.is_short && !values.is_short;
}

static bool put_value(df_buffer *text, uint8_t type, df_packet in, Limits limits) {
    if (type <= LARGE_ARRAY)
        return put_collection(text, type <= LARGE_OBJECT, type == LARGE_OBJECT || type == LARGE_ARRAY ? 4 : 2, in,
                              limits);
    uint8_t which;
    switch (type) {
    case LITERAL:
        which = df_packet_byte(&in);
        df_buffer_append_text(text, which == 0 ? "null" : which == 1 ? "true" : "false");
        break;
    case INT16: df_buffer_printf(text, "%d", (int16_t)df_packet_little_endian(&in, 2)); break;
    case INT32: df_buffer_printf(text, "%d", (int32_t)df_packet_little_endian(&in, 4)); break;
    case INT64: df_buffer_printf(text, "%" PRId64, (int64_t)df_packet_little_endian(&in, 8)); break;
    case UINT16:
    case UINT32:
    case UINT64:
        df_buffer_printf(text, "%" PRIu64, df_packet_little_endian(&in, type == UINT16 ? 2 : type == UINT32 ? 4 : 8));
        break;
    case DOUBLE: return put_double(text, df_packet_little_endian(&in, 8)) && !in.is_short;
    case STRING: put_string(text, take_sized(&in)); break;
    case OPAQUE: which = df_packet_byte(&in); return put_opaque(text, which, take_sized(&in)) && !in.is_short;
    default: return false;
    }
    return !in.is_short;
}

bool df_mysql_json_spell(df_arena *arena, df_str *value) {
    /* A column that may not be null holds this until it is given something. */
    if (!value->size) return *value = DF_STR("null"), true;
    df_packet in = df_packet_over(*value);
    uint8_t type = df_packet_byte(&in);
    df_buffer text = {0};
    bool is_whole = put_value(&text, type, in, (Limits){MOST_DEPTH, MOST_GROWTH * value->size});
    if (is_whole) *value = (df_str){df_arena_text(arena, text.data, text.size), text.size};
    df_buffer_free(&text);
    return is_whole;
}
