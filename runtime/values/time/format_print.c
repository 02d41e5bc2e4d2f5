#include "runtime/values/time/format.h"

#include <stdlib.h>

#include "runtime/values/numbers/print_digits.h"

typedef struct moment {
    int64_t instant, day;
    df_zone_period period;
    df_civil_time time;
} moment;

/* An ISO week belongs to the year of its Thursday. */
static int64_t thursday_of(int64_t day) { return day + 3 - df_weekday(day - 1); }

static int days_into_year(int64_t day) { return (int)(day - df_new_year(df_date_of_day(day).year)); }

/* Week 1 starts on the year's first `weekday`. */
static int week_from(int64_t day, int weekday) {
    return (days_into_year(day) + 7 - (df_weekday(day) - weekday + 7) % 7) / 7;
}

static int field_value(const moment *at, df_time_field field) {
    switch (field) {
    case DF_FIELD_YEAR: return at->time.date.year;
    case DF_FIELD_MONTH: return at->time.date.month;
    case DF_FIELD_DAY: return at->time.date.day;
    case DF_FIELD_HOUR: return at->time.hour;
    case DF_FIELD_MINUTE: return at->time.minute;
    case DF_FIELD_SECOND: return at->time.second;
    case DF_FIELD_CENTURY: return (int)df_floor_divide(at->time.date.year, 100);
    case DF_FIELD_SHORT_YEAR: return (int)df_floor_remainder(at->time.date.year, 100);
    case DF_FIELD_DAY_OF_YEAR: return days_into_year(at->day) + 1;
    case DF_FIELD_WEEKDAY: return df_weekday(at->day);
    case DF_FIELD_ISO_WEEKDAY: return df_weekday(at->day - 1) + 1;
    case DF_FIELD_SUNDAY_WEEK: return week_from(at->day, 0);
    case DF_FIELD_MONDAY_WEEK: return week_from(at->day, 1);
    case DF_FIELD_ISO_WEEK: return days_into_year(thursday_of(at->day)) / 7 + 1;
    case DF_FIELD_ISO_YEAR: return df_date_of_day(thursday_of(at->day)).year;
    case DF_FIELD_SHORT_ISO_YEAR: return (int)df_floor_remainder(df_date_of_day(thursday_of(at->day)).year, 100);
    case DF_FIELD_HOUR_OF_12: return (at->time.hour + 11) % 12 + 1;
    case DF_FIELD_AFTERNOON: return at->time.hour >= 12;
    default: abort(); /* The others have steps of their own. */
    }
}

static char *print_number(char *to, const df_time_step *step, int value) {
    if (value < 0) *to++ = '-';
    uint32_t magnitude = (uint32_t)abs(value);
    if (step->byte == '0' && magnitude < df_power_of_ten(step->width))
        return df_print_digits(to, magnitude, step->width);
    for (int width = step->width; step->byte && width > 1 && magnitude < df_power_of_ten(width - 1); width--)
        *to++ = step->byte;
    return df_print_small_int(to, magnitude);
}

static char *print_name(char *to, const df_time_step *step, int value) {
    const char *name = step->names->names[value - step->names->first];
    return mempcpy(to, name, step->width ? (size_t)step->width : strlen(name));
}

static char *print_fraction(char *to, int width, int microsecond) {
    df_store64(df_print_digits(to, (uint32_t)microsecond, 6), DF_EACH_BYTE('0'));
    return to + width;
}

static char *print_offset(char *to, char separator, int64_t offset) {
    uint32_t minutes = (uint32_t)llabs(offset / DF_MINUTE);
    *to++ = offset < 0 ? '-' : '+';
    to = df_print_digits(to, minutes / 60, 2);
    if (separator) *to++ = separator;
    return df_print_digits(to, minutes % 60, 2);
}

static char *print_step(char *to, const df_time_step *step, const moment *at) {
    switch (step->kind) {
    case DF_STEP_NUMBER: return print_number(to, step, field_value(at, step->field));
    case DF_STEP_NAME: return print_name(to, step, field_value(at, step->field));
    case DF_STEP_FRACTION: return print_fraction(to, step->width, at->time.microsecond);
    case DF_STEP_EPOCH_SECONDS: return df_print_int(to, df_floor_divide(at->instant, DF_SECOND));
    case DF_STEP_OFFSET: return print_offset(to, step->byte, at->period.offset);
    case DF_STEP_ZONE: return stpcpy(to, at->period.abbreviation);
    default: return mempcpy(to, &step->byte, 1);
    }
}

char *df_time_format_print(const df_time_format *format, const df_zone *zone, char *to, int64_t instant) {
    moment at = {.instant = instant, .period = df_zone_period_at(zone, instant)};
    int64_t local;
    if (__builtin_add_overflow(instant, at.period.offset, &local)) local = instant < 0 ? INT64_MIN : INT64_MAX;
    at.day = df_floor_divide(local, DF_DAY);
    at.time = df_civil_of_local(local);
    for (size_t i = 0; i < format->step_count; i++) to = print_step(to, &format->steps[i], &at);
    return to;
}
