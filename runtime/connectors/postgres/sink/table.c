/* Whether a table fits the rows, and the statement that would make it. */
#include <string.h>
#include <strings.h>

#include "runtime/connectors/database/values.h"
#include "runtime/connectors/postgres/sink/sink.h"
#include "runtime/formats/reading.h"

enum { MOST_NAME_BYTES = 63 };

static const char *quoted(df_postgres_sink *sink, const char *name) {
    return df_quote_name(&sink->base.scratch, name, '"');
}

/* Types. */

static const char *type_for(df_arena *arena, const df_type *type) {
    static const char *const names[] = {
        [DF_BOOL] = "boolean",      [DF_INT] = "bigint",  [DF_FLOAT] = "double precision",
        [DF_STRING] = "text",       [DF_BYTES] = "bytea", [DF_TIMESTAMP] = "timestamptz",
        [DF_DURATION] = "interval",
    };
    type = df_without_optional(type);
    if (type->kind == DF_DECIMAL) return df_arena_printf(arena, "numeric(38, %d)", type->scale);
    if (type->kind == DF_LIST && df_without_optional(type->item)->kind < DF_JSON)
        return df_arena_printf(arena, "%s[]", type_for(arena, type->item));
    return type->kind < DF_JSON ? names[type->kind] : "jsonb";
}

/* A column's type or that of its items, with a domain taken for what it stands on. */
typedef struct base_type {
    const char *name;
    char category;
    int modifier;
} base_type;

static bool is(base_type type, const char *name) { return strcmp(type.name, name) == 0; }

static bool keeps_scale(base_type numeric, int scale) {
    return numeric.modifier < 0 || df_postgres_scale(numeric.modifier) >= scale;
}

static bool holds(base_type column, const df_type *type) {
    bool is_float = is(column, "float8") || is(column, "float4"), is_text = column.category == 'S';
    switch (type->kind) {
    case DF_BOOL: return column.category == 'B';
    case DF_INT:
        return is(column, "int8") || is(column, "int4") || is(column, "int2") || is_float ||
               (is(column, "numeric") && keeps_scale(column, 0));
    case DF_FLOAT: return is_float || is(column, "numeric");
    case DF_DECIMAL: return is(column, "numeric") && keeps_scale(column, type->scale);
    case DF_STRING: return !strchr("ABN", column.category) && !is(column, "bytea");
    case DF_BYTES: return is(column, "bytea");
    case DF_TIMESTAMP: return is(column, "timestamptz") || is(column, "timestamp") || is(column, "date");
    case DF_DURATION: return is(column, "interval");
    default: return is(column, "jsonb") || is(column, "json") || is_text;
    }
}

/* What would fit. */

static const char *key_clause(df_postgres_sink *sink, const df_column *columns) {
    const df_sink_plan *plan = sink->base.plan;
    const char *names = "";
    bool may_be_null = false;
    for (size_t i = 0; i < plan->key_field_count; i++) {
        const df_field *field = &plan->row->fields[plan->key_fields[i]];
        const char *name = columns ? columns[plan->key_fields[i]].name.data : field->name.data;
        names = df_arena_printf(&sink->base.scratch, "%s%s%s", names, i ? ", " : "", quoted(sink, name));
        may_be_null |= field->type->kind == DF_OPTIONAL;
    }
    return df_arena_printf(&sink->base.scratch, "%s (%s)", may_be_null ? "UNIQUE NULLS NOT DISTINCT" : "PRIMARY KEY",
                           names);
}

static bool refuse_missing(df_postgres_sink *sink, const char *table, df_status *status) {
    df_arena *arena = &sink->base.scratch;
    const df_type *row = sink->base.plan->row;
    const char *lines = "";
    for (const df_field *field = row->fields; field < row->fields + row->field_count; field++)
        lines = df_arena_printf(arena, "%s%s\n  %s %s%s", lines, *lines ? "," : "", quoted(sink, field->name.data),
                                type_for(arena, field->type), field->type->kind == DF_OPTIONAL ? "" : " NOT NULL");
    if (sink->base.plan->key) lines = df_arena_printf(arena, "%s,\n  %s", lines, key_clause(sink, NULL));
    return df_refuse_table(&sink->base, df_arena_printf(arena, "CREATE TABLE %s (%s\n);", table, lines), status,
                           "it does not exist at %s", sink->db.server);
}

