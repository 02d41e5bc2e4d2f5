/* Timestamps as text. Runs of the usual directives go to the engine's own function, and the rest are computed. */
#include <dflow/strings.h>
#include <string.h>

#include "compiler/emit_sql/values/values.h"
#include "runtime/values/time/format.h"

Sql sql_time_part(Writer *writer, const char *unit, Sql local) {
    Sql timestamp = SQL(writer, local.type, writer->dialect->timestamp, local);
    return SQL(writer, writer->integer, "extract($1 FROM $2)::BIGINT", sql_syntax(unit), timestamp);
}

/* Its place among the dialect's `time_directives`, or -1. */
static int usual_directive(const df_time_step *step) {
    static const df_time_field numbers[] = {DF_FIELD_YEAR,       DF_FIELD_MONTH,       DF_FIELD_DAY,
                                            DF_FIELD_HOUR,       DF_FIELD_MINUTE,      DF_FIELD_SECOND,
                                            DF_FIELD_SHORT_YEAR, DF_FIELD_DAY_OF_YEAR, DF_FIELD_HOUR_OF_12};
    enum { MONTH_NAMES = DF_COUNT(numbers), WEEKDAY_NAMES = MONTH_NAMES + 2, HALF_OF_DAY = WEEKDAY_NAMES + 2 };
    for (int i = 0; step->kind == DF_STEP_NUMBER && step->byte == '0' && i < MONTH_NAMES; i++)
        if (numbers[i] == step->field) return i;
    if (step->kind != DF_STEP_NAME) return -1;
    if (step->field == DF_FIELD_AFTERNOON) return *step->names->names[0] == 'A' ? HALF_OF_DAY : -1;
    return (step->field == DF_FIELD_MONTH ? MONTH_NAMES : WEEKDAY_NAMES) + !step->width;
}

static Sql modulo(Writer *writer, Sql value, int64_t by) {
    return SQL(writer, writer->integer, writer->dialect->modulo, value, sql_number(writer, by));
}

/* Days since the last `first`, where 0 is Sunday. 1970 began on a Thursday. */
static Sql days_into_week(Writer *writer, Sql local, int first) {
    return modulo(
        writer,
        SQL(writer, writer->integer, "$1 + $2", sql_floor_divide(writer, local, DF_DAY), sql_number(writer, 4 - first)),
        7);
}

static Sql week_of_year(Writer *writer, Sql local, int first) {
    Sql days = SQL(writer, writer->integer, "$1 + 6 - $2", sql_time_part(writer, "DOY", local),
                   days_into_week(writer, local, first));
    return sql_floor_divide(writer, days, 7);
}

static Sql iso_year(Writer *writer, Sql local) {
    Sql thursday = SQL(writer, local.type, "$1 + (3 - $2) * $3", local, days_into_week(writer, local, 1),
                       sql_number(writer, DF_DAY));
    return sql_time_part(writer, "YEAR", thursday);
}

static Sql field_value(Writer *writer, df_time_field field, Sql local) {
    static const char *const units[DF_FIELD_COUNT] = {
        "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", [DF_FIELD_DAY_OF_YEAR] = "DOY", [DF_FIELD_ISO_WEEK] = "WEEK"};
    switch (field) {
    case DF_FIELD_SECOND: return sql_floor_divide(writer, modulo(writer, local, DF_MINUTE), DF_SECOND);
    case DF_FIELD_CENTURY: return sql_floor_divide(writer, sql_time_part(writer, "YEAR", local), 100);
    case DF_FIELD_SHORT_YEAR: return modulo(writer, sql_time_part(writer, "YEAR", local), 100);
    case DF_FIELD_WEEKDAY: return days_into_week(writer, local, 0);
    case DF_FIELD_ISO_WEEKDAY: return SQL(writer, writer->integer, "$1 + 1", days_into_week(writer, local, 1));
    case DF_FIELD_SUNDAY_WEEK: return week_of_year(writer, local, 0);
    case DF_FIELD_MONDAY_WEEK: return week_of_year(writer, local, 1);
    case DF_FIELD_ISO_YEAR: return iso_year(writer, local);
    case DF_FIELD_SHORT_ISO_YEAR: return modulo(writer, iso_year(writer, local), 100);
    case DF_FIELD_HOUR_OF_12:
        return SQL(writer, writer->integer, "($1 + 11) % 12 + 1", sql_time_part(writer, "HOUR", local));
    default: return sql_time_part(writer, units[field], local);
    }
}

static Sql padded(Writer *writer, Sql number, int width, char padding) {
    if (!padding) return SQL(writer, writer->string, "$1::$T", number);
    return SQL(writer, writer->string, TEXT(writer, "lpad($1::$T, %d, '%c')", width, padding), number);
}

