#include "runtime/formats/parquet/convert.h"

#include <math.h>
#include <string.h>

#include <dflow/decimal.h>

#include "runtime/formats/parquet/plan.h"

enum { JULIAN_DAY_OF_1970 = 2440588, HALF_BYTES = 2, INTERVAL_BYTES = 12 };

static bool choose_for_number(const parquet_node *leaf, const df_type *type, parquet_conversion *conversion) {
    bool is_in_micros = leaf->measure.nanoseconds == DF_IN_MICROS && type->kind == leaf->measure.kind;
    *conversion = !leaf->is_unsigned && (type->kind == DF_INT || is_in_micros) ? CONVERT_AS_IS : CONVERT_WHOLE;
    /* Writers leave durations as plain numbers, and seldom of milliseconds. */
    return df_whole_can_be(leaf->measure, type) && (type->kind != DF_DURATION || leaf->measure.nanoseconds);
}

static bool choose_for_bytes(const parquet_node *leaf, const df_type *type, parquet_conversion *conversion) {
    switch (leaf->logical) {
    case PARQUET_UUID:
        *conversion = type->kind == DF_BYTES ? CONVERT_STRING : CONVERT_UUID;
        return df_is_text(type) && leaf->width == DF_UUID_BYTES;
    case PARQUET_FLOAT16: *conversion = CONVERT_HALF_FLOAT; return type->kind == DF_FLOAT && leaf->width == HALF_BYTES;
    case PARQUET_INTERVAL:
        *conversion = CONVERT_INTERVAL;
        return type->kind == DF_DURATION && leaf->width == INTERVAL_BYTES;
    default: *conversion = CONVERT_STRING; return df_string_can_be(type);
    }
}

bool df_parquet_choose_conversion(const parquet_node *leaf, const df_type *type, parquet_conversion *conversion) {
    *conversion = CONVERT_NOTHING;
    if (leaf->logical == PARQUET_NULL) return true;
    switch (leaf->physical) {
    case PARQUET_BOOLEAN: *conversion = CONVERT_BOOL; return type->kind == DF_BOOL;
    case PARQUET_INT96: *conversion = CONVERT_INT96; return type->kind == DF_TIMESTAMP;
    case PARQUET_FLOAT:
    case PARQUET_DOUBLE: *conversion = CONVERT_FLOAT; return type->kind == DF_FLOAT;
    default: break;
    }
    bool holds_bytes = df_parquet_holds_bytes(leaf);
    if (leaf->logical != PARQUET_DECIMAL)
        return (holds_bytes ? choose_for_bytes : choose_for_number)(leaf, type, conversion);
    *conversion = holds_bytes ? CONVERT_BIG_DECIMAL : CONVERT_SMALL_DECIMAL;
    return df_decimal_can_be(type) && leaf->scale >= 0 && leaf->scale <= DF_DECIMAL_DIGITS;
}

void df_parquet_note_problem(parquet_values *values, size_t slot, const char *problem) {
    size_t gap = slot * sizeof problem - values->problems.size;
    memset(df_buffer_extend(&values->problems, gap), 0, gap);
    df_buffer_append(&values->problems, &problem, sizeof problem);
}

void df_parquet_values_free(parquet_values *values) {
    df_buffer_free(&values->slots);
    df_buffer_free(&values->problems);
}

static double half_float(df_str bytes) {
    unsigned bits = (uint16_t)df_load64(bytes.data), exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexp(1024 + fraction, (int)exponent - 25)
                                      : ldexp(fraction, -24);
    return bits >> 15 ? -magnitude : magnitude;
}

/* The nanoseconds of a day, and then the day. */
static bool read_int96(df_reading *reading, df_str bytes, int64_t *value) {
    int64_t day = (int32_t)df_load64(bytes.data + sizeof(int64_t));
    df_decimal micros =
        (df_decimal)(day - JULIAN_DAY_OF_1970) * DF_DAY + df_floor_divide((int64_t)df_load64(bytes.data), DF_IN_MICROS);
    *value = (int64_t)micros;
    return df_decimal_is_small(micros) || df_reading_fail(reading, "found a time that does not fit a `timestamp`");
}

static bool read_interval(df_reading *reading, df_str bytes, int64_t *value) {
    struct {
        int32_t months, days;
        uint32_t milliseconds;
    } parts;
    memcpy(&parts, bytes.data, sizeof parts);
    if (parts.months) return df_reading_fail(reading, "found an interval with months, which have no fixed length");
    df_decimal micros = (df_decimal)parts.days * DF_DAY + (df_decimal)parts.milliseconds * DF_MILLISECOND;
    *value = (int64_t)micros;
    return df_decimal_is_small(micros) || df_reading_fail(reading, "found an interval that does not fit a `duration`");
}

