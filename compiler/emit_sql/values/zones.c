/* Between instants and local times. */
#include "compiler/emit_sql/values/values.h"

Zone sql_zone(Writer *writer, Sql name) {
    const IrExpr *constant = sql_require_constant(writer, name, "a zone");
    if (!constant) return (Zone){.is_fixed = true};
    const char *problem = NULL;
    const df_zone *rules = df_zone_open(writer->arena, constant->constant.text, &problem);
    if (problem) sql_fault(writer, problem);
    df_zone_period period = df_zone_period_at(rules, 0);
    return (Zone){name, rules, period.start == INT64_MIN && period.end == INT64_MAX, period.offset};
}

Sql sql_shift(Writer *writer, Sql time, int64_t by) {
    return by ? SQL(writer, time.type, by < 0 ? "$1 - $2" : "$1 + $2", time, sql_number(writer, by < 0 ? -by : by))
              : time;
}

Sql sql_to_local(Writer *writer, Zone zone, Sql instant) {
    if (zone.is_fixed) return sql_shift(writer, instant, zone.offset);
    return SQL(writer, instant.type, writer->dialect->to_local, instant, zone.name);
}

Sql sql_zone_offset(Writer *writer, Zone zone, Sql instant) {
    if (zone.is_fixed) return sql_int(writer, zone.offset);
    instant = sql_share(writer, instant);
    return SQL(writer, writer->integer, "$1 - $2", sql_to_local(writer, zone, instant), instant);
}

/* Of a time that the clocks repeat, DuckDB takes the second. So the offset of the day before is tried first. */
Sql sql_from_local(Writer *writer, Zone zone, Sql local) {
    if (zone.is_fixed) return sql_shift(writer, local, -zone.offset);
    local = sql_share(writer, local);
    Sql earlier = sql_share(writer, SQL(writer, local.type, "$1 - $2", local,
                                        sql_zone_offset(writer, zone, sql_shift(writer, local, -DF_DAY))));
    Sql fits = SQL(writer, writer->boolean, "$1 = $2", sql_to_local(writer, zone, earlier), local);
    return sql_choose(writer, fits, earlier, SQL(writer, local.type, writer->dialect->from_local, local, zone.name));
}
