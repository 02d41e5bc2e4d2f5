#include "runtime/formats/binary/scalars.h"

#include <math.h>
#include <string.h>

#include <dflow/decimal.h>

#include "runtime/formats/json/members.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/style.h"

/* In milliseconds: the starts of the years 0 and 10000. */
#define FIRST_PLAIN_TIME INT64_C(-62167219200000)
#define END_OF_PLAIN_TIMES INT64_C(253402300800000)

static const struct {
    const char *name;
    df_measure measure;
} measures[] = {
    {"date", {DF_TIMESTAMP, DF_IN_DAYS}},
    {"timestamp-millis", {DF_TIMESTAMP, DF_IN_MILLIS}},
    {"timestamp-micros", {DF_TIMESTAMP, DF_IN_MICROS}},
    {"timestamp-nanos", {DF_TIMESTAMP, DF_IN_NANOS}},
    {"local-timestamp-millis", {DF_TIMESTAMP, DF_IN_MILLIS}},
    {"local-timestamp-micros", {DF_TIMESTAMP, DF_IN_MICROS}},
    {"local-timestamp-nanos", {DF_TIMESTAMP, DF_IN_NANOS}},
    {"time-millis", {DF_DURATION, DF_IN_MILLIS}},
    {"time-micros", {DF_DURATION, DF_IN_MICROS}},
    {"duration-micros", {DF_DURATION, DF_IN_MICROS}},
    {"org.apache.kafka.connect.data.Date", {DF_TIMESTAMP, DF_IN_DAYS}},
    {"org.apache.kafka.connect.data.Timestamp", {DF_TIMESTAMP, DF_IN_MILLIS}},
    {"org.apache.kafka.connect.data.Time", {DF_DURATION, DF_IN_MILLIS}},
    {"io.debezium.time.Date", {DF_TIMESTAMP, DF_IN_DAYS}},
    {"io.debezium.time.Timestamp", {DF_TIMESTAMP, DF_IN_MILLIS}},
    {"io.debezium.time.MicroTimestamp", {DF_TIMESTAMP, DF_IN_MICROS}},
    {"io.debezium.time.NanoTimestamp", {DF_TIMESTAMP, DF_IN_NANOS}},
    {"io.debezium.time.Time", {DF_DURATION, DF_IN_MILLIS}},
    {"io.debezium.time.MicroTime", {DF_DURATION, DF_IN_MICROS}},
    {"io.debezium.time.NanoTime", {DF_DURATION, DF_IN_NANOS}},
    {"io.debezium.time.MicroDuration", {DF_DURATION, DF_IN_MICROS}},
    {"io.debezium.time.NanoDuration", {DF_DURATION, DF_IN_NANOS}},
};

df_measure df_measure_named(const char *name) {
    for (size_t i = 0; name && i < DF_COUNT(measures); i++)
        if (strcmp(measures[i].name, name) == 0) return measures[i].measure;
    return (df_measure){0};
}

bool df_decimal_can_be(const df_type *type) {
    return type->kind == DF_INT || type->kind == DF_FLOAT || type->kind == DF_DECIMAL;
}

bool df_whole_can_be(df_measure measure, const df_type *type) {
    if (measure.nanoseconds) return type->kind == measure.kind || type->kind == DF_INT;
    return df_decimal_can_be(type) || df_is_time(type);
}

bool df_rescale_exactly(df_decimal *digits, int from, int to) {
    if (!*digits) return true;
    if (from - to > DF_DECIMAL_DIGITS || to - from > DF_DECIMAL_DIGITS) return false;
    if (to >= from)
        return !__builtin_mul_overflow(*digits, df_decimal_power_of_ten(to - from), digits) && df_decimal_fits(*digits);
    df_decimal divisor = df_decimal_power_of_ten(from - to);
    if (*digits % divisor) return false;
    *digits /= divisor;
    return true;
}

static DF_COLD bool fail_to_fit(df_reading *reading, df_decimal digits, int scale, const df_type *type) {
    char text[DF_PRINT_ROOM];
    int size = (int)(df_print_decimal(text, digits, scale) - text);
    return df_reading_fail(reading, "found %.*s, which does not fit %s", size, text,
                           df_type_phrase(reading->arena, type));
}

bool df_read_digits(df_reading *reading, df_decimal digits, int scale, const df_type *type, void *value) {
    if (type->kind == DF_FLOAT) {
        *(double *)value = df_decimal_to_float(digits, scale);
        return true;
    }
    df_decimal scaled = digits;
    bool is_int = type->kind == DF_INT;
    if (!df_rescale_exactly(&scaled, scale, is_int ? 0 : type->scale) || (is_int && !df_decimal_is_small(scaled)))
        return fail_to_fit(reading, digits, scale, type);
    if (is_int)
        *(int64_t *)value = (int64_t)scaled;
    else
        *(df_decimal *)value = scaled;
    return true;
}

