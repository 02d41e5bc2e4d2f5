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

DF_INLINE bool df_is_leap_year(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

/* 0 is Sunday. */
DF_INLINE int df_weekday(int64_t day) { return (int)df_floor_remainder(day + 4, 7); }

DF_INLINE int64_t df_new_year(int year) { return df_day_of_date((df_date){year, 1, 1}); }

/* The first `weekday` on or after `day`. */
DF_INLINE int64_t df_next_weekday(int64_t day, int weekday) { return day + (weekday - df_weekday(day) + 7) % 7; }

int df_days_in_month(int year, int month);
df_civil_time df_civil_of_local(int64_t local);
/* False if there is no such date or time. No field may be negative. */
bool df_local_of_civil(const df_civil_time *time, int64_t *local);

/* `Z`, `UTC`, `GMT`, or a sign with hours and perhaps minutes and seconds, with or without colons. */
bool df_scan_offset(df_scanner *in, int64_t *offset);
/* One to nine digits after the point of a second. */
bool df_scan_microseconds(df_scanner *in, int *microseconds);
