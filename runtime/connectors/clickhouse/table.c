/* Whether a table fits the rows, and the statement that would make it. */
#include <stdlib.h>
#include <string.h>

#include "runtime/checkpoint/manifest.h"
#include "runtime/connectors/clickhouse/sink.h"
#include "runtime/connectors/database/values.h"

/* One insert may touch this many partitions, and each takes a place in the window. */
enum { LEAST_WINDOW = 100 };

enum { NAME, TYPE, DEFAULT_KIND, IS_IN_PARTITION_KEY, COLUMN_WIDTH };
enum { ENGINE, DEFINITION, SORTING_KEY, TABLE_WIDTH };

typedef struct inspection {
    df_clickhouse_sink *sink;
    df_arena *arena;
    df_table_name name;
    const char *table; /* Quoted. */
    const char **about;
    df_clickhouse_rows columns;
    df_status *status;
} inspection;

static bool ask(const inspection *self, const char *sql, size_t width, df_clickhouse_rows *rows) {
    df_clickhouse_statement statement = {
        df_arena_printf(self->arena, "write the table %s", self->name.name),
        sql,
        {{"table", self->name.name}, {self->name.schema ? "schema" : NULL, self->name.schema}}};
    return df_clickhouse_select(&self->sink->client, self->arena, statement, width, rows, self->status);
}

static bool ask_for_one(const inspection *self, const char *sql, size_t width, const char ***cells) {
    df_clickhouse_rows rows;
    if (!ask(self, sql, width, &rows)) return false;
    *cells = rows.cells;
    return rows.count == 1 ||
           df_fail(self->status, DF_OUTSIDE, "%s does not answer as ClickHouse does", self->sink->client.url.address);
}

static bool check_server(inspection *self) {
    const char **server;
    if (!ask_for_one(self, "SELECT version(), currentDatabase()", 2, &server)) return false;
    if (!self->name.schema) self->name.schema = server[1];
    return strverscmp(server[0], "22.2") >= 0 ||
           df_fail(self->status, DF_OUTSIDE, "`toClickHouse` needs ClickHouse 22.2 or later, and %s is %s",
                   self->sink->client.url.address, server[0]);
}

/* What would fit. */

static const char *engine_clause(const inspection *self) {
    const df_sink_plan *plan = self->sink->base.plan;
    if (!plan->key)
        return "ENGINE = MergeTree ORDER BY tuple()\n"
               "SETTINGS fsync_after_insert = 1, non_replicated_deduplication_window = 1000";
    const char *names = "", *setting = "";
    for (size_t i = 0; i < plan->key_field_count; i++) {
        const df_field *field = &plan->row->fields[plan->key_fields[i]];
        names = df_arena_printf(self->arena, "%s%s%s", names, i ? ", " : "",
                                df_clickhouse_name(self->arena, field->name.data));
        if (strstr(df_clickhouse_type_for(self->arena, field->type), "Nullable(")) setting = ", allow_nullable_key = 1";
    }
    return df_arena_printf(
        self->arena, "ENGINE = ReplacingMergeTree(_version, _deleted) ORDER BY (%s)\nSETTINGS fsync_after_insert = 1%s",
        names, setting);
}

static const char *creation(const inspection *self) {
    const df_sink_plan *plan = self->sink->base.plan;
    df_arena *arena = self->arena;
    const char *lines = "";
    for (const df_field *field = plan->row->fields; field < plan->row->fields + plan->row->field_count; field++)
        lines =
            df_arena_printf(arena, "%s%s\n  %s %s", lines, *lines ? "," : "",
                            df_clickhouse_name(arena, field->name.data), df_clickhouse_type_for(arena, field->type));
    return df_arena_printf(arena, "CREATE TABLE %s (%s%s\n) %s;", self->table, lines,
                           plan->key ? ",\n  `_version` UInt64,\n  `_deleted` UInt8" : "", engine_clause(self));
}

/* Columns. */

static const char **find_column(const inspection *self, const char *name) {
    for (size_t i = 0; i < self->columns.count; i++)
        if (strcmp(self->columns.cells[i * COLUMN_WIDTH + NAME], name) == 0)
            return &self->columns.cells[i * COLUMN_WIDTH];
    return NULL;
}

static df_column kept_column(const inspection *self, const char **found) {
    df_arena *arena = &self->sink->base.arena;
    return (df_column){df_terminated(arena, found[NAME], strlen(found[NAME])),
                       df_terminated(arena, found[TYPE], strlen(found[TYPE])), false};
}

