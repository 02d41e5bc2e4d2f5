#include "runtime/values/time/format.h"

enum { EPOCH_YEAR = 1970, FIRST_SHORT_YEAR = 69, MOST_SECONDS_DIGITS = 12, MONDAY = 1 };

/* What the text said. */
typedef struct reading {
    uint32_t given; /* A bit for each field. */
    int fields[DF_FIELD_COUNT];
    int64_t epoch_seconds, offset;
} reading;

static bool has(const reading *said, df_time_field field) { return said->given >> field & 1; }

static int field_or(const reading *said, df_time_field field, int otherwise) {
    return has(said, field) ? said->fields[field] : otherwise;
}

static bool fits_layout(const df_time_layout *layout, df_str text) {
    if (layout->size == 0 || text.size != layout->size) return false;
    uint64_t wrong = 0;
    for (size_t at = 0; at < text.size; at += 8) {
        uint64_t difference = df_load64(text.data + at) ^ df_load64(layout->shape + at);
        wrong |=
            (difference & df_load64(layout->bytes + at)) | df_non_digits(difference & df_load64(layout->digits + at));
    }
    return !wrong;
}

DF_INLINE int pair_or(df_str text, int start, int otherwise) {
    return start < 0 ? otherwise : (text.data[start] - '0') * 10 + (text.data[start + 1] - '0');
}

static df_civil_time read_layout(const df_time_layout *layout, df_str text) {
    const int *starts = layout->starts;
    int year_start = starts[DF_FIELD_YEAR];
    return (df_civil_time){
        .date.year =
            year_start < 0 ? EPOCH_YEAR : pair_or(text, year_start, 0) * 100 + pair_or(text, year_start + 2, 0),
        .date.month = pair_or(text, starts[DF_FIELD_MONTH], 1),
        .date.day = pair_or(text, starts[DF_FIELD_DAY], 1),
        .hour = pair_or(text, starts[DF_FIELD_HOUR], 0),
        .minute = pair_or(text, starts[DF_FIELD_MINUTE], 0),
        .second = pair_or(text, starts[DF_FIELD_SECOND], 0),
    };
}

static bool scan_literal(df_scanner *in, char byte) {
    if (!df_is_blank(byte)) return df_scan_byte(in, byte);
    df_scan_blanks(in);
    return true;
}

static bool scan_number(df_scanner *in, const df_time_step *step, int *value) {
    if (step->byte == ' ') df_scan_blanks(in);
    /* A year needs all its digits, or 03/04/26 would be read as in antiquity. */
    return df_scan_number(in, step->width == 4 && step->byte == '0' ? 4 : 1, step->width, value);
}

/* A name in full, or its first three letters. */
static bool scan_name(df_scanner *in, const df_time_names *names, int *value) {
    for (int i = 0; i < names->count; i++) {
        const char *name = names->names[i];
        size_t short_size = name[2] ? 3 : 2;
        if (!df_scan_letters(in, name, short_size)) continue;
        df_scan_word(in, name + short_size);
        *value = names->first + i;
        return true;
    }
    return false;
}