/* Columns. */

enum { NAME, NUMBER, TYPE, IS_NOT_NULL, IS_REQUIRED, IS_GENERATED, IS_ARRAY, BASE_NAME, BASE_CATEGORY, MODIFIER };

/* A trigger may fill what a row leaves out. */
static const char columns_query[] =
    "SELECT attname, attnum, format_type(atttypid, atttypmod), attnotnull,"
    "  attnotnull AND NOT atthasdef AND attidentity = '' AND own.typdefault IS NULL AND NOT relhastriggers,"
    "  attgenerated <> '', whole.typcategory = 'A', base.typname, base.typcategory,"
    "  greatest(atttypmod, own.typtypmod, part.typtypmod)"
    " FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid JOIN pg_type own ON own.oid = atttypid"
    " JOIN pg_type whole ON whole.oid = coalesce(nullif(own.typbasetype, 0), own.oid)"
    " JOIN pg_type part ON part.oid = CASE whole.typcategory WHEN 'A' THEN whole.typelem ELSE whole.oid END"
    " JOIN pg_type base ON base.oid = coalesce(nullif(part.typbasetype, 0), part.oid)"
    " WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum";

typedef struct inspection {
    df_postgres_sink *sink;
    const char *table; /* Quoted. */
    df_column *columns;
    bool *is_written;        /* For each column of the table. */
    const char *key_numbers; /* With commas between. */
    df_status *status;
} inspection;

/* A name that was created without quotes has lost its capitals. Returns -1 if there is none. */
static int find_column(const df_postgres *db, const char *field) {
    int found = -1;
    for (int row = 0; row < df_postgres_row_count(db); row++) {
        if (strncmp(df_postgres_text(db, row, NAME), field, MOST_NAME_BYTES) == 0) return row;
        if (strncasecmp(df_postgres_text(db, row, NAME), field, MOST_NAME_BYTES) == 0) found = row;
    }
    return found;
}

static bool plan_copy(df_copy_column *copy, const df_postgres *db, int row, const df_type *field) {
    base_type base = {df_postgres_text(db, row, BASE_NAME), *df_postgres_text(db, row, BASE_CATEGORY),
                      (int)df_postgres_number(db, row, MODIFIER)};
    *copy = (df_copy_column){field, !df_postgres_is_true(db, row, IS_NOT_NULL), df_postgres_is_true(db, row, IS_ARRAY),
                             is(base, "jsonb"),
                             is(base, "int2")   ? INT16_MAX
                             : is(base, "int4") ? INT32_MAX
                                                : INT64_MAX};
    const df_type *type = df_without_optional(field);
    if (!copy->is_array) return holds(base, type);
    return type->kind == DF_LIST && holds(base, df_without_optional(type->item));
}

static df_str kept_text(df_postgres_sink *sink, int row, int column) {
    const char *text = df_postgres_text(&sink->db, row, column);
    return df_terminated(&sink->base.arena, text, strlen(text));
}