bool df_read_whole(df_reading *reading, df_decimal number, df_measure measure, const df_type *type, void *value) {
    if (!df_is_time(type)) return df_read_digits(reading, number, 0, type, value);
    int64_t unit = measure.nanoseconds ? measure.nanoseconds : DF_IN_MILLIS;
    /* Such a number is far more likely to be in a finer unit than to be meant. */
    bool is_unlikely = !measure.nanoseconds && type->kind == DF_TIMESTAMP &&
                       (number < FIRST_PLAIN_TIME || number >= END_OF_PLAIN_TIMES);
    if (is_unlikely || !df_decimal_is_small(number) ||
        (unit != DF_IN_NANOS && __builtin_mul_overflow((int64_t)number, unit / DF_IN_MICROS, (int64_t *)value)))
        return fail_to_fit(reading, number, 0, type);
    if (unit == DF_IN_NANOS) *(int64_t *)value = df_floor_divide((int64_t)number, DF_IN_MICROS);
    return true;
}

bool df_as_whole(df_measure measure, const df_type *type, int64_t value, int64_t *number) {
    int64_t unit = !df_is_time(type) ? DF_IN_MICROS : measure.nanoseconds ? measure.nanoseconds : DF_IN_MILLIS;
    if (unit == DF_IN_NANOS) return !__builtin_mul_overflow(value, DF_IN_MICROS, number);
    *number = unit == DF_IN_MICROS ? value : df_floor_divide(value, unit / DF_IN_MICROS);
    return true;
}

bool df_read_double(df_reading *reading, double number, const df_type *type, void *value) {
    if (isnan(number)) return df_read_missing(reading, "NaN", type, value);
    if (isinf(number)) return df_reading_fail(reading, "found an infinity, expected a finite number");
    df_make_present(type, value);
    *(double *)value = number;
    return true;
}

bool df_read_big_decimal(df_reading *reading, df_str bytes, int scale, const df_type *type, void *value) {
    df_decimal digits = bytes.size && (int8_t)bytes.data[0] < 0 ? -1 : 0;
    bool fits = scale >= 0 && scale <= DF_DECIMAL_DIGITS;
    for (size_t i = 0; fits && i < bytes.size; i++) {
        fits = digits >> 119 == digits >> 127;
        digits = (df_decimal)((unsigned __int128)digits << 8 | (uint8_t)bytes.data[i]);
    }
    if (!fits || !df_decimal_fits(digits))
        return df_reading_fail(reading, "found a decimal of more than %d digits", DF_DECIMAL_DIGITS);
    return df_read_digits(reading, digits, scale, type, value);
}

bool df_read_any_string(df_reading *reading, df_str text, const df_type *type, void *value) {
    if (type->kind != DF_BYTES && !df_utf8_valid(text))
        return df_reading_fail(reading, "found %s, expected text in UTF-8", df_excerpt(reading->arena, text));
    if (type->kind == DF_JSON) {
        const char *problem = NULL;
        df_str json = df_json_whole(reading->arena, text, &problem);
        if (problem) return df_reading_fail(reading, "%s", problem);
        text = df_json_minify(reading->arena, json);
    }
    if (!df_is_text(type) && type->kind != DF_JSON) return df_read_scalar(reading, text, type, value);
    *(df_str *)value = text;
    return true;
}

void df_write_as_string(df_buffer *text, const df_type *type, const void *value) {
    if (df_is_text(type) || type->kind == DF_JSON)
        df_buffer_append(text, ((const df_str *)value)->data, ((const df_str *)value)->size);
    else
        df_write_scalar(text, &df_plain_style, type, value);
}

df_str df_uuid_text(df_arena *arena, const char bytes[DF_UUID_BYTES]) {
    char *text = df_arena_bytes(arena, 2 * DF_UUID_BYTES + 4), *to = text;
    for (size_t i = 0; i < DF_UUID_BYTES; i++) {
        if (i >= 4 && i <= 10 && i % 2 == 0) *to++ = '-';
        *to++ = "0123456789abcdef"[(uint8_t)bytes[i] >> 4];
        *to++ = "0123456789abcdef"[bytes[i] & 15];
    }
    return (df_str){text, (size_t)(to - text)};
}

const char *df_type_phrase(df_arena *arena, const df_type *type) {
    static const char *const phrases[] = {
        [DF_BOOL] = "a `bool`",     [DF_INT] = "an `int`",   [DF_FLOAT] = "a `float`",
        [DF_STRING] = "a `string`", [DF_BYTES] = "`bytes`",  [DF_TIMESTAMP] = "a `timestamp`",
        [DF_JSON] = "a `json`",     [DF_LIST] = "a list",    [DF_DURATION] = "a `duration`",
        [DF_MAP] = "a map",         [DF_RECORD] = "a record"};
    type = df_without_optional(type);
    return type->kind == DF_DECIMAL ? df_arena_printf(arena, "a `decimal(%d)`", type->scale) : phrases[type->kind];
}
