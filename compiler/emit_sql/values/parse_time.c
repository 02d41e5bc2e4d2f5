/* Text as timestamps. The engines' own parsers each take things that dflow does not, so a pattern finds the parts. */
#include <ctype.h>
#include <dflow/strings.h>
#include <string.h>

#include "compiler/emit_sql/values/values.h"
#include "runtime/values/time/format.h"

#define BLANKS "[ \\t]*"
#define OFFSET "(?i:Z|UTC|GMT)|[+-](?:[01][0-9]|2[0-3])(?:[0-5][0-9]|:[0-5][0-9](?::[0-5][0-9])?)?"

/* A replacement can refer to no more. */
enum { MOST_GROUPS = 9 };

typedef struct Reading {
    Words pattern; /* In pieces. */
    int group_count;
    int groups[DF_FIELD_COUNT]; /* Which one holds each field, from 1. */
    const df_time_names *names[DF_FIELD_COUNT];
    bool may_lack_parts;
    Sql parts;
} Reading;

static void capture(Writer *writer, Reading *reading, df_time_field field, const char *pattern) {
    reading->groups[field] = ++reading->group_count;
    vec_push(writer->arena, &reading->pattern, TEXT(writer, "(%s)", pattern));
}

static const char *names_pattern(Writer *writer, const df_time_names *names) {
    Words choices = {0};
    for (int i = 0; i < names->count; i++) {
        const char *name = names->names[i];
        vec_push(writer->arena, &choices, strlen(name) > 3 ? TEXT(writer, "%.3s(?:%s)?", name, name + 3) : name);
    }
    return TEXT(writer, "(?i:%s)", join_words(writer, choices, "|"));
}

static bool is_blank(const df_time_step *step) {
    return step->kind == DF_STEP_BYTE && isblank((unsigned char)step->byte);
}

/* Blanks may be left out of the text. */
static bool may_start_with_digit(const df_time_step *step, const df_time_step *end) {
    while (step < end && is_blank(step)) step++;
    if (step == end) return false;
    if (step->kind == DF_STEP_BYTE) return isdigit((unsigned char)step->byte);
    return step->kind == DF_STEP_NUMBER || step->kind == DF_STEP_FRACTION || step->kind == DF_STEP_EPOCH_SECONDS;
}

/* dflow takes all the digits it can, whereas a pattern would leave some to what follows. */
static void add_digits(Writer *writer, Reading *reading, const df_time_step *step, const df_time_step *end) {
    const char *stop = may_start_with_digit(step + 1, end) ? "\\b" : "", *digits;
    if (step->kind != DF_STEP_NUMBER)
        digits = TEXT(writer, step->kind == DF_STEP_FRACTION ? "[0-9]{1,9}%s" : "[+-]?[0-9]{1,12}%s", stop);
    else if (step->width == 4 && step->byte == '0')
        digits = "[0-9]{4}";
    else
        digits = TEXT(writer, "[0-9]{%d}|[0-9]{1,%d}%s", step->width, step->width, stop);
    if (step->kind == DF_STEP_NUMBER && step->byte == ' ') vec_push(writer->arena, &reading->pattern, BLANKS);
    capture(writer, reading, step->field, digits);
}

static void add_byte(Writer *writer, Reading *reading, const df_time_step *step) {
    vec_push(writer->arena, &reading->pattern,
             is_blank(step) ? BLANKS
                            : TEXT(writer, "%s%c", ispunct((unsigned char)step->byte) ? "\\" : "", step->byte));
}

static void add_step(Writer *writer, Reading *reading, const df_time_step *step, const df_time_step *end) {
    switch (step->kind) {
    case DF_STEP_BYTE: return add_byte(writer, reading, step);
    case DF_STEP_NUMBER:
    case DF_STEP_FRACTION:
    case DF_STEP_EPOCH_SECONDS: return add_digits(writer, reading, step, end);
    case DF_STEP_OFFSET: return capture(writer, reading, step->field, OFFSET);
    case DF_STEP_ZONE: return capture(writer, reading, step->field, "(?i:Z|UTC|GMT)");
    case DF_STEP_NAME: break;
    }
    reading->names[step->field] = step->names;
    if (step->field != DF_FIELD_WEEKDAY)
        return capture(writer, reading, step->field, names_pattern(writer, step->names));
    vec_push(writer->arena, &reading->pattern, names_pattern(writer, step->names));
}

static void find_parts(Writer *writer, Reading *reading, Sql text) {
    const char *pattern = join_words(writer, reading->pattern, "");
    text = sql_require_shape(writer, text, pattern, "the text is not a time in the form expected");
    Words references = {0};
    for (int i = 1; i <= reading->group_count; i++)
        vec_push(writer->arena, &references, SYNTAX(writer, writer->dialect->group_reference, sql_number(writer, i)));
    Sql listed = SQL(writer, writer->string, writer->dialect->replace_matches, text,
                     sql_string(writer, TEXT(writer, "^(?:%s)\\z", pattern)),
                     sql_string(writer, join_words(writer, references, "x")));
    listed =
        SQL(writer, type_list(writer->types, writer->string), writer->dialect->split, listed, sql_string(writer, "x"));
    reading->parts = sql_bind(writer, "parts", listed);
}