static bool match_field(inspection *self, size_t index) {
    df_postgres_sink *sink = self->sink;
    df_arena *arena = &sink->base.scratch;
    const df_field *field = &sink->base.plan->row->fields[index];
    const char *name = field->name.data, *fitting = type_for(arena, field->type);
    int row = find_column(&sink->db, name);
    if (row < 0 || self->is_written[row])
        return df_refuse_table(
            &sink->base,
            df_arena_printf(arena, "ALTER TABLE %s ADD COLUMN %s %s;", self->table, quoted(sink, name), fitting),
            self->status, "it has no column for the field `%s`", name);
    self->is_written[row] = true;
    df_column *column = &self->columns[index];
    *column = (df_column){kept_text(sink, row, NAME), kept_text(sink, row, TYPE), false};
    if (df_postgres_is_true(&sink->db, row, IS_GENERATED))
        return df_refuse_table(&sink->base, NULL, self->status,
                               "its column `%s` is generated, so the rows cannot have it", column->name.data);
    if (df_is_key_field(sink->base.plan, index))
        self->key_numbers = df_arena_printf(arena, "%s%s%s", self->key_numbers, *self->key_numbers ? "," : "",
                                            df_postgres_text(&sink->db, row, NUMBER));
    if (plan_copy(&sink->columns[index], &sink->db, row, field->type)) return true;
    const char *target = quoted(sink, column->name.data);
    return df_refuse_table(&sink->base,
                           df_arena_printf(arena, "ALTER TABLE %s ALTER COLUMN %s TYPE %s USING %s::text::%s;",
                                           self->table, target, fitting, target, fitting),
                           self->status, "its column `%s` is of type %s, which cannot hold the type `%s`",
                           column->name.data, column->type.data, df_show_type(arena, field->type));
}

static bool check_columns(inspection *self) {
    df_postgres_sink *sink = self->sink;
    df_postgres *db = &sink->db;
    if (!DF_POSTGRES_QUERY(db, columns_query, self->table)) return false;
    self->is_written = DF_NEW_ARRAY(&sink->base.scratch, bool, (size_t)df_postgres_row_count(db));
    for (size_t i = 0; i < sink->base.plan->row->field_count; i++)
        if (!match_field(self, i)) return false;
    for (int row = 0; row < df_postgres_row_count(db); row++) {
        const char *name = df_postgres_text(db, row, NAME);
        if (self->is_written[row] || !df_postgres_is_true(db, row, IS_REQUIRED)) continue;
        return df_refuse_table(&sink->base,
                               df_arena_printf(&sink->base.scratch, "ALTER TABLE %s ALTER COLUMN %s DROP NOT NULL;",
                                               self->table, quoted(sink, name)),
                               self->status, "its column `%s` needs a value, and the rows have no such field", name);
    }
    return true;
}

/* The key. */

/* Through JSON, since servers before 15 lack that column. */
static const char index_query[] =
    "SELECT count(*) > 0, bool_or((to_jsonb(pg_index) ->> 'indnullsnotdistinct')::boolean) FROM pg_index"
    " WHERE indrelid = $1::regclass AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL"
    " AND (indkey::int2[])[0 : indnkeyatts - 1] @> $2::int2[] AND (indkey::int2[])[0 : indnkeyatts - 1] <@ $2::int2[]";

static bool check_key(inspection *self) {
    df_postgres_sink *sink = self->sink;
    const df_sink_plan *plan = sink->base.plan;
    df_arena *arena = &sink->base.scratch;
    if (!DF_POSTGRES_QUERY(&sink->db, index_query, self->table, df_arena_printf(arena, "{%s}", self->key_numbers)))
        return false;
    if (!df_postgres_is_true(&sink->db, 0, 0))
        return df_refuse_table(
            &sink->base, df_arena_printf(arena, "ALTER TABLE %s ADD %s;", self->table, key_clause(sink, self->columns)),
            self->status, "it has no primary key or unique index on just the columns of `key`");
    for (size_t i = 0; i < plan->key_field_count; i++)
        sink->columns[plan->key_fields[i]].takes_null &= df_postgres_is_true(&sink->db, 0, 1);
    return true;
}

/* The table. */

enum { SCHEMA, TABLE, KIND, IS_UNLOGGED, USER, DATABASE, MAY_STAGE, HAS_POLICIES, LACKING_RIGHTS };

