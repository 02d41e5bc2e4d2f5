/* A table's columns, from the catalog. */
#include <string.h>

#include "runtime/connectors/postgres/source/source.h"

static df_cell_kind cells_of(const char *type) {
    static const struct {
        const char *type;
        df_cell_kind cells;
    } kinds[] = {
        {"bool", DF_CELLS_BOOL},       {"int2", DF_CELLS_INT},     {"int4", DF_CELLS_INT},
        {"int8", DF_CELLS_INT},        {"oid", DF_CELLS_INT},      {"float4", DF_CELLS_FLOAT},
        {"float8", DF_CELLS_FLOAT},    {"text", DF_CELLS_TEXT},    {"varchar", DF_CELLS_TEXT},
        {"numeric", DF_CELLS_DECIMAL}, {"bytea", DF_CELLS_HEX},    {"json", DF_CELLS_JSON},
        {"jsonb", DF_CELLS_JSON},      {"date", DF_CELLS_INSTANT}, {"timestamp", DF_CELLS_INSTANT},
        {"interval", DF_CELLS_SPAN},   {"time", DF_CELLS_SPAN},    {"timestamptz", DF_CELLS_INSTANT},
    };
    for (size_t i = 0; i < DF_COUNT(kinds); i++)
        if (strcmp(kinds[i].type, type) == 0) return kinds[i].cells;
    return DF_CELLS_OPAQUE;
}

/* A domain counts as its base type. A column that was added with a default is revised by any rewrite. */
static const char COLUMNS[] =
    "SELECT attname, attnum, format_type(atttypid, atttypmod), atttypid, atttypmod,"
    " coalesce(item.typname, base.typname), item.oid IS NOT NULL, greatest(atttypmod, t.typtypmod),"
    " NOT attnotnull, attgenerated <> '',"
    " (SELECT rank FROM pg_constraint, unnest(conkey) WITH ORDINALITY AS key(number, rank)"
    "  WHERE conrelid = attrelid AND contype = 'p' AND number = attnum),"
    " (SELECT format(' COLLATE %s.%I', collnamespace::regnamespace, collname) FROM pg_collation"
    "  WHERE oid = attcollation),"
    " CASE WHEN NOT atthasmissing THEN a.xmin::text END, atthasmissing"
    " FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid"
    " JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)"
    " LEFT JOIN pg_type item ON item.typarray = base.oid AND item.typdelim = ','"
    " WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum";

enum { NAME, NUMBER, TYPE, OID, MODIFIER, BASE, IS_ARRAY, SIZES, NULLABLE, GENERATED, RANK, COLLATION, REVISION, LATE };

/* These send a null for the old value of a row that is older than its column. */
static bool forgets_defaults(int version) {
    return (version >= 150000 && version < 150006) || (version >= 160000 && version < 160002);
}

static const char *find_obstacle(const df_postgres *db, int row) {
    if (df_postgres_is_true(db, row, GENERATED))
        return "is generated, so the log does not have it\n  hint: work it out in the pipeline";
    if (df_postgres_is_true(db, row, LATE) && forgets_defaults(df_libpq.serverVersion(db->handle)))
        return "was added with a default, which this server's log gives as null\n"
               "  hint: update the server to 15.6, 16.2 or later, or rewrite the table with VACUUM FULL";
    return NULL;
}

static df_cdc_column read_column(const df_postgres *db, df_arena *arena, int row) {
    const char *type = df_arena_printf(arena, "%s", df_postgres_text(db, row, TYPE));
    const char *base = df_postgres_text(db, row, BASE), *collation = df_postgres_text(db, row, COLLATION);
    int64_t sizes = df_postgres_number(db, row, SIZES);
    df_pg_column *own = DF_NEW(arena, df_pg_column);
    *own = (df_pg_column){(uint32_t)df_postgres_number(db, row, OID), (int32_t)df_postgres_number(db, row, MODIFIER),
                          df_arena_printf(arena, "::%s%s", type, collation)};
    df_cdc_column column = {
        df_arena_printf(arena, "%s", df_postgres_text(db, row, NAME)),
        type,
        .obstacle = find_obstacle(db, row),
        .cells = cells_of(base),
        .scale = sizes < 0 ? -1 : (int)df_greatest(df_postgres_scale(sizes), 0),
        .is_array = df_postgres_is_true(db, row, IS_ARRAY),
        .is_string = true,
        .is_nullable = df_postgres_is_true(db, row, NULLABLE),
        .key_rank = (uint32_t)df_postgres_number(db, row, RANK),
        .revision = df_postgres_number(db, row, REVISION),
        .own = own,
    };
    column.definition = df_arena_printf(arena, "%s%s (column %s)", type, column.key_rank ? collation : "",
                                        df_postgres_text(db, row, NUMBER));
    if (!column.is_array && column.cells == DF_CELLS_INT) column.order = DF_ORDER_OF_INTS;
    if (!column.is_array && (column.cells == DF_CELLS_HEX || strcmp(base, "uuid") == 0))
        column.order = DF_ORDER_OF_BYTES;
    return column;
}

bool df_pg_describe_columns(df_pg_source *self, df_arena *arena, const char *oid, df_cdc_table *table) {
    const df_postgres *db = &self->connections[DF_FOR_QUESTIONS];
    if (!DF_PG_ASK(self, COLUMNS, oid)) return false;
    table->all_count = (size_t)df_postgres_row_count(db);
    table->all = DF_NEW_ARRAY(arena, df_cdc_column, table->all_count);
    for (size_t i = 0; i < table->all_count; i++) table->all[i] = read_column(db, arena, (int)i);
    return true;
}
