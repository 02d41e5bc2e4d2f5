#include "runtime/connectors/clickhouse/inspection.h"

#include <string.h>

enum { WIDTH = 4 };

static const char *wish(const df_inspection *self) {
    return df_arena_printf(self->arena, "write the table %s", self->name.name);
}

static bool ask(const df_inspection *self, const char *sql, df_clickhouse_rows *rows) {
    df_clickhouse_statement statement = {wish(self), sql, {{"table", self->name.name}, {"schema", self->name.schema}}};
    return df_clickhouse_select(&self->sink->client, self->arena, statement, WIDTH, rows, self->status);
}

bool df_inspect_value(const df_inspection *self, const char *sql, const char **value) {
    const char **cells;
    if (!df_clickhouse_select_one(&self->sink->client, self->arena, (df_clickhouse_statement){wish(self), .sql = sql},
                                  1, &cells, self->status))
        return false;
    *value = cells[0];
    return true;
}

static bool inspect_table(df_inspection *self) {
    df_clickhouse_rows rows;
    if (!ask(self,
             "SELECT engine, engine_full, sorting_key, partition_key FROM system.tables "
             "WHERE database = {schema:String} AND name = {table:String}",
             &rows))
        return false;
    if (!rows.count) return true;
    df_shown_table *about = DF_NEW(self->arena, df_shown_table);
    *about = (df_shown_table){rows.cells[0], rows.cells[1], rows.cells[2], rows.cells[3]};
    self->about = about;
    return true;
}

static bool inspect_columns(df_inspection *self) {
    df_clickhouse_rows rows;
    if (!ask(self,
             "SELECT name, type, default_kind, toString(is_in_partition_key) FROM system.columns "
             "WHERE database = {schema:String} AND table = {table:String}",
             &rows))
        return false;
    df_shown_column *columns = DF_NEW_ARRAY(self->arena, df_shown_column, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        const char **cells = rows.cells + i * WIDTH;
        columns[i] = (df_shown_column){cells[0], cells[1], cells[2], *cells[3] == '1'};
    }
    self->columns = columns;
    self->column_count = rows.count;
    return true;
}

bool df_inspect(df_inspection *self) {
    const char *database;
    if (!df_clickhouse_greet(&self->sink->client, self->arena, wish(self), &database, self->status)) return false;
    if (!self->name.schema) self->name.schema = database;
    self->table = df_clickhouse_table(self->arena, self->name);
    return inspect_table(self) && inspect_columns(self);
}

const df_shown_column *df_inspected_column(const df_inspection *self, const char *name) {
    for (size_t i = 0; i < self->column_count; i++)
        if (strcmp(self->columns[i].name, name) == 0) return &self->columns[i];
    return NULL;
}

df_column df_keep_column(const df_inspection *self, const df_shown_column *column) {
    df_arena *arena = &self->sink->base.arena;
    return (df_column){df_terminated(arena, column->name, strlen(column->name)),
                       df_terminated(arena, column->type, strlen(column->type)), false};
}
