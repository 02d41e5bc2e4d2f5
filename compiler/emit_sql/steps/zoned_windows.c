/* Tumbling windows that follow a zone's clocks, by the rules of `df_zone_window`. They turn on the instant at which the
 * clocks change, which the engines do not tell. So a row that has a change within reach searches for it. */
#include <inttypes.h>

#include "compiler/emit_sql/steps/steps.h"

static const int64_t years_checked = 130;

/* Since 1970. */
static bool changes_twice_within(Zone zone, int64_t length) {
    for (int64_t at = df_zone_period_at(zone.rules, 0).end; at < years_checked * 365 * DF_DAY;) {
        int64_t next = df_zone_period_at(zone.rules, at).end;
        if (next < at + length) return true;
        at = next;
    }
    return false;
}

static Sql column(Writer *writer, const char *name) { return sql_column(name, writer->integer); }

static const char *offset_at(Writer *writer, Zone zone, const char *time, const char *name) {
    sql_open(writer);
    return TEXT(writer, "%s AS %s",
                sql_close(writer, sql_zone_offset(writer, zone, sql_value(time, writer->integer))).text, name);
}

/* From `_early`, it takes each of some halving strides that does not pass the change. Clocks change on the second. */
static Sql find_change(Writer *writer, Zone zone, int64_t length) {
    int64_t longest = DF_SECOND;
    while (longest * 2 < length) longest *= 2;
    Sqls strides = {0};
    for (int64_t stride = longest; stride >= DF_SECOND; stride /= 2)
        vec_push(writer->arena, &strides, sql_int(writer, stride));
    sql_open(writer);
    Sql all = sql_list(writer, type_list(writer->types, writer->integer), strides.count, strides.items);
    Fold fold = sql_fold_open(writer, all, column(writer, "_early"));
    Sql further = SQL(writer, writer->integer, "$1 + $2", fold.state, fold.item);
    Sql is_before =
        SQL(writer, writer->boolean, "$1 <= _late AND $2 = _old", further, sql_zone_offset(writer, zone, further));
    Sql last = sql_fold_close(writer, &fold, sql_choose(writer, is_before, further, fold.state));
    return sql_close(writer,
                     SQL(writer, writer->integer, "CASE WHEN _old = _new THEN _early ELSE $1 + 1000000 END", last));
}

/* The last start at or before `time`, were the clocks always `ahead`. */
static Sql start_until(Writer *writer, const char *time, const char *ahead, int64_t size, int64_t offset) {
    Sql local = sql_value(TEXT(writer, "%s + %s - (%" PRId64 ")", time, ahead, offset), writer->integer);
    Sql excess = SQL(writer, writer->integer, writer->dialect->modulo, local, sql_number(writer, size));
    return SQL(writer, writer->integer, "$1 - $2", sql_value(time, writer->integer), excess);
}

Rows assign_zoned_windows(Step step, Rows rows, Zone zone, int64_t size, int64_t offset) {
    Writer *writer = step.writer;
    int64_t reach = size + DF_DAY;
    if (changes_twice_within(zone, 2 * reach + DF_SECOND))
        sql_refuse(writer, NULL, "follow this zone's clocks with windows so long");
    Sql length = sql_number(writer, size);
    Sql early = grid_start(writer, SQL(writer, writer->integer, "_time - $1", sql_number(writer, reach)), DF_SECOND, 0);
    rows = with_columns(
        step, "reach", rows,
        WORDS(TEXT(writer, "%s AS _early", early.text), TEXT(writer, "_time + %" PRId64 " AS _late", reach)));
    rows = with_columns(step, "offsets", rows,
                        WORDS(offset_at(writer, zone, "_early", "_old"), offset_at(writer, zone, "_late", "_new")));
    rows =
        with_columns(step, "changes", rows,
                     WORDS(TEXT(writer, "%s AS _change", find_change(writer, zone, 2 * reach + 2 * DF_SECOND).text)));

    Sql before_change = start_until(writer, "_change - 1", "_old", size, offset);
    rows = with_columns(
        step, "grids", rows,
        WORDS(SYNTAX(writer, "$1 AS _old_start", start_until(writer, "_time", "_old", size, offset)),
              SYNTAX(writer, "$1 AS _new_start", start_until(writer, "_time", "_new", size, offset)),
              SYNTAX(writer, "$1 AS _last_old_start", before_change),
              SYNTAX(writer, "$1 + $2 - _change < _new - _old AS _skips_a_start", before_change, length),
              SYNTAX(writer,
                     "_change + CASE WHEN _old - _new BETWEEN 1 AND $1 - 1 THEN _old - _new ELSE 0 END AS _counts_from",
                     length)));
    const char *start = "CASE WHEN _time < _change THEN _old_start WHEN _new_start >= _counts_from THEN _new_start "
                        "WHEN _skips_a_start THEN _change ELSE _last_old_start END AS _start";
    const char *end = SYNTAX(writer,
                             "CASE WHEN _old_start + $1 < _change THEN _old_start + $1 "
                             "WHEN _time < _change AND _skips_a_start THEN _change ELSE $2 + $1 END AS _end",
                             length, start_until(writer, "greatest(_counts_from - 1, _time)", "_new", size, offset));
    return with_columns(step, "windows", rows, WORDS(start, end));
}