static bool scan_epoch_seconds(df_scanner *in, int64_t *seconds) {
    bool negative = df_scan_minus(in);
    df_str digits = df_scan_digits(in);
    uint64_t magnitude;
    if (digits.size > MOST_SECONDS_DIGITS || !df_parse_digits(digits.data, digits.size, &magnitude)) return false;
    *seconds = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

static bool scan_step(df_scanner *in, const df_time_step *step, reading *said) {
    if (step->kind == DF_STEP_BYTE) return scan_literal(in, step->byte);
    int *value = &said->fields[step->field];
    said->given |= 1u << step->field;
    switch (step->kind) {
    case DF_STEP_NUMBER: return scan_number(in, step, value);
    case DF_STEP_NAME: return scan_name(in, step->names, value);
    case DF_STEP_FRACTION: return df_scan_microseconds(in, value);
    case DF_STEP_EPOCH_SECONDS: return scan_epoch_seconds(in, &said->epoch_seconds);
    case DF_STEP_OFFSET: return df_scan_offset(in, &said->offset);
    default: return df_scan_offset(in, &(int64_t){0}) && df_is_letter(in->next[-1]);
    }
}

static int find_year(const reading *said, df_time_field full, df_time_field last_digits, int otherwise) {
    if (has(said, full)) return said->fields[full];
    if (!has(said, last_digits)) return otherwise;
    int in_century = said->fields[last_digits];
    return field_or(said, DF_FIELD_CENTURY, in_century >= FIRST_SHORT_YEAR ? 19 : 20) * 100 + in_century;
}

/* The day in week `week`, where week 1 starts on `first_day`. Without a weekday it is the week's first. */
static int64_t day_in_week(const reading *said, int64_t first_day, int week) {
    int weekday = field_or(said, DF_FIELD_ISO_WEEKDAY, field_or(said, DF_FIELD_WEEKDAY, df_weekday(first_day))) % 7;
    return df_next_weekday(first_day + (int64_t)7 * (week - 1), weekday);
}

static int64_t first_iso_monday(int year) { return df_next_weekday(df_new_year(year) - 3, MONDAY); }

static bool find_date(const reading *said, df_date *date) {
    int year = find_year(said, DF_FIELD_YEAR, DF_FIELD_SHORT_YEAR, EPOCH_YEAR);
    *date = (df_date){year, field_or(said, DF_FIELD_MONTH, 1), field_or(said, DF_FIELD_DAY, 1)};
    if (has(said, DF_FIELD_MONTH) && has(said, DF_FIELD_DAY)) return true;
    if (has(said, DF_FIELD_DAY_OF_YEAR)) {
        *date = df_date_of_day(df_new_year(year) + said->fields[DF_FIELD_DAY_OF_YEAR] - 1);
    } else if (has(said, DF_FIELD_ISO_WEEK)) {
        year = find_year(said, DF_FIELD_ISO_YEAR, DF_FIELD_SHORT_ISO_YEAR, year);
        int64_t day = day_in_week(said, first_iso_monday(year), said->fields[DF_FIELD_ISO_WEEK]);
        *date = df_date_of_day(day);
        return date->year >= 0 && day >= first_iso_monday(year) && day < first_iso_monday(year + 1);
    } else if (has(said, DF_FIELD_MONDAY_WEEK) || has(said, DF_FIELD_SUNDAY_WEEK)) {
        bool from_monday = has(said, DF_FIELD_MONDAY_WEEK);
        int week = said->fields[from_monday ? DF_FIELD_MONDAY_WEEK : DF_FIELD_SUNDAY_WEEK];
        *date = df_date_of_day(day_in_week(said, df_next_weekday(df_new_year(year), from_monday), week));
    }
    return date->year == year;
}

static bool find_time(const reading *said, df_civil_time *time) {
    const int *fields = said->fields;
    if (fields[DF_FIELD_WEEKDAY] > 6 || fields[DF_FIELD_ISO_WEEKDAY] > 7) return false;
    *time = (df_civil_time){.hour = fields[DF_FIELD_HOUR],
                            .minute = fields[DF_FIELD_MINUTE],
                            .second = fields[DF_FIELD_SECOND],
                            .microsecond = fields[DF_FIELD_MICROSECOND]};
    if (has(said, DF_FIELD_HOUR_OF_12) && !has(said, DF_FIELD_HOUR)) {
        if (fields[DF_FIELD_HOUR_OF_12] < 1 || fields[DF_FIELD_HOUR_OF_12] > 12) return false;
        time->hour = fields[DF_FIELD_HOUR_OF_12];
    }
    bool counts_to_12 = !has(said, DF_FIELD_HOUR) || has(said, DF_FIELD_AFTERNOON);
    if (counts_to_12 && time->hour <= 12) time->hour = time->hour % 12 + 12 * fields[DF_FIELD_AFTERNOON];
    return find_date(said, &time->date);
}

__attribute__((noinline)) static df_text_problem parse_by_steps(const df_time_format *format, const df_zone *zone,
                                                                df_str text, int64_t *instant) {
    df_scanner in = df_scan_trimmed(text);
    reading said = {0};
    for (size_t i = 0; i < format->step_count; i++)
        if (!scan_step(&in, &format->steps[i], &said)) return DF_TEXT_MALFORMED;
    if (!df_scan_ended(&in)) return DF_TEXT_MALFORMED;
    if (has(&said, DF_FIELD_EPOCH_SECONDS)) {
        *instant = said.epoch_seconds * DF_SECOND + said.fields[DF_FIELD_MICROSECOND];
        return DF_READABLE;
    }
    df_civil_time time;
    if (!find_time(&said, &time)) return DF_TEXT_NO_SUCH_TIME;
    return df_instant_of_civil(&time, has(&said, DF_FIELD_OFFSET) ? NULL : zone, said.offset, instant);
}

df_text_problem df_time_format_parse(const df_time_format *format, const df_zone *zone, df_str text, int64_t *instant) {
    if (!fits_layout(&format->layout, text)) return parse_by_steps(format, zone, text, instant);
    df_civil_time time = read_layout(&format->layout, text);
    return df_instant_of_civil(&time, zone, 0, instant);
}