static Sql offset_text(Writer *writer, Sql offset, const char *separator) {
    offset = sql_share(writer, offset);
    Sql minutes = sql_share(writer, sql_floor_divide(writer, SQL(writer, offset.type, "abs($1)", offset), DF_MINUTE));
    return SQL(writer, writer->string, "CASE WHEN $1 < 0 THEN '-' ELSE '+' END || $2 || $3 || $4", offset,
               padded(writer, sql_floor_divide(writer, minutes, 60), 2, '0'), sql_string(writer, separator),
               padded(writer, modulo(writer, minutes, 60), 2, '0'));
}

static Sql computed_step(Writer *writer, const df_time_step *step, Sql instant, Sql local, Zone zone) {
    switch (step->kind) {
    case DF_STEP_NUMBER: return padded(writer, field_value(writer, step->field, local), step->width, step->byte);
    case DF_STEP_NAME:
        return SQL(writer, writer->string, "CASE WHEN $1 < 12 THEN 'am' ELSE 'pm' END",
                   sql_time_part(writer, "HOUR", local));
    case DF_STEP_FRACTION:
        return SQL(writer, writer->string, "rpad($1, $2, '0')",
                   padded(writer, modulo(writer, local, DF_SECOND), 6, '0'), sql_number(writer, step->width));
    case DF_STEP_EPOCH_SECONDS: return padded(writer, sql_floor_divide(writer, instant, DF_SECOND), 0, 0);
    case DF_STEP_OFFSET: return offset_text(writer, sql_zone_offset(writer, zone, instant), step->byte ? ":" : "");
    default:
        if (zone.is_fixed) return sql_string(writer, df_zone_period_at(zone.rules, 0).abbreviation);
        return sql_refuse(writer, writer->string, "write `%%Z`, the abbreviation of a zone");
    }
}

static bool is_plain_byte(const df_time_step *step) {
    return step->kind == DF_STEP_BYTE && step->byte && strchr(" -:/.,_", step->byte);
}

/* Takes steps from `*next` on, as many as make one piece of text. */
static Sql write_piece(Writer *writer, const df_time_step **next, const df_time_step *end, Sql local) {
    Words texts = {0};
    if ((*next)->kind == DF_STEP_BYTE) {
        for (; *next < end && (*next)->kind == DF_STEP_BYTE; ++*next)
            vec_push(writer->arena, &texts, TEXT(writer, "%c", (*next)->byte));
        return sql_string(writer, join_words(writer, texts, ""));
    }
    /* Java would read two directives of one letter as one. */
    for (char last = 0; *next < end && (is_plain_byte(*next) || usual_directive(*next) >= 0); ++*next) {
        const char *more = is_plain_byte(*next) ? TEXT(writer, "%c", (*next)->byte)
                                                : writer->dialect->time_directives[usual_directive(*next)];
        if (*more == last && !is_plain_byte(*next)) break;
        vec_push(writer->arena, &texts, more);
        last = more[strlen(more) - 1];
    }
    return SQL(writer, writer->string, writer->dialect->format_time,
               SQL(writer, local.type, writer->dialect->timestamp, local),
               sql_string(writer, join_words(writer, texts, "")));
}

Sql sql_format_time(Writer *writer, Sql instant, const char *pattern, Zone zone) {
    const char *problem;
    const df_time_format *format =
        df_time_format_compile(writer->arena, df_str_from_text(writer->arena, pattern), &problem);
    if (!format) {
        sql_fault(writer, problem);
        return sql_null(writer, writer->string);
    }
    instant = sql_share(writer, instant);
    Sql local = sql_share(writer, sql_to_local(writer, zone, instant));
    if (writer->request.staging)
        sql_limit(writer,
                  SQL(writer, writer->boolean, "$1 NOT BETWEEN $2 AND $3", local,
                      sql_number(writer, df_new_year(1) * DF_DAY), sql_number(writer, df_new_year(10000) * DF_DAY - 1)),
                  "write a year before 1 or after 9999");
    Sqls pieces = {0};
    for (const df_time_step *step = format->steps, *end = step + format->step_count; step < end;) {
        bool is_usual = step->kind == DF_STEP_BYTE || usual_directive(step) >= 0;
        vec_push(writer->arena, &pieces,
                 is_usual ? write_piece(writer, &step, end, local)
                          : computed_step(writer, step++, instant, local, zone));
    }
    return pieces.count == 1 ? pieces.items[0] : sql_concat(writer, pieces);
}

Sql sql_timestamp_text(Writer *writer, Sql instant) {
    Sql full = sql_format_time(writer, instant, "%FT%T.%f", (Zone){.is_fixed = true});
    return SQL(writer, writer->string, "$1 || 'Z'",
               SQL(writer, writer->string, writer->dialect->replace_matches, full,
                   sql_string(writer, "([.]000)?000\\z"), sql_string(writer, "")));
}
