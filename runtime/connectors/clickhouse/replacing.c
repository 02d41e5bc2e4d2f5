/* Whether a table replaces rows by the sink's key, and which version to go on from. */
#include <stdlib.h>
#include <string.h>

#include "runtime/checkpoint/manifest.h"
#include "runtime/connectors/clickhouse/inspection.h"

static bool is_key_column(const df_inspection *self, const char *name) {
    const df_sink_plan *plan = self->sink->base.plan;
    for (size_t i = 0; i < plan->key_field_count; i++)
        if (strcmp(plan->row->fields[plan->key_fields[i]].name.data, name) == 0) return true;
    return false;
}

static bool is_sorted_by_key(const df_inspection *self) {
    size_t count = 0;
    const char *next = self->about->sorting_key;
    for (next += *next == '('; *next && *next != ')'; next += *next == ',', count++)
        if (!is_key_column(self, df_clickhouse_read_name(self->arena, &next)) || !strchr(",)", *next)) return false;
    return count == self->sink->base.plan->key_field_count;
}

/* The engine's arguments that are columns. A replicated one has two strings before them. */
static const char *after_strings(const df_inspection *self) {
    const char *next = self->about->definition + strlen(self->about->engine);
    if (*next++ != '(') return "";
    while (*next == '\'') {
        for (next++; *next && *next != '\''; next++) next += *next == '\\' && next[1];
        next += *next != '\0';
        next += strspn(next, ", ");
    }
    return next;
}

/* Adds the next of those to the destination, if it is of that type and the rows do not give it. */
static bool add_engine_column(const df_inspection *self, const char **arguments, const char *type) {
    df_database_sink *base = &self->sink->base;
    const df_shown_column *found = df_inspected_column(self, df_clickhouse_read_name(self->arena, arguments));
    *arguments += **arguments == ',';
    if (!found || strcmp(found->type, type) != 0) return false;
    for (size_t i = 0; i < base->plan->row->field_count; i++)
        if (strcmp(base->plan->row->fields[i].name.data, found->name) == 0) return false;
    *DF_ADD(&base->arena, &base->destination.columns, df_column) = df_keep_column(self, found);
    *DF_ADD(&base->arena, &base->destination.key, df_column) = df_keep_column(self, found);
    return true;
}

/* A deletion has defaults outside the key. Were it to expire by one of those, the row that it hid would be back. */
static const char *expiry_outside_key(const df_inspection *self) {
    const char *next = strstr(self->about->definition, " TTL ");
    const char *settings = next ? strstr(next, " SETTINGS ") : NULL;
    while (next && *next && (!settings || next < settings)) {
        const char *name = df_clickhouse_read_name(self->arena, &next);
        if (*next != '(' && df_inspected_column(self, name) && !is_key_column(self, name)) return name;
        next += !*name && *next;
    }
    return NULL;
}

/* NULL if there is none. */
static const char *problem_with_replacing(const df_inspection *self) {
    const char *arguments = after_strings(self);
    if (!strstr(self->about->engine, "ReplacingMergeTree")) return "its engine is not a ReplacingMergeTree";
    if (!add_engine_column(self, &arguments, "UInt64"))
        return "its engine has no column for versions that is a UInt64 and no field of the rows";
    if (!add_engine_column(self, &arguments, "UInt8") && self->sink->base.plan->deletes)
        return "its engine has no column for deletions that is a UInt8 and no field of the rows";
    if (!is_sorted_by_key(self)) return "its ORDER BY is not just the columns of `key`";
    for (const df_shown_column *column = self->columns; column < self->columns + self->column_count; column++)
        if (column->is_in_partition_key && !is_key_column(self, column->name))
            return df_arena_printf(self->arena, "it is partitioned by `%s`, which is not in `key`", column->name);
    const char *expiry = self->sink->base.plan->deletes ? expiry_outside_key(self) : NULL;
    return expiry
               ? df_arena_printf(self->arena,
                                 "its TTL goes by `%s`, which is not in `key`, so deleted rows could come back", expiry)
               : NULL;
}

/* Versions go by the server's clock, so that they are above those of an insert that an earlier run left in flight. */
bool df_clickhouse_check_replacing(const df_inspection *self) {
    df_clickhouse_sink *sink = self->sink;
    const char *problem = problem_with_replacing(self), *newest;
    if (problem)
        return df_refuse_table(&sink->base, NULL, self->status,
                               "%s\n  hint: with a `key` it must be a table like this:\n%s", problem,
                               df_clickhouse_creation(self));
    const df_column *version = df_column_at(sink->base.destination.key, (int64_t)sink->base.plan->key_field_count);
    const char *sql = df_arena_printf(
        self->arena, "SELECT toString(greatest(max(%s), toUInt64(toUnixTimestamp64Micro(now64(6))))) FROM %s",
        df_clickhouse_name(self->arena, version->name.data), self->table);
    if (!df_inspect_value(self, sql, &newest)) return false;
    sink->version = strtoll(newest, NULL, 10);
    sink->version_at = df_steady_clock();
    return sink->version < INT64_MAX / 2 ||
           df_refuse_table(&sink->base, NULL, self->status, "it holds the version %s, which is too high to go on from",
                           newest);
}