static Sql part(Writer *writer, const Reading *reading, df_time_field field) {
    return sql_item(writer, reading->parts, sql_number(writer, reading->groups[field] - 1));
}

static Sql number(Writer *writer, const Reading *reading, df_time_field field, int otherwise) {
    if (!reading->groups[field]) return sql_int(writer, otherwise);
    Sql text = part(writer, reading, field);
    if (field == DF_FIELD_MICROSECOND) return SQL(writer, writer->integer, "rpad($1, 6, '0')::BIGINT", text);
    if (field == DF_FIELD_AFTERNOON) return SQL(writer, writer->integer, "(lower($1) = 'pm')::INT", text);
    if (reading->names[field]) {
        Sql place = SQL(writer, writer->integer,
                        "instr('..jan.feb.mar.apr.may.jun.jul.aug.sep.oct.nov.dec', lower(left($1, 3))) + 1", text);
        return SQL(writer, writer->integer, writer->dialect->quotient, place, sql_number(writer, 4));
    }
    return SQL(writer, writer->integer, reading->may_lack_parts ? "('0' || $1)::BIGINT" : "$1::BIGINT", text);
}

static void require_within(Writer *writer, Sql value, int least, int most) {
    if (value.constant) return;
    sql_guard(writer, SQL(writer, writer->boolean, TEXT(writer, "$1 NOT BETWEEN %d AND %d", least, most), value),
              "there is no such date or time");
}

static Sql read_date(Writer *writer, const Reading *reading) {
    Sql year = number(writer, reading, DF_FIELD_YEAR, 1970);
    if (!reading->groups[DF_FIELD_YEAR] && reading->groups[DF_FIELD_SHORT_YEAR])
        year = SQL(writer, writer->integer, "($1 + 31) % 100 + 1969", number(writer, reading, DF_FIELD_SHORT_YEAR, 0));
    Sql month = number(writer, reading, DF_FIELD_MONTH, 1), day = number(writer, reading, DF_FIELD_DAY, 1);
    bool counts_days =
        reading->groups[DF_FIELD_DAY_OF_YEAR] && !(reading->groups[DF_FIELD_MONTH] && reading->groups[DF_FIELD_DAY]);
    if (counts_days) month = sql_int(writer, 1), day = number(writer, reading, DF_FIELD_DAY_OF_YEAR, 1);
    month = sql_share(writer, month);
    require_within(writer, month, 1, 12);
    Sql first = SQL(writer, writer->integer, writer->dialect->date_start, year, month, sql_number(writer, 1));
    Sql date =
        sql_share(writer, SQL(writer, writer->integer, "$1 + ($2 - 1) * $3", first, day, sql_number(writer, DF_DAY)));
    sql_guard(writer,
              SQL(writer, writer->boolean, "$1 <> $2", sql_time_part(writer, counts_days ? "DOY" : "DAY", date), day),
              "there is no such date or time");
    return date;
}

static Sql read_hour(Writer *writer, const Reading *reading) {
    bool counts_to_12 = !reading->groups[DF_FIELD_HOUR] && reading->groups[DF_FIELD_HOUR_OF_12];
    Sql hour = number(writer, reading, counts_to_12 ? DF_FIELD_HOUR_OF_12 : DF_FIELD_HOUR, 0);
    require_within(writer, hour, counts_to_12, counts_to_12 ? 12 : 23);
    if (!counts_to_12 && !reading->groups[DF_FIELD_AFTERNOON]) return hour;
    return SQL(writer, writer->integer, "CASE WHEN $1 <= 12 THEN $1 % 12 + 12 * $2 ELSE $1 END", hour,
               number(writer, reading, DF_FIELD_AFTERNOON, 0));
}

static Sql read_offset(Writer *writer, Sql text) {
    Sql digits = SQL(writer, writer->string, writer->dialect->replace_matches, text, sql_string(writer, "[^0-9]"),
                     sql_string(writer, ""));
    return SQL(
        writer, writer->integer,
        "(substring($1, 1, 2)::BIGINT * 3600 + substring($1, 3, 2)::BIGINT * 60 + substring($1, 5, 2)::BIGINT) * "
        "CASE WHEN left($2, 1) = '-' THEN -1000000 ELSE 1000000 END",
        SQL(writer, writer->string, "rpad($1, 6, '0')", digits), text);
}

