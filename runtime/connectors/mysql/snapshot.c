/* A consistent view of the table with its place in the log, and its rows. */
#include <mysqld_error.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/connectors/mysql/source.h"

static bool fix_view(df_mysql_source *self) {
    return df_mysql_run(self, DF_FOR_SNAPSHOT, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
}

/* MariaDB knows the place of a view. */
static bool fix_view_on_mariadb(df_mysql_source *self, uint64_t *place) {
    df_mysql *db = &self->connections[DF_FOR_SNAPSHOT];
    if (!fix_view(self) || !df_mysql_run(self, DF_FOR_SNAPSHOT, "SHOW STATUS LIKE 'Binlog\\_snapshot\\_%%'"))
        return false;
    uint64_t file = 0, offset = 0;
    for (; db->row; df_mysql_fetch(db))
        if (strcasecmp(db->row[0], "Binlog_snapshot_file") == 0)
            file = df_binlog_file_number((df_str){db->row[1], strlen(db->row[1])});
        else
            offset = strtoull(db->row[1], NULL, 10);
    *place = df_binlog_place((uint32_t)file, (uint32_t)offset);
    return (file && offset && offset <= UINT32_MAX) ||
           df_cdc_trouble(self->link, "the server is between two files of its log");
}

/* The rows of a prepared XA transaction are in the log before that place, and not in the view. On MySQL, the lock waits
 * for it. */
static bool check_nothing_is_prepared(df_mysql_source *self) {
    return df_mysql_run(self, DF_FOR_QUESTIONS, "XA RECOVER") &&
           (!self->connections[DF_FOR_QUESTIONS].row ||
            df_cdc_trouble(self->link, "a snapshot would miss the rows of an XA transaction that is prepared; commit "
                                       "or roll back those that XA RECOVER lists"));
}

/* MySQL does not know the place, so the table must stand still for three round trips. Writers overtake a read lock that
 * is waiting, so it holds none of them up until it is granted, and cannot deadlock with them. Should the job freeze
 * with the lock, the server drops its connection in two seconds, and the UNLOCK that would have vouched for the place
 * fails. */
static bool fix_view_on_mysql(df_mysql_source *self, uint64_t *place) {
    df_mysql *locker = &self->connections[DF_FOR_LOG];
    df_arena *arena = &self->link->arena;
    if (!df_mysql_run(self, DF_FOR_LOG, "SET lock_wait_timeout = 5, wait_timeout = 2")) return false;
    if (!df_mysql_try(locker, df_arena_printf(arena, "LOCK TABLES %s READ", self->table))) {
        unsigned error = df_libmariadb.mysql_errno(locker->handle);
        if (error == ER_DBACCESS_DENIED_ERROR)
            return df_mysql_lacks(self, "LOCK TABLES",
                                  df_arena_printf(arena, "%s.*", df_quote_name(arena, self->name.schema, '`')));
        if (error != ER_LOCK_WAIT_TIMEOUT) return df_mysql_failed(self, DF_FOR_LOG);
        return df_cdc_trouble(self->link,
                              "a snapshot needs an instant in which no open transaction has written to the table; end "
                              "the long one, or if writers always overlap: SET GLOBAL max_write_lock_count = 1000;");
    }
    bool is_fixed = fix_view(self) && df_mysql_find_log_end(self, DF_FOR_LOG, place) &&
                    df_mysql_run(self, DF_FOR_LOG, "UNLOCK TABLES");
    df_mysql_disconnect(self, DF_FOR_LOG);
    return is_fixed;
}

bool df_mysql_open_snapshot(void *source, df_log_place *place) {
    df_mysql_source *self = source;
    *place = (df_log_place){0};
    if (!df_mysql_run(self, DF_FOR_SNAPSHOT, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ") ||
        !(self->is_mariadb ? fix_view_on_mariadb : fix_view_on_mysql)(self, &place->at) ||
        (self->is_mariadb && !check_nothing_is_prepared(self)) || !df_mysql_open_log(self, *place))
        return false;
    place->stamp = self->log.file_time;
    df_mysql_disconnect(self, DF_FOR_LOG);
    return true;
}

/* A value of the key, with the type and the collation of its column. */
static const char *key_value(df_arena *arena, const df_cdc_column *column, df_str cell) {
    const df_mysql_column *own = column->own;
    const char *text = df_mysql_literal(arena, column->cells == DF_CELLS_BYTES ? NULL : "utf8mb4", cell);
    if (own->is_uuid) return df_arena_printf(arena, "CAST(%s AS UUID)", text);
    if (own->charset)
        return df_arena_printf(arena, "CONVERT(%s USING %s) COLLATE %s", text, own->charset, own->collation);
    if (column->cells == DF_CELLS_BYTES || column->cells == DF_CELLS_INSTANT) return text;
    const char *number = df_arena_text(arena, cell.data, cell.size);
    return number[strspn(number, "-.0123456789")] ? text : number;
}

/* Written out, since the server uses no index to compare rows. */
static const char *keys_after(df_arena *arena, const df_cdc_table *table, const df_str *key, size_t from) {
    const df_cdc_column *column = &table->columns[table->key[from]];
    const char *name = df_quote_name(arena, column->name, '`'), *value = key_value(arena, column, key[from]);
    if (from + 1 == table->key_count) return df_arena_printf(arena, "t.%s > %s", name, value);
    return df_arena_printf(arena, "t.%s > %s OR t.%s = %s AND (%s)", name, value, name, value,
                           keys_after(arena, table, key, from + 1));
}

bool df_mysql_start_rows(void *source, const df_str *after_key) {
    df_mysql_source *self = source;
    const df_cdc_table *table = &self->link->table;
    df_mysql *db = &self->connections[DF_FOR_SNAPSHOT];
    df_arena arena = {0};
    df_buffer sql = {0};
    for (size_t i = 0; i < table->column_count; i++)
        df_buffer_printf(&sql, "%s%s", i ? ", " : "SELECT ",
                         ((const df_mysql_column *)table->columns[i].own)->selection);
    df_buffer_printf(&sql, " FROM %s AS t FORCE INDEX (PRIMARY)", self->table);
    if (after_key) df_buffer_printf(&sql, " WHERE %s", keys_after(&arena, table, after_key, 0));
    for (size_t i = 0; i < table->key_count; i++)
        df_buffer_printf(&sql, "%st.%s", i ? ", " : " ORDER BY ",
                         df_quote_name(&arena, table->columns[table->key[i]].name, '`'));
    df_buffer_append(&sql, "", 1);
    df_mysql_forget_result(db);
    bool has_begun =
        !df_libmariadb.mysql_query(db->handle, sql.data) && (db->result = df_libmariadb.mysql_use_result(db->handle));
    df_buffer_free(&sql);
    df_arena_free(&arena);
    df_buffer_reserve(&self->cells, table->column_count * sizeof(df_str));
    return has_begun || df_mysql_failed(self, DF_FOR_SNAPSHOT);
}

bool df_mysql_next_row(void *source, const df_str **cells) {
    df_mysql_source *self = source;
    df_mysql *db = &self->connections[DF_FOR_SNAPSHOT];
    *cells = NULL;
    if (!df_mysql_fetch(db)) return !df_libmariadb.mysql_errno(db->handle) || df_mysql_failed(self, DF_FOR_SNAPSHOT);
    const unsigned long *sizes = df_libmariadb.mysql_fetch_lengths(db->result);
    df_str *taken = (df_str *)self->cells.data;
    for (size_t i = 0; i < self->link->table.column_count; i++) taken[i] = (df_str){db->row[i], sizes[i]};
    *cells = taken;
    return true;
}

bool df_mysql_compare(void *source, const df_cdc_column *column, df_str one, df_str other, int *order) {
    df_mysql_source *self = source;
    df_arena arena = {0};
    const char *left = key_value(&arena, column, one), *right = key_value(&arena, column, other);
    bool is_known = df_mysql_run(self, DF_FOR_QUESTIONS, "SELECT (%s > %s) - (%s < %s)", left, right, left, right);
    if (is_known) *order = (int)strtol(self->connections[DF_FOR_QUESTIONS].row[0], NULL, 10);
    df_arena_free(&arena);
    return is_known;
}
