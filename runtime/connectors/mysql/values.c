#include "runtime/connectors/mysql/values.h"

#include <math.h>

#include <dflow/print.h>
#include <dflow/strings.h>

#include "runtime/connectors/mysql/json.h"
#include "runtime/values/time/calendar.h"

enum { GROUP_DIGITS = 9, MOST_DIGITS = 81, MICROSECOND_BITS = 24 };

/* A decimal has groups of nine digits in four bytes, and at each end a shorter one. */
static size_t bytes_for_digits(int count) {
    return (size_t)count / GROUP_DIGITS * 4 + ((size_t)count % GROUP_DIGITS + 1) / 2;
}

/* The true type shares a byte with the high bits of the size. */
static void init_char(df_logged_column *column, df_packet *sizes) {
    unsigned first = df_packet_byte(sizes);
    column->type = first | 0x30;
    column->size = df_packet_byte(sizes) | (~first & 0x30) << 4;
    if (column->type == DF_MYSQL_CHAR) column->size_bytes = column->size > UINT8_MAX ? 2 : 1;
}

bool df_logged_column_init(df_logged_column *column, uint8_t type, df_packet *sizes) {
    *column = (df_logged_column){type, .place = -1};
    switch (type) {
    case DF_MYSQL_TINYINT:
    case DF_MYSQL_YEAR: column->size = 1; return true;
    case DF_MYSQL_SMALLINT: column->size = 2; return true;
    case DF_MYSQL_MEDIUMINT:
    case DF_MYSQL_DATE: column->size = 3; return true;
    case DF_MYSQL_INT: column->size = 4; return true;
    case DF_MYSQL_BIGINT: column->size = 8; return true;
    case DF_MYSQL_FLOAT:
    case DF_MYSQL_DOUBLE: return (column->size = df_packet_byte(sizes)) == (type == DF_MYSQL_FLOAT ? 4 : 8);
    case DF_MYSQL_BIT: column->size = df_packet_byte(sizes) != 0; return (column->size += df_packet_byte(sizes)) <= 8;
    case DF_MYSQL_TIME:
    case DF_MYSQL_TIMESTAMP:
    case DF_MYSQL_DATETIME:
        column->scale = df_packet_byte(sizes);
        column->size = (type == DF_MYSQL_TIME        ? 3
                        : type == DF_MYSQL_TIMESTAMP ? 4
                                                     : 5) +
                       (size_t)(column->scale + 1) / 2;
        return column->scale <= 6;
    case DF_MYSQL_DECIMAL:
        column->precision = df_packet_byte(sizes);
        column->scale = df_packet_byte(sizes);
        if (column->scale > column->precision) return false;
        column->size = bytes_for_digits(column->precision - column->scale) + bytes_for_digits(column->scale);
        return true;
    case DF_MYSQL_CHAR: init_char(column, sizes); return true;
    case DF_MYSQL_VARCHAR:
    case DF_MYSQL_COMPRESSED_VARCHAR:
        column->size_bytes = df_packet_little_endian(sizes, 2) > UINT8_MAX ? 2 : 1;
        return true;
    case DF_MYSQL_BLOB:
    case DF_MYSQL_COMPRESSED_BLOB:
    case DF_MYSQL_GEOMETRY:
    case DF_MYSQL_VECTOR:
    case DF_MYSQL_JSON: return (column->size_bytes = df_packet_byte(sizes)) > 0;
    default: return false;
    }
}

df_str df_logged_value_take(const df_logged_column *column, df_packet *in) {
    return df_packet_bytes(in, column->size_bytes ? df_packet_little_endian(in, column->size_bytes) : column->size);
}

/* Numbers. */

static char *print_digits(char *to, uint64_t number, int count) {
    for (int i = count; i-- > 0; number /= 10) to[i] = (char)('0' + number % 10);
    return to + count;
}

static uint64_t top_bit(df_str bytes) { return bytes.size ? (uint64_t)0x80 << 8 * (bytes.size - 1) : 0; }

static char *print_unsigned(char *to, uint64_t number) { return df_print_decimal(to, number, 0); }

static char *print_int(char *to, df_str bytes, bool is_unsigned) {
    df_packet in = df_packet_over(bytes);
    uint64_t number = df_packet_little_endian(&in, bytes.size), sign = top_bit(bytes);
    return is_unsigned ? print_unsigned(to, number) : df_print_int(to, (int64_t)((number ^ sign) - sign));
}

static char *print_float(char *to, df_str bytes) {
    float single;
    double value;
    memcpy(bytes.size == sizeof single ? (void *)&single : (void *)&value, bytes.data, bytes.size);
    if (bytes.size == sizeof single) value = single;
    return isfinite(value) ? df_print_float(to, value + 0.0) : NULL;
}

