/* Scalars that come with a type of their own, as values of the type that a row declares, and back. Nothing is rounded,
 * but for time finer than its unit. A type here is never optional unless that is said. */
#pragma once

#include "runtime/formats/reading.h"

/* In nanoseconds. */
enum { DF_IN_NANOS = 1, DF_IN_MICROS = 1000, DF_IN_MILLIS = 1000000, DF_IN_SECONDS = 1000000000 };
#define DF_IN_DAYS (DF_DAY * DF_IN_MICROS)

DF_INLINE bool df_is_time(const df_type *type) { return type->kind == DF_TIMESTAMP || type->kind == DF_DURATION; }

/* What a whole number counts. */
typedef struct df_measure {
    df_kind kind;        /* DF_TIMESTAMP since 1970, or DF_DURATION. */
    int64_t nanoseconds; /* In one. 0 for a number that is not a time. */
} df_measure;

/* For Avro's logical types, such as "timestamp-micros", and Kafka Connect's, such as "io.debezium.time.Date". `name`
 * may be NULL. */
df_measure df_measure_named(const char *name);

/* A number with no measure is milliseconds to a timestamp or a duration, as in text. */
bool df_whole_can_be(df_measure measure, const df_type *type);
bool df_read_whole(df_reading *reading, df_decimal number, df_measure measure, const df_type *type, void *value);
/* For an int, a timestamp or a duration. False if the number would be out of range. */
bool df_as_whole(df_measure measure, const df_type *type, int64_t value, int64_t *number);

/* `type` is a float or an optional one. Not-a-number is missing, as in CSV. */
bool df_read_double(df_reading *reading, double number, const df_type *type, void *value);

bool df_decimal_can_be(const df_type *type);
bool df_read_digits(df_reading *reading, df_decimal digits, int scale, const df_type *type, void *value);
/* `bytes` are its digits in two's complement, the highest first. */
bool df_read_big_decimal(df_reading *reading, df_str bytes, int scale, const df_type *type, void *value);
/* False if digits would be lost. */
bool df_rescale_exactly(df_decimal *digits, int from, int to);

/* Any scalar can be spelled as a string, as in the text formats, and a `json` as its text. */
DF_INLINE bool df_string_can_be(const df_type *type) { return type->kind <= DF_JSON; }
bool df_read_any_string(df_reading *reading, df_str text, const df_type *type, void *value);
void df_write_as_string(df_buffer *text, const df_type *type, const void *value);

DF_INLINE bool df_read_string(df_reading *reading, df_str text, const df_type *type, void *value) {
    uint64_t bits = 0;
    for (size_t word = 0; word < 2; word++)
        bits |= df_load64(text.data + 8 * word) & df_prefix_mask(text.size % 16, word);
    if (type->kind != DF_STRING || text.size >= 16 || bits & DF_EACH_BYTE(0x80))
        return df_read_any_string(reading, text, type, value);
    *(df_str *)value = text;
    return true;
}

enum { DF_UUID_BYTES = 16 };
df_str df_uuid_text(df_arena *arena, const char bytes[DF_UUID_BYTES]);

/* For messages: "a `decimal(2)`", "a list". Of any type. */
const char *df_type_phrase(df_arena *arena, const df_type *type);