static const char *alteration(const inspection *self, const char *verb, const df_field *field) {
    return df_arena_printf(self->arena, "ALTER TABLE %s %s COLUMN %s %s;", self->table, verb,
                           df_clickhouse_name(self->arena, field->name.data),
                           df_clickhouse_type_for(self->arena, field->type));
}

static bool match_field(const inspection *self, size_t index, df_column *column) {
    df_database_sink *base = &self->sink->base;
    const df_field *field = &base->plan->row->fields[index];
    const char *name = field->name.data, **found = find_column(self, name);
    if (!found)
        return df_refuse_table(base, alteration(self, "ADD", field), self->status,
                               "it has no column for the field `%s`", name);
    if (strcmp(found[DEFAULT_KIND], "MATERIALIZED") == 0 || strcmp(found[DEFAULT_KIND], "ALIAS") == 0)
        return df_refuse_table(base, NULL, self->status, "its column `%s` is %s, so the rows cannot have it", name,
                               found[DEFAULT_KIND]);
    *column = kept_column(self, found);
    return df_clickhouse_plan_value(&self->sink->values[index], &base->arena, found[TYPE], field->type) ||
           df_refuse_table(base, alteration(self, "MODIFY", field), self->status,
                           "its column `%s` is of type %s, which cannot hold the type `%s`", name, found[TYPE],
                           df_show_type(self->arena, field->type));
}

/* Appending exactly once. */

static bool check_window(const inspection *self) {
    df_database_sink *base = &self->sink->base;
    const char *engine = self->about[ENGINE];
    if (!strstr(engine, "MergeTree"))
        return df_refuse_table(base, NULL, self->status,
                               "its engine, %s, cannot tell an insert that is repeated\n  hint: write a table of the "
                               "MergeTree family, or set `guarantee: \"at-least-once\"`",
                               engine);
    bool is_replicated = strstr(engine, "Replicated") || strstr(engine, "Shared");
    const char *setting = is_replicated ? "replicated_deduplication_window" : "non_replicated_deduplication_window";
    const char *own = df_arena_printf(self->arena, " %s = ", setting), *window = strstr(self->about[DEFINITION], own);
    const char **usual = NULL;
    if (!window &&
        !ask_for_one(
            self,
            df_arena_printf(self->arena, "SELECT value FROM system.merge_tree_settings WHERE name = '%s'", setting), 1,
            &usual))
        return false;
    window = window ? window + strlen(own) : usual[0];
    long blocks = strtol(window + (*window == '\''), NULL, 10);
    return blocks >= LEAST_WINDOW ||
           df_refuse_table(
               base, df_arena_printf(self->arena, "ALTER TABLE %s MODIFY SETTING %s = 1000;", self->table, setting),
               self->status, "it remembers the last %ld inserts, and exactly-once needs %d", blocks, LEAST_WINDOW);
}

/* Replacing rows. */

static bool is_key_column(const inspection *self, const char *name) {
    const df_sink_plan *plan = self->sink->base.plan;
    for (size_t i = 0; i < plan->key_field_count; i++)
        if (strcmp(plan->row->fields[plan->key_fields[i]].name.data, name) == 0) return true;
    return false;
}

static bool is_sorted_by_key(const inspection *self) {
    size_t count = 0;
    const char *next = self->about[SORTING_KEY];
    for (next += *next == '('; *next && *next != ')'; next += *next == ',', count++)
        if (!is_key_column(self, df_clickhouse_read_name(self->arena, &next)) || !strchr(",)", *next)) return false;
    return count == self->sink->base.plan->key_field_count;
}

/* The engine's arguments that are columns. A replicated one has two strings before them. */
static const char *after_strings(const inspection *self) {
    const char *next = self->about[DEFINITION] + strlen(self->about[ENGINE]);
    if (*next++ != '(') return "";
    while (*next == '\'') {
        for (next++; *next && *next != '\''; next++) next += *next == '\\' && next[1];
        next += *next != '\0';
        next += strspn(next, ", ");
    }
    return next;
}

/* Adds the next of those to the destination, if it is of that type and the rows do not give it. */
static bool add_engine_column(const inspection *self, const char **arguments, const char *type) {
    df_database_sink *base = &self->sink->base;
    const char **found = find_column(self, df_clickhouse_read_name(self->arena, arguments));
    *arguments += **arguments == ',';
    if (!found || strcmp(found[TYPE], type) != 0) return false;
    for (size_t i = 0; i < base->plan->row->field_count; i++)
        if (strcmp(base->plan->row->fields[i].name.data, found[NAME]) == 0) return false;
    *DF_ADD(&base->arena, &base->destination.columns, df_column) = kept_column(self, found);
    *DF_ADD(&base->arena, &base->destination.key, df_column) = kept_column(self, found);
    return true;
}

