/* Years are counted from March here, which puts the leap day last, and from an era so early that no count is negative.
 */
#include "runtime/values/time/calendar.h"

enum {
    ERA_YEARS = 400,
    ERA_DAYS = 146097,
    EARLY_ERAS = 1000,                          /* An int64_t of microseconds reaches back 731 of them. */
    EPOCH_DAY = EARLY_ERAS * ERA_DAYS + 719468, /* 1970-01-01 */
    LEAP_CYCLE_DAYS = 4 * 365 + 1,
};

/* From March, each five months have 153 days. */
static uint32_t days_before_month(uint32_t month) { return (153 * month + 2) / 5; }

/* Inline for `df_civil_of_local`: GCC returns a date through memory, in a way that stalls. */
DF_INLINE df_date date_of_day(int64_t day) {
    uint32_t quarter_days = 4 * (uint32_t)(day + EPOCH_DAY) + 3;
    uint32_t century = quarter_days / ERA_DAYS, in_century = quarter_days % ERA_DAYS | 3;
    uint32_t year = 100 * century + in_century / LEAP_CYCLE_DAYS, in_year = in_century % LEAP_CYCLE_DAYS / 4;
    uint32_t month = (5 * in_year + 2) / 153;
    bool after_december = month >= 10;
    return (df_date){
        .year = (int)year + after_december - EARLY_ERAS * ERA_YEARS,
        .month = (int)month + (after_december ? -9 : 3),
        .day = (int)(in_year - days_before_month(month)) + 1,
    };
}

df_date df_date_of_day(int64_t day) { return date_of_day(day); }

int64_t df_day_of_date(df_date date) {
    bool before_march = date.month < 3;
    uint32_t year = (uint32_t)(date.year + EARLY_ERAS * ERA_YEARS - before_march);
    uint32_t month = (uint32_t)(date.month + (before_march ? 9 : -3));
    uint32_t days = year * 365 + year / 4 - year / 100 + year / 400 + days_before_month(month);
    return (int64_t)days + date.day - 1 - EPOCH_DAY;
}

df_civil_time df_civil_of_local(int64_t local) {
    uint64_t in_day = (uint64_t)df_floor_remainder(local, DF_DAY);
    int second = (int)(in_day / DF_SECOND);
    return (df_civil_time){date_of_day(df_floor_divide(local, DF_DAY)), second / 3600, second / 60 % 60, second % 60,
                           (int)(in_day % DF_SECOND)};
}

bool df_scan_offset(df_scanner *in, int64_t *offset) {
    *offset = 0;
    int sign = df_scan_peek(in), hours, minutes = 0, seconds = 0;
    if (sign != '+' && sign != '-') return df_scan_word(in, "Z") || df_scan_word(in, "UTC") || df_scan_word(in, "GMT");
    df_scanner ahead = {in->next + 1, in->end};
    if (!df_scan_number(&ahead, 2, 2, &hours)) return false;
    if (!df_scan_byte(&ahead, ':'))
        df_scan_number(&ahead, 2, 2, &minutes);
    else if (!df_scan_number(&ahead, 2, 2, &minutes) ||
             (df_scan_byte(&ahead, ':') && !df_scan_number(&ahead, 2, 2, &seconds)))
        return false;
    if (hours > 23 || minutes > 59 || seconds > 59) return false;
    *offset = (sign == '-' ? -DF_SECOND : DF_SECOND) * ((hours * 60 + minutes) * 60 + seconds);
    *in = ahead;
    return true;
}