static char *print_group(char *to, df_packet *in, int count) {
    return print_digits(to, df_packet_big_endian(in, bytes_for_digits(count)), count);
}

/* Its first bit is set unless it is negative, and then all the others are flipped. */
char *df_mysql_print_decimal(char *to, df_str bytes, int precision, int scale) {
    int whole = precision - scale;
    if (whole < 0 || !precision || precision > MOST_DIGITS ||
        bytes.size != bytes_for_digits(whole) + bytes_for_digits(scale))
        return NULL;
    bool is_negative = !(bytes.data[0] & 0x80);
    char plain[MOST_DIGITS], digits[MOST_DIGITS + 1] = "0";
    for (size_t i = 0; i < bytes.size; i++)
        plain[i] = (char)(bytes.data[i] ^ (is_negative ? 0xff : 0) ^ (i ? 0 : 0x80));
    df_packet in = df_packet_over((df_str){plain, bytes.size});
    char *end = print_group(digits + 1, &in, whole % GROUP_DIGITS), *first = digits;
    for (int i = 0; i < whole / GROUP_DIGITS; i++) end = print_group(end, &in, GROUP_DIGITS);
    while (first < end - 1 && *first == '0') first++;
    if (is_negative) *to++ = '-';
    to = mempcpy(to, first, (size_t)(end - first));
    if (scale) *to++ = '.';
    for (; scale > 0; scale -= GROUP_DIGITS) to = print_group(to, &in, scale < GROUP_DIGITS ? scale : GROUP_DIGITS);
    return to;
}

/* Times. */

static char *print_after(char *to, char mark, uint64_t number, int count) {
    *to = mark;
    return print_digits(to + 1, number, count);
}

static char *print_date(char *to, uint64_t year, uint64_t month, uint64_t day) {
    return print_after(print_after(print_digits(to, year, 4), '-', month, 2), '-', day, 2);
}

static char *print_clock(char *to, uint64_t hours, uint64_t bits, int scale) {
    uint64_t clock = bits >> MICROSECOND_BITS, micros = bits & ((1 << MICROSECOND_BITS) - 1);
    to = print_after(print_after(print_digits(to, hours, hours > 99 ? 3 : 2), ':', clock >> 6 & 63, 2), ':', clock & 63,
                     2);
    return scale ? print_after(to, '.', micros, 6) - (6 - scale) : to;
}

char *df_mysql_print_datetime(char *to, int64_t bits, int scale) {
    uint64_t whole = (uint64_t)bits >> MICROSECOND_BITS, months = whole >> 22;
    to = print_date(to, months / 13, months % 13, whole >> 17 & 31);
    *to++ = ' ';
    return print_clock(to, whole >> 12 & 31, (uint64_t)bits, scale);
}

char *df_mysql_print_time(char *to, int64_t bits, int scale) {
    uint64_t magnitude = bits < 0 ? -(uint64_t)bits : (uint64_t)bits;
    if (bits < 0) *to++ = '-';
    return print_clock(to, magnitude >> (MICROSECOND_BITS + 12) & 1023, magnitude, scale);
}

/* The fraction has a byte for every two digits. */
static uint64_t with_microseconds(uint64_t stored, int scale) {
    int fraction_bytes = (scale + 1) / 2;
    uint64_t fraction = stored & (((uint64_t)1 << 8 * fraction_bytes) - 1);
    return (stored >> 8 * fraction_bytes << MICROSECOND_BITS) + fraction * df_power_of_ten(6 - 2 * fraction_bytes);
}

/* A time or a datetime is stored with half of its range added. */
static int64_t unbiased(df_str bytes, int scale) {
    df_packet in = df_packet_over(bytes);
    int64_t stored = (int64_t)(df_packet_big_endian(&in, bytes.size) - top_bit(bytes));
    return (int64_t)(stored < 0 ? -with_microseconds(-(uint64_t)stored, scale)
                                : with_microseconds((uint64_t)stored, scale));
}

static char *print_timestamp(char *to, df_str bytes, int scale) {
    df_packet in = df_packet_over(bytes);
    uint64_t bits = with_microseconds(df_packet_big_endian(&in, bytes.size), scale), seconds = bits >> MICROSECOND_BITS;
    if (!bits) return df_mysql_print_datetime(to, 0, scale);
    df_civil_time time = df_civil_of_local((int64_t)seconds * DF_SECOND);
    int64_t day = (time.date.year * 13 + time.date.month) << 5 | time.date.day;
    int64_t whole = day << 17 | time.hour << 12 | time.minute << 6 | time.second;
    return df_mysql_print_datetime(to, (int64_t)(bits + (((uint64_t)whole - seconds) << MICROSECOND_BITS)), scale);
}