static const char table_query[] =
    "SELECT nspname, relname, relkind, relpersistence = 'u', current_user, current_database(),"
    "  has_database_privilege(current_database(), 'TEMPORARY'), row_security_active(pg_class.oid),"
    "  (SELECT string_agg(wanted, ', ') FROM unnest($2::text[]) wanted WHERE NOT CASE wanted"
    "   WHEN 'DELETE' THEN has_table_privilege(pg_class.oid, wanted)"
    "   ELSE has_any_column_privilege(pg_class.oid, wanted) END)"
    " FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace"
    " WHERE pg_class.oid = coalesce(to_regclass($1), to_regclass(lower($1)))";

static bool check_kind(inspection *self) {
    df_database_sink *sink = &self->sink->base;
    const df_postgres *db = &self->sink->db;
    char kind = *df_postgres_text(db, 0, KIND);
    if (!strchr("rpf", kind))
        return df_refuse_table(sink, NULL, self->status, "it is a view, or something else that is not a table");
    if (!sink->request.is_exactly_once) return true;
    if (kind == 'f')
        return df_refuse_table(sink, NULL, self->status, "it is foreign, so its rows would not commit with the marker");
    return !df_postgres_is_true(db, 0, IS_UNLOGGED) ||
           df_refuse_table(sink, df_arena_printf(&sink->scratch, "ALTER TABLE %s SET LOGGED;", self->table),
                           self->status,
                           "it is unlogged, so a crash of the server would empty it and leave the marker");
}

/* The statement that would give the user what it lacks, or NULL. COPY refuses a table whose policies apply. */
static const char *missing_grant(inspection *self) {
    df_postgres_sink *sink = self->sink;
    const df_postgres *db = &sink->db;
    df_arena *arena = &sink->base.scratch;
    const char *lacking = df_postgres_text(db, 0, LACKING_RIGHTS), *user = quoted(sink, df_postgres_text(db, 0, USER));
    if (*lacking) return df_arena_printf(arena, "GRANT %s ON %s TO %s;", lacking, self->table, user);
    if (sink->base.plan->key && !df_postgres_is_true(db, 0, MAY_STAGE))
        return df_arena_printf(arena, "GRANT TEMPORARY ON DATABASE %s TO %s;",
                               quoted(sink, df_postgres_text(db, 0, DATABASE)), user);
    if (!sink->base.plan->key && df_postgres_is_true(db, 0, HAS_POLICIES))
        return df_arena_printf(arena, "ALTER ROLE %s BYPASSRLS;", user);
    return NULL;
}

bool df_postgres_check_table(df_postgres_sink *sink, df_status *status) {
    df_postgres *db = &sink->db;
    const df_sink_plan *plan = sink->base.plan;
    df_arena *arena = &sink->base.scratch;
    const char *given = df_quote_table(arena, sink->base.table, '"');
    const char *rights = plan->deletes ? "{SELECT,INSERT,UPDATE,DELETE}"
                         : plan->key   ? "{SELECT,INSERT,UPDATE}"
                                       : "{INSERT}";
    if (!DF_POSTGRES_QUERY(db, table_query, given, rights)) return false;
    if (!df_postgres_row_count(db)) return refuse_missing(sink, given, status);

    df_table_name found = {kept_text(sink, 0, SCHEMA).data, kept_text(sink, 0, TABLE).data};
    inspection self = {sink, df_quote_table(arena, found, '"'),
                       DF_NEW_ARRAY(&sink->base.arena, df_column, plan->row->field_count), .key_numbers = "",
                       .status = status};
    if (!check_kind(&self)) return false;
    const char *grant = missing_grant(&self);
    if (grant)
        return df_fail(status, DF_OUTSIDE, "%s may not write the table %s at %s\n  hint: this would mend it:\n%s",
                       df_postgres_text(db, 0, USER), found.name, db->server, grant);
    if (!check_columns(&self) || (plan->key && !check_key(&self))) return false;
    for (size_t i = 0; i < plan->row->field_count; i++)
        self.columns[i].takes_null = sink->columns[i].takes_null && plan->row->fields[i].type->kind == DF_OPTIONAL;
    df_database_sink_aim(&sink->base, found, self.columns);
    return true;
}
