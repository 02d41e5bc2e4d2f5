/* A compiled time format: a list of steps, which format_print.c and format_parse.c each walk. */
#pragma once

#include "runtime/values/time/calendar.h"

typedef enum df_time_field {
    DF_FIELD_YEAR,
    DF_FIELD_MONTH,
    DF_FIELD_DAY,
    DF_FIELD_HOUR,
    DF_FIELD_MINUTE,
    DF_FIELD_SECOND,
    DF_FIELD_MICROSECOND,
    DF_FIELD_CENTURY,
    DF_FIELD_SHORT_YEAR,
    DF_FIELD_DAY_OF_YEAR,
    DF_FIELD_WEEKDAY,     /* 0 is Sunday. */
    DF_FIELD_ISO_WEEKDAY, /* 7 is Sunday. */
    DF_FIELD_SUNDAY_WEEK,
    DF_FIELD_MONDAY_WEEK,
    DF_FIELD_ISO_WEEK,
    DF_FIELD_ISO_YEAR,
    DF_FIELD_SHORT_ISO_YEAR,
    DF_FIELD_HOUR_OF_12,
    DF_FIELD_AFTERNOON,
    DF_FIELD_EPOCH_SECONDS,
    DF_FIELD_OFFSET,
    DF_FIELD_COUNT,
} df_time_field;

typedef enum df_time_step_kind {
    DF_STEP_BYTE,
    DF_STEP_NUMBER,
    DF_STEP_NAME,
    DF_STEP_FRACTION,
    DF_STEP_EPOCH_SECONDS,
    DF_STEP_OFFSET,
    DF_STEP_ZONE,
} df_time_step_kind;

typedef struct df_time_names {
    int first, count;
    const char *names[12];
} df_time_names;

typedef struct df_time_step {
    df_time_step_kind kind;
    df_time_field field;
    int width; /* The digits of a number or fraction; the letters of a name, 0 for all. */
    char byte; /* The byte itself, what pads a number, or what parts an offset; 0 for none. */
    const df_time_names *names;
} df_time_step;

enum { DF_LAYOUT_BYTES = 32, DF_LAYOUT_FIELDS = DF_FIELD_SECOND + 1 };

/* Where everything stands in text of the usual size, if the format has only bytes and the first six fields. */
typedef struct df_time_layout {
    size_t size;                  /* 0 if there is no such layout. */
    char shape[DF_LAYOUT_BYTES];  /* The bytes, with '0' for each digit. */
    char digits[DF_LAYOUT_BYTES]; /* All ones at each digit. */
    char bytes[DF_LAYOUT_BYTES];  /* All ones at each other byte. */
    int starts[DF_LAYOUT_FIELDS]; /* -1 for a field that is absent. */
} df_time_layout;

struct df_time_format {
    const df_time_step *steps;
    size_t step_count;
    df_time_layout layout;
};

bool df_time_format_has_fraction(const df_time_format *format);