/* NULL if it is of another type. */
static char *print_scalar(char *to, const df_logged_column *column, const df_mysql_column *own, df_str bytes) {
    df_packet in = df_packet_over(bytes);
    switch (column->type) {
    case DF_MYSQL_TINYINT:
    case DF_MYSQL_SMALLINT:
    case DF_MYSQL_MEDIUMINT:
    case DF_MYSQL_INT:
    case DF_MYSQL_BIGINT: return print_int(to, bytes, own->is_unsigned);
    case DF_MYSQL_BIT: return print_unsigned(to, df_packet_big_endian(&in, bytes.size));
    case DF_MYSQL_YEAR: return df_print_int(to, *bytes.data ? 1900 + (uint8_t)*bytes.data : 0);
    case DF_MYSQL_FLOAT:
    case DF_MYSQL_DOUBLE: return print_float(to, bytes);
    case DF_MYSQL_DECIMAL: return df_mysql_print_decimal(to, bytes, column->precision, column->scale);
    case DF_MYSQL_TIME: return df_mysql_print_time(to, unbiased(bytes, column->scale), column->scale);
    case DF_MYSQL_DATETIME: return df_mysql_print_datetime(to, unbiased(bytes, column->scale), column->scale);
    case DF_MYSQL_TIMESTAMP: return print_timestamp(to, bytes, column->scale);
    case DF_MYSQL_DATE: {
        uint64_t bits = df_packet_little_endian(&in, bytes.size);
        return print_date(to, bits >> 9, bits >> 5 & 15, bits & 31);
    }
    default: return NULL;
    }
}

/* Text. */

/* MySQL's latin1 is Windows-1252, with that one's gaps filled by control characters. */
static df_str from_latin1(df_arena *arena, df_str text) {
    static const uint16_t from_0x80[] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178,
    };
    char *start = df_arena_bytes(arena, 3 * text.size), *to = start;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        to = df_utf8_encode(to, byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte);
    }
    return (df_str){start, (size_t)(to - start)};
}

static bool spell_labels(const df_logged_column *column, df_arena *arena, df_str *value) {
    df_packet in = df_packet_over(*value);
    uint64_t number = df_packet_little_endian(&in, value->size);
    if (column->type == DF_MYSQL_ENUM) {
        if (number > column->label_count) return false;
        *value = number ? column->labels[number - 1] : DF_STR("");
        return true;
    }
    size_t room = 0;
    for (size_t i = 0; i < column->label_count; i++) room += column->labels[i].size + 1;
    char *start = df_arena_bytes(arena, room), *to = start;
    for (size_t i = 0; number && i < column->label_count; i++, number >>= 1) {
        if (!(number & 1)) continue;
        if (to != start) *to++ = ',';
        to = mempcpy(to, column->labels[i].data, column->labels[i].size);
    }
    *value = (df_str){start, (size_t)(to - start)};
    return !number;
}

/* The log leaves the zeros off the end of a BINARY. */
static df_str padded(df_arena *arena, df_str bytes, size_t size) {
    return bytes.size < size ? (df_str){memcpy(df_arena_zeroed(arena, size), bytes.data, bytes.size), size} : bytes;
}

static df_str spell_uuid(df_arena *arena, df_str bytes) {
    enum { UUID_BYTES = 16, UUID_TEXT_BYTES = 36 };
    const char *next = padded(arena, bytes, UUID_BYTES).data;
    char *start = df_arena_bytes(arena, UUID_TEXT_BYTES), *to = start;
    for (int i = 0; i < 2 * UUID_BYTES; i++) {
        if (i == 8 || i == 12 || i == 16 || i == 20) *to++ = '-';
        *to++ = "0123456789abcdef"[(uint8_t)next[i / 2] >> (i % 2 ? 0 : 4) & 15];
    }
    return (df_str){start, UUID_TEXT_BYTES};
}

bool df_logged_value_spell(const df_logged_column *column, const df_cdc_column *described, df_arena *arena,
                           df_str *value) {
    const df_mysql_column *own = described->own;
    switch (column->type) {
    case DF_MYSQL_JSON: return df_mysql_json_spell(arena, value);
    case DF_MYSQL_ENUM:
    case DF_MYSQL_SET:
        if (!spell_labels(column, arena, value)) return false;
        break;
    case DF_MYSQL_CHAR:
        if (own->is_uuid) *value = spell_uuid(arena, *value);
        if (described->cells == DF_CELLS_BYTES) *value = padded(arena, *value, column->size);
        break;
    case DF_MYSQL_VARCHAR:
    case DF_MYSQL_BLOB: break;
    default: {
        char *start = df_arena_bytes(arena, DF_MYSQL_TEXT_ROOM), *end = print_scalar(start, column, own, *value);
        if (end) *value = (df_str){start, (size_t)(end - start)};
        return end;
    }
    }
    if (own->is_latin1) *value = from_latin1(arena, *value);
    return true;
}
