/* Getting rows into a table. COPY can only append, so changes go through temporary tables. */
#include <string.h>

#include "runtime/base/checksum.h"
#include "runtime/connectors/postgres/sink/sink.h"

static const char *quoted(df_arena *arena, const char *name) { return df_quote_name(arena, name, '"'); }

static const char *name_at(df_arena *arena, df_list columns, int64_t index) {
    return quoted(arena, df_column_at(columns, index)->name.data);
}

static const char *names_of(df_arena *arena, df_list columns) { return df_column_names(arena, columns, quoted); }

static const char *table_of(df_arena *arena, const df_destination *destination) {
    return df_quote_table(arena, df_destination_table(destination), '"');
}

bool df_postgres_append(df_postgres_sink *sink, const df_destination *destination, df_str rows) {
    df_arena *arena = &sink->base.scratch;
    return df_postgres_copy(&sink->db,
                            df_arena_printf(arena, "COPY %s (%s) FROM STDIN", table_of(arena, destination),
                                            names_of(arena, destination->columns)),
                            rows);
}

/* Returns the temporary table's name, or NULL. It is kept for the next transaction, which spares the catalog. */
static const char *stage(df_postgres_sink *sink, const char *role, const char *table, df_list columns,
                         const df_buffer *rows) {
    df_arena *arena = &sink->base.scratch;
    const char *shape = df_arena_printf(arena, "SELECT %s FROM %s", names_of(arena, columns), table);
    const char *name = df_arena_printf(arena, "pg_temp.dflow_%s_%08x", role, df_checksum(0, shape, strlen(shape)));
    const char *sql = df_arena_printf(
        arena, "CREATE TEMPORARY TABLE IF NOT EXISTS %s ON COMMIT DELETE ROWS AS %s WITH NO DATA; COPY %s FROM STDIN",
        name, shape, name);
    return df_postgres_copy(&sink->db, sql, (df_str){rows->data, rows->size}) ? name : NULL;
}

/* No index would serve `IS NOT DISTINCT FROM`. */
static const char *same_key(df_arena *arena, df_list key) {
    const char *condition = "";
    for (int64_t i = 0; i < key.count; i++) {
        const char *name = name_at(arena, key, i), *or_null = "";
        if (df_column_at(key, i)->takes_null)
            or_null = df_arena_printf(arena, " OR target.%s IS NULL AND gone.%s IS NULL", name, name);
        condition =
            df_arena_printf(arena, "%s%s(target.%s = gone.%s%s)", condition, i ? " AND " : "", name, name, or_null);
    }
    return condition;
}

static bool delete_keys(df_postgres_sink *sink, const char *table, df_list key) {
    df_arena *arena = &sink->base.scratch;
    const char *keys = stage(sink, "keys", table, key, &sink->deletions);
    return keys && df_postgres_run(&sink->db, df_arena_printf(arena, "DELETE FROM %s target USING %s gone WHERE %s",
                                                              table, keys, same_key(arena, key)));
}

static bool has_column(df_list columns, df_str name) {
    for (int64_t i = 0; i < columns.count; i++)
        if (df_str_equal(df_column_at(columns, i)->name, name)) return true;
    return false;
}

static const char *update_clause(df_arena *arena, const df_destination *destination) {
    const char *clause = NULL;
    for (int64_t i = 0; i < destination->columns.count; i++) {
        if (has_column(destination->key, df_column_at(destination->columns, i)->name)) continue;
        const char *name = name_at(arena, destination->columns, i);
        clause = df_arena_printf(arena, "%s%s %s = excluded.%s", clause ? clause : "UPDATE SET", clause ? "," : "",
                                 name, name);
    }
    return clause ? clause : "NOTHING";
}

static bool upsert_rows(df_postgres_sink *sink, const char *table, const df_destination *destination) {
    df_arena *arena = &sink->base.scratch;
    const char *rows = stage(sink, "rows", table, destination->columns, &sink->rows);
    return rows &&
           df_postgres_run(
               &sink->db,
               df_arena_printf(
                   arena,
                   "INSERT INTO %s AS target (%s) OVERRIDING SYSTEM VALUE SELECT * FROM %s ON CONFLICT (%s) DO %s",
                   table, names_of(arena, destination->columns), rows, names_of(arena, destination->key),
                   update_clause(arena, destination)));
}

bool df_postgres_merge(df_postgres_sink *sink, const df_destination *destination) {
    const char *table = table_of(&sink->base.scratch, destination);
    return (!sink->deletions.size || delete_keys(sink, table, destination->key)) &&
           (!sink->rows.size || upsert_rows(sink, table, destination));
}
