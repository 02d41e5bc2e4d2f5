/* Dates and times of day, with no zone. */
#pragma once

#include <dflow/time.h>

#include "runtime/values/scanner.h"

enum { DF_DAY_SECONDS = 24 * 60 * 60 };

typedef struct df_civil_time {
    df_date date;
    int hour, minute, second, microsecond;
} df_civil_time;

DF_INLINE int64_t df_floor_remainder(int64_t dividend, int64_t divisor) {
    int64_t remainder = dividend % divisor;
    return remainder < 0 ? remainder + divisor : remainder;
}

/* Among multiples of 25, a multiple of 16 is one of 400. */
DF_INLINE bool df_is_leap_year(int year) { return (year & (year % 25 ? 3 : 15)) == 0; }

/* 0 is Sunday. */
DF_INLINE int df_weekday(int64_t day) { return (int)df_floor_remainder(day + 4, 7); }

DF_INLINE int64_t df_new_year(int year) { return df_day_of_date((df_date){year, 1, 1}); }

/* The first `weekday` on or after `day`. */
DF_INLINE int64_t df_next_weekday(int64_t day, int weekday) { return day + (weekday - df_weekday(day) + 7) % 7; }

/* Month 13 gives the whole year. */
DF_INLINE int df_days_before_month(bool leap, int month) {
    static const int16_t days[2][13] = {{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365},
                                        {0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366}};
    return days[leap][month - 1];
}

DF_INLINE int df_days_in_month(bool leap, int month) {
    return df_days_before_month(leap, month + 1) - df_days_before_month(leap, month);
}

df_civil_time df_civil_of_local(int64_t local);

/* Without a zone, the time is `offset` ahead of UTC. No field may be negative. This runs for every timestamp that is
 * read, so it counts days in its own, shorter way. */
DF_INLINE df_text_problem df_instant_of_civil(const df_civil_time *time, const df_zone *zone, int64_t offset,
                                              int64_t *instant) {
    enum { DAYS_BEFORE_1970 = 719528 };
    df_date date = time->date;
    bool leap = df_is_leap_year(date.year);
    if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > df_days_in_month(leap, date.month) ||
        time->hour > 23 || time->minute > 59 || time->second > 59)
        return DF_TEXT_NO_SUCH_TIME;
    uint32_t year = (uint32_t)date.year, centuries = (year + 99) / 100;
    int64_t new_year = 365 * year + (year + 3) / 4 - centuries + (centuries + 3) / 4;
    int64_t day = new_year + df_days_before_month(leap, date.month) + date.day - 1 - DAYS_BEFORE_1970;
    int64_t local =
        day * DF_DAY + (time->hour * 3600 + time->minute * 60 + time->second) * DF_SECOND + time->microsecond;
    *instant = zone ? df_zone_to_instant(zone, local) : local - offset;
    return DF_READABLE;
}

/* `Z`, `UTC`, `GMT`, or a sign with hours and perhaps minutes and seconds, with or without colons. */
bool df_scan_offset(df_scanner *in, int64_t *offset);

/* One to nine digits after the point of a second. */
DF_INLINE bool df_scan_microseconds(df_scanner *in, int *microseconds) {
    df_str digits = df_scan_digits(in);
    uint64_t first_six = df_load_digits(digits.data, 8) & df_prefix_mask(digits.size < 6 ? digits.size : 6, 0);
    *microseconds = (int)df_digits_to_number(first_six << 16);
    return digits.size >= 1 && digits.size <= 9;
}