/* A deletion has defaults outside the key. Were it to expire by one of those, the row that it hid would be back. */
static const char *expiry_outside_key(const inspection *self) {
    const char *next = strstr(self->about[DEFINITION], " TTL ");
    const char *settings = next ? strstr(next, " SETTINGS ") : NULL;
    while (next && *next && (!settings || next < settings)) {
        const char *name = df_clickhouse_read_name(self->arena, &next);
        if (*next != '(' && find_column(self, name) && !is_key_column(self, name)) return name;
        next += !*name && *next;
    }
    return NULL;
}

/* NULL if there is none. */
static const char *problem_with_replacing(const inspection *self) {
    const char *arguments = after_strings(self);
    if (!strstr(self->about[ENGINE], "ReplacingMergeTree")) return "its engine is not a ReplacingMergeTree";
    if (!add_engine_column(self, &arguments, "UInt64"))
        return "its engine has no column for versions that is a UInt64 and no field of the rows";
    if (!add_engine_column(self, &arguments, "UInt8") && self->sink->base.plan->deletes)
        return "its engine has no column for deletions that is a UInt8 and no field of the rows";
    if (!is_sorted_by_key(self)) return "its ORDER BY is not just the columns of `key`";
    for (size_t i = 0; i < self->columns.count; i++) {
        const char **column = &self->columns.cells[i * COLUMN_WIDTH];
        if (*column[IS_IN_PARTITION_KEY] == '1' && !is_key_column(self, column[NAME]))
            return df_arena_printf(self->arena, "it is partitioned by `%s`, which is not in `key`", column[NAME]);
    }
    const char *expiry = self->sink->base.plan->deletes ? expiry_outside_key(self) : NULL;
    return expiry
               ? df_arena_printf(self->arena,
                                 "its TTL goes by `%s`, which is not in `key`, so deleted rows could come back", expiry)
               : NULL;
}

/* Versions go by the server's clock, so that they are above those of an insert that an earlier run left in flight. */
static bool check_replacing(const inspection *self) {
    df_clickhouse_sink *sink = self->sink;
    const char *problem = problem_with_replacing(self), **newest;
    if (problem)
        return df_refuse_table(&sink->base, NULL, self->status,
                               "%s\n  hint: with a `key` it must be a table like this:\n%s", problem, creation(self));
    const df_column *version = df_column_at(sink->base.destination.key, (int64_t)sink->base.plan->key_field_count);
    const char *sql = df_arena_printf(
        self->arena, "SELECT toString(greatest(max(%s), toUInt64(toUnixTimestamp64Micro(now64(6))))) FROM %s",
        df_clickhouse_name(self->arena, version->name.data), self->table);
    if (!ask_for_one(self, sql, 1, &newest)) return false;
    sink->version = strtoll(newest[0], NULL, 10);
    sink->version_at = df_steady_clock();
    return sink->version < INT64_MAX / 2 ||
           df_refuse_table(&sink->base, NULL, self->status, "it holds the version %s, which is too high to go on from",
                           newest[0]);
}

bool df_clickhouse_check_table(df_clickhouse_sink *sink, df_status *status) {
    df_database_sink *base = &sink->base;
    inspection self = {sink, &base->scratch, base->table, .status = status};
    if (!check_server(&self)) return false;
    self.table = df_clickhouse_table(self.arena, self.name);
    df_clickhouse_rows found;
    if (!ask(&self,
             "SELECT engine, engine_full, sorting_key FROM system.tables "
             "WHERE database = {schema:String} AND name = {table:String}",
             TABLE_WIDTH, &found) ||
        !ask(&self,
             "SELECT name, type, default_kind, toString(is_in_partition_key) FROM system.columns "
             "WHERE database = {schema:String} AND table = {table:String}",
             COLUMN_WIDTH, &self.columns))
        return false;
    if (!found.count)
        return df_refuse_table(base, creation(&self), status, "it does not exist at %s", sink->client.url.address);
    self.about = found.cells;
    df_column *columns = DF_NEW_ARRAY(&base->arena, df_column, base->plan->row->field_count);
    for (size_t i = 0; i < base->plan->row->field_count; i++)
        if (!match_field(&self, i, &columns[i])) return false;
    df_database_sink_aim(base, self.name, columns);
    if (base->plan->key) return check_replacing(&self);
    return !base->request.is_exactly_once || check_window(&self);
}