static Sql read_instant(Writer *writer, Reading *reading, Sql text, Zone zone) {
    find_parts(writer, reading, text);
    Sql fraction = number(writer, reading, DF_FIELD_MICROSECOND, 0);
    if (reading->groups[DF_FIELD_EPOCH_SECONDS])
        return SQL(writer, writer->integer, "$1 * 1000000 + $2", number(writer, reading, DF_FIELD_EPOCH_SECONDS, 0),
                   fraction);
    Sql date = read_date(writer, reading), hour = read_hour(writer, reading);
    Sql minute = number(writer, reading, DF_FIELD_MINUTE, 0), second = number(writer, reading, DF_FIELD_SECOND, 0);
    require_within(writer, minute, 0, 59);
    require_within(writer, second, 0, 59);
    Sql local = SQL(writer, writer->integer, "$1 + (($2 * 60 + $3) * 60 + $4) * 1000000 + $5", date, hour, minute,
                    second, fraction);
    if (!reading->groups[DF_FIELD_OFFSET]) return sql_from_local(writer, zone, local);
    local = sql_share(writer, local);
    Sql offset = part(writer, reading, DF_FIELD_OFFSET);
    Sql shifted = SQL(writer, writer->integer, "$1 - $2", local, read_offset(writer, offset));
    if (!reading->may_lack_parts) return shifted;
    return sql_choose(writer, SQL(writer, writer->boolean, "$1 = ''", offset), sql_from_local(writer, zone, local),
                      shifted);
}

Sql sql_parse_time(Writer *writer, Sql text, const char *pattern, Zone zone) {
    static const df_time_field unread[] = {DF_FIELD_CENTURY,     DF_FIELD_WEEKDAY,       DF_FIELD_ISO_WEEKDAY,
                                           DF_FIELD_SUNDAY_WEEK, DF_FIELD_ISO_WEEK,      DF_FIELD_MONDAY_WEEK,
                                           DF_FIELD_ISO_YEAR,    DF_FIELD_SHORT_ISO_YEAR};
    const char *problem;
    const df_time_format *format =
        df_time_format_compile(writer->arena, df_str_from_text(writer->arena, pattern), &problem);
    if (!format) {
        sql_fault(writer, problem);
        return sql_null(writer, writer->integer);
    }
    Reading reading = {0};
    for (size_t i = 0; i < format->step_count; i++)
        add_step(writer, &reading, format->steps + i, format->steps + format->step_count);
    for (size_t i = 0; i < DF_COUNT(unread); i++)
        if (reading.groups[unread[i]]) return sql_refuse(writer, writer->integer, "read a time by its week or century");
    if (reading.group_count > MOST_GROUPS)
        return sql_refuse(writer, writer->integer, "read a time of more than %d parts", MOST_GROUPS);
    return read_instant(writer, &reading, text, zone);
}

static Sql read_milliseconds(Writer *writer, Sql text) {
    Sql exact = SQL(writer, writer->integer, "TRY_CAST($1 AS BIGINT)", text);
    sql_guard(writer,
              SQL(writer, writer->boolean, "coalesce($1 NOT BETWEEN $2 AND $3, true)", exact,
                  sql_number(writer, df_new_year(0) * (DF_DAY / DF_MILLISECOND)),
                  sql_number(writer, df_new_year(10000) * (DF_DAY / DF_MILLISECOND) - 1)),
              "the time is out of range");
    return SQL(writer, writer->integer, "$1 * 1000", exact);
}

static Sql has_shape(Writer *writer, Sql text, const char *pattern) {
    return SQL(writer, writer->boolean, writer->dialect->matches, text,
               sql_string(writer, TEXT(writer, "^" BLANKS "(?:%s)" BLANKS "\\z", pattern)));
}

Sql sql_parse_timestamp(Writer *writer, Sql text, Zone zone) {
    /* ISO 8601 without its dashes, and milliseconds with a point or an exponent. */
    static const char rarer_spellings[] =
        "[0-9]{8}[Tt].*|[+-]?(?:(?:[0-9]+[.][0-9]*|[.][0-9]+)(?:[eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+)";
    Reading reading = {
        .pattern =
            WORDS("([0-9]{4})-([0-9]{2})-([0-9]{2})",
                  "(?:[Tt ]([0-9]{2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,9}))?)?", BLANKS "(" OFFSET ")?)?"),
        .group_count = 8,
        .groups = {1, 2, 3, 4, 5, 6, 7, [DF_FIELD_OFFSET] = 8},
        .may_lack_parts = true,
    };
    text = sql_share(writer, text);
    sql_limit(writer, has_shape(writer, text, rarer_spellings), "read a timestamp in this form");
    sql_open(writer);
    Sql counted = sql_close(writer, read_milliseconds(writer, text));
    sql_open(writer);
    Sql dated = sql_close(writer, read_instant(writer, &reading, text, zone));
    return sql_choose(writer, has_shape(writer, text, "[+-]?[0-9]+"), counted, dated);
}