DF_INLINE bool read_whole(df_reading *reading, const parquet_node *leaf, int64_t number, const df_type *type,
                          void *value) {
    df_decimal whole = number;
    if (leaf->is_unsigned) whole = leaf->physical == PARQUET_INT32 ? (uint32_t)number : (uint64_t)number;
    return df_read_whole(reading, whole, leaf->measure, type, value);
}

DF_INLINE bool read_digits(df_reading *reading, df_decimal digits, int scale, const df_type *type, void *value) {
    if (type->kind != DF_DECIMAL || type->scale != scale) return df_read_digits(reading, digits, scale, type, value);
    *(df_decimal *)value = digits;
    return true;
}

DF_INLINE bool read_big_decimal(df_reading *reading, df_str bytes, int scale, const df_type *type, void *value) {
    if (DF_LIKELY(bytes.size && bytes.size <= sizeof(df_decimal))) {
        unsigned __int128 high = __builtin_bswap64(df_load64(bytes.data));
        df_decimal digits = (df_decimal)(high << 64 | __builtin_bswap64(df_load64(bytes.data + 8)));
        digits >>= 8 * (sizeof digits - bytes.size);
        if (DF_LIKELY(df_decimal_fits(digits))) return read_digits(reading, digits, scale, type, value);
    }
    return df_read_big_decimal(reading, bytes, scale, type, value);
}

/* `type` is not optional, and `declared` may be. */
DF_INLINE bool convert_one(df_reading *reading, parquet_conversion conversion, const parquet_node *leaf,
                           const parquet_batch *batch, size_t index, const df_type *declared, const df_type *type,
                           void *value) {
    const int64_t *number = &batch->numbers[index];
    const df_str *text = &batch->texts[index];
    switch (conversion) {
    case CONVERT_NOTHING: return df_reading_fail(reading, "found a value in a column of nulls");
    case CONVERT_BOOL: *(bool *)value = *number; return true;
    case CONVERT_AS_IS: *(int64_t *)value = *number; return true;
    case CONVERT_WHOLE: return read_whole(reading, leaf, *number, type, value);
    case CONVERT_SMALL_DECIMAL: return read_digits(reading, *number, leaf->scale, type, value);
    case CONVERT_BIG_DECIMAL: return read_big_decimal(reading, *text, leaf->scale, type, value);
    case CONVERT_FLOAT: {
        double real = *(double *)value = df_load_float(number, leaf->width);
        return DF_LIKELY(isfinite(real)) || df_read_double(reading, real, declared, value);
    }
    case CONVERT_HALF_FLOAT: return df_read_double(reading, half_float(*text), declared, value);
    case CONVERT_STRING: return df_read_string(reading, *text, type, value);
    case CONVERT_UUID: *(df_str *)value = df_uuid_text(reading->arena, text->data); return true;
    case CONVERT_INT96: return read_int96(reading, *text, value);
    case CONVERT_INTERVAL: return read_interval(reading, *text, value);
    }
    return false;
}

DF_INLINE void convert_each(df_reading *reading, parquet_conversion conversion, const parquet_column *column,
                            parquet_transfer transfer, parquet_values *values) {
    /* Copies, which no store to a slot can change. */
    const parquet_node leaf = *column->leaf;
    const df_type *declared = column->type, *type = df_without_optional(declared);
    size_t size = declared->size, flag_offset = declared != type ? type->size : 0;
    char *slots = values->slots.data + transfer.first_slot * size;
    for (size_t i = 0; i < transfer.count; i++) {
        size_t place = transfer.places ? transfer.places[i] : i;
        char *value = slots + place * size;
        if (declared != type) value[flag_offset] = true;
        if (DF_UNLIKELY(!convert_one(reading, conversion, &leaf, transfer.batch, i, declared, type, value)))
            df_parquet_note_problem(values, transfer.first_slot + place, reading->problem);
    }
}

/* The usual conversions get loops of their own. */
void df_parquet_convert(df_reading *reading, const parquet_column *column, parquet_transfer transfer,
                        parquet_values *values) {
    switch (column->conversion) {
    case CONVERT_AS_IS: return convert_each(reading, CONVERT_AS_IS, column, transfer, values);
    case CONVERT_FLOAT: return convert_each(reading, CONVERT_FLOAT, column, transfer, values);
    case CONVERT_STRING: return convert_each(reading, CONVERT_STRING, column, transfer, values);
    default: return convert_each(reading, column->conversion, column, transfer, values);
    }
}
