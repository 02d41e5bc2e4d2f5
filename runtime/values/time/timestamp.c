/* Timestamps as ISO 8601 text, and as milliseconds. */
#include <dflow/parse.h>
#include <dflow/print.h>

#include <stdlib.h>

#include "runtime/values/numbers/numeral.h"
#include "runtime/values/numbers/print_digits.h"
#include "runtime/values/time/calendar.h"

/* The value of each byte and the next as two digits, where the bytes are digit values. */
static uint64_t digit_pairs(uint64_t digits) { return digits * 10 + (digits >> 8); }
static int byte_at(uint64_t word, int index) { return (int)(word >> 8 * index & 0xff); }

/* Whether eight bytes have digits where `shape` has '0', and are as `shape` elsewhere. */
DF_INLINE bool has_shape(const char *text, const char *shape, uint64_t *pairs) {
    uint64_t digits = df_load64(text) ^ df_load64(shape);
    uint64_t marks = (df_non_digits(df_load64(shape) ^ DF_EACH_BYTE('0')) >> 7) * 0xff;
    *pairs = digit_pairs(digits);
    return !(df_non_digits(digits) | (digits & marks));
}

DF_INLINE bool scan_fraction(df_scanner *in, df_civil_time *time) {
    return !(df_scan_byte(in, '.') || df_scan_byte(in, ',')) || df_scan_microseconds(in, &time->microsecond);
}

/* The usual spelling, with seconds and perhaps their fraction, a word at a time. */
DF_INLINE bool scan_full_time(df_scanner *in, df_civil_time *time) {
    const char *text = in->next;
    uint64_t year, date, clock;
    if (in->end - text < 19 || (text[10] != 'T' && text[10] != ' ')) return false;
    if (!has_shape(text, "0000-00-", &year) || !has_shape(text + 2, "00-00-00", &date) ||
        !has_shape(text + 11, "00:00:00", &clock))
        return false;
    time->date = (df_date){byte_at(year, 0) * 100 + byte_at(year, 2), byte_at(date, 3), byte_at(date, 6)};
    time->hour = byte_at(clock, 0);
    time->minute = byte_at(clock, 3);
    time->second = byte_at(clock, 6);
    in->next += 19;
    return scan_fraction(in, time);
}

static bool scan_marked_pair(df_scanner *in, const char *mark, int *number) {
    df_scanner ahead = *in;
    if (!df_scan_word(&ahead, mark) || !df_scan_number(&ahead, 2, 2, number)) return false;
    *in = ahead;
    return true;
}

/* With or without seconds, and perhaps in the basic form, 20260131T0930. A basic date alone is a number. */
static bool scan_any_time(df_scanner *in, df_civil_time *time) {
    if (!df_scan_number(in, 4, 4, &time->date.year)) return false;
    bool is_basic = df_scan_peek(in) != '-';
    const char *hyphen = is_basic ? "" : "-", *colon = is_basic ? "" : ":";
    if (!scan_marked_pair(in, hyphen, &time->date.month) || !scan_marked_pair(in, hyphen, &time->date.day))
        return false;
    if (df_scan_ended(in)) return !is_basic;
    if (!scan_marked_pair(in, "T", &time->hour) && (is_basic || !scan_marked_pair(in, " ", &time->hour))) return false;
    if (!scan_marked_pair(in, colon, &time->minute)) return false;
    return !scan_marked_pair(in, colon, &time->second) || scan_fraction(in, time);
}

static df_text_problem parse_iso(df_scanner in, const df_zone *zone, int64_t *value) {
    df_civil_time time = {0};
    int64_t offset;
    const char *start = in.next;
    if (!scan_full_time(&in, &time) && (in.next > start || !scan_any_time(&in, &time))) return DF_TEXT_MALFORMED;
    if (df_scan_ended(&in)) return df_instant_of_civil(&time, zone, 0, value);
    df_scan_blanks(&in);
    if (!df_scan_offset(&in, &offset) || !df_scan_ended(&in)) return DF_TEXT_MALFORMED;
    return df_instant_of_civil(&time, NULL, offset, value);
}

/* Such as 03/04/2026, 3.4.26 or 03-04-2026. */
static bool starts_with_ambiguous_date(df_scanner in) {
    int number;
    if (!df_scan_number(&in, 1, 2, &number)) return false;
    char mark = (char)df_scan_peek(&in);
    return (mark == '/' || mark == '.' || mark == '-') && df_scan_byte(&in, mark) &&
           df_scan_number(&in, 1, 2, &number) && df_scan_byte(&in, mark) && df_scan_number(&in, 2, 4, &number);
}

static df_text_problem parse_milliseconds(df_str text, int64_t *value) {
    df_text_problem problem = df_parse_scaled_int(text, 3, false, value);
    if (problem != DF_READABLE) return problem;
    /* Past these years the number is more likely to be in some other unit. */
    return *value >= df_new_year(0) * DF_DAY && *value < df_new_year(10000) * DF_DAY ? DF_READABLE
                                                                                     : DF_TEXT_OUT_OF_RANGE;
}

__attribute__((noinline)) static df_text_problem parse_any_spelling(df_str text, const df_zone *zone, int64_t *value) {
    df_scanner in = df_scan_trimmed(text);
    df_text_problem problem = parse_iso(in, zone, value);
    if (problem != DF_TEXT_MALFORMED) return problem;
    return starts_with_ambiguous_date(in) ? DF_TEXT_AMBIGUOUS_DATE : parse_milliseconds(text, value);
}

df_text_problem df_parse_any_timestamp(df_str text, const df_zone *zone, int64_t *value) {
    df_scanner in = df_scan(text);
    df_civil_time time = {0};
    if (DF_LIKELY(scan_full_time(&in, &time))) {
        bool is_utc = df_scan_byte(&in, 'Z');
        if (df_scan_ended(&in)) return df_instant_of_civil(&time, is_utc ? NULL : zone, 0, value);
    }
    return parse_any_spelling(text, zone, value);
}

static char *print_year(char *to, int year) {
    if (year >= 0 && year <= 9999) return df_print_digits(to, (uint32_t)year, 4);
    *to++ = year < 0 ? '-' : '+';
    return df_print_digits(to, (uint32_t)abs(year), 6);
}

/* Eight bytes: three numbers below 100, each as two digits, in the places that `shape` has for them. */
static char *print_pairs(char *to, const char *shape, int first, int second, int third) {
    uint64_t pairs = (uint64_t)first | (uint64_t)second << 24 | (uint64_t)third << 48;
    uint64_t tens = (pairs * 103 >> 10) & 0x000f00000f00000f;
    df_store64(to, df_load64(shape) + tens + ((pairs - tens * 10) << 8));
    return to + 8;
}

char *df_print_timestamp(char *to, int64_t value) {
    df_civil_time time = df_civil_of_local(value);
    to = print_year(to, time.date.year) - 2;
    to = print_pairs(to, "00-00-00", abs(time.date.year) % 100, time.date.month, time.date.day);
    *to++ = 'T';
    to = print_pairs(to, "00:00:00", time.hour, time.minute, time.second);
    if (time.microsecond) {
        *to++ = '.';
        to = df_print_digits(to, (uint32_t)time.microsecond, 6) - (time.microsecond % 1000 ? 0 : 3);
    }
    *to++ = 'Z';
    return to;
}
