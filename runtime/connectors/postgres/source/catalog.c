/* What the server says of itself and of the table, and whether that will do. */
#include <string.h>

#include "runtime/connectors/postgres/source/source.h"

enum { OLDEST_VERSION = 120000 };

static bool check_server(df_pg_source *self, df_cdc_table *table) {
    enum { VERSION, WAL_LEVEL, IS_STANDBY, HAS_SENDERS, MAY_REPLICATE, USER, LOG_END };
    const df_postgres *db = &self->connections[DF_FOR_QUESTIONS];
    const char *server = self->link->server;
    if (!df_pg_run(
            self, DF_FOR_QUESTIONS,
            "SELECT current_setting('server_version_num'), current_setting('wal_level'), pg_is_in_recovery(),"
            " least(current_setting('max_wal_senders')::int, current_setting('max_replication_slots')::int) >= 2,"
            " rolsuper OR rolreplication OR EXISTS (SELECT FROM pg_roles WHERE rolname = 'rds_replication'),"
            " quote_ident(rolname), CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_flush_lsn() END"
            " FROM pg_roles WHERE rolname = session_user"))
        return false;
    table->log_end = df_pg_parse_place(df_postgres_text(db, 0, LOG_END));
    if (df_postgres_number(db, 0, VERSION) < OLDEST_VERSION)
        return df_cdc_refuse(self->link, "the server at %s is older than PostgreSQL 12, which `fromPostgres` needs",
                             server);
    if (df_postgres_is_true(db, 0, IS_STANDBY))
        return df_cdc_trouble(self->link, "the server is a standby, not the primary");
    if (strcmp(df_postgres_text(db, 0, WAL_LEVEL), "logical") != 0)
        return df_cdc_refuse(self->link,
                             "the server at %s has wal_level = %s, so its log does not say how rows changed\n"
                             "  hint: ALTER SYSTEM SET wal_level = logical; and then restart it",
                             server, df_postgres_text(db, 0, WAL_LEVEL));
    if (!df_postgres_is_true(db, 0, HAS_SENDERS))
        return df_cdc_refuse(
            self->link,
            "the server at %s allows too little replication\n  hint: ALTER SYSTEM SET max_wal_senders = 10; "
            "ALTER SYSTEM SET max_replication_slots = 10; and then restart it",
            server);
    return df_postgres_is_true(db, 0, MAY_REPLICATE) ||
           df_cdc_refuse(self->link,
                         "the user %s may not read the log of the server at %s\n  hint: ALTER ROLE %s REPLICATION;",
                         df_postgres_text(db, 0, USER), server, df_postgres_text(db, 0, USER));
}

static bool check_table(df_pg_source *self, df_arena *arena, df_cdc_table *table) {
    enum { OID, NAME, WHOLE_NAME, KIND, IS_LOGGED, HAS_CHILDREN, MAY_SELECT, HIDES_ROWS, USER, STORAGE };
    const df_postgres *db = &self->connections[DF_FOR_QUESTIONS];
    df_cdc_link *link = self->link;
    if (!DF_PG_ASK(
            self,
            "SELECT c.oid, relname, format('%I.%I', nspname, relname), relkind, relpersistence = 'p',"
            " EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),"
            " has_any_column_privilege(c.oid, 'SELECT'), row_security_active(c.oid), quote_ident(current_user),"
            " relfilenode FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1)",
            df_quote_table(arena, link->given_name, '"')))
        return false;
    if (!df_postgres_row_count(db))
        return self->table ? df_cdc_give_up(link, "it was dropped or renamed")
                           : df_cdc_refuse(link, "there is no table %s at %s", link->name, link->server);
    const char *name = df_postgres_text(db, 0, WHOLE_NAME), *user = df_postgres_text(db, 0, USER);
    if (df_postgres_is_true(db, 0, HAS_CHILDREN) || *df_postgres_text(db, 0, KIND) == 'p')
        return df_cdc_refuse(link,
                             "%s has partitions or children, whose rows can leave it without a trace in the log\n"
                             "  hint: give each a source of its own, and take their `union`",
                             name);
    if (*df_postgres_text(db, 0, KIND) != 'r') return df_cdc_refuse(link, "%s is not a table, so it has no log", name);
    if (!df_postgres_is_true(db, 0, IS_LOGGED))
        return df_cdc_refuse(link, "the table %s is unlogged\n  hint: ALTER TABLE %s SET LOGGED;", name, name);
    if (!df_postgres_is_true(db, 0, MAY_SELECT))
        return df_cdc_refuse(link, "the user %s may not read %s\n  hint: GRANT SELECT ON %s TO %s;", user, name, name,
                             user);
    if (df_postgres_is_true(db, 0, HIDES_ROWS))
        return df_cdc_refuse(link,
                             "row security would hide rows of %s from the snapshot, but not from the log\n"
                             "  hint: ALTER ROLE %s BYPASSRLS;",
                             name, user);
    table->storage = df_postgres_number(db, 0, STORAGE);
    self->table_oid = (uint32_t)df_postgres_number(db, 0, OID);
    if (self->table && strcmp(self->table, name) == 0) return true;
    self->table = df_arena_printf(&link->arena, "%s", name);
    self->publication = df_pg_name_publication(&link->arena, df_postgres_text(db, 0, NAME), name);
    return true;
}

bool df_pg_describe(void *source, df_arena *arena, df_cdc_table *table) {
    df_pg_source *self = source;
    df_pg_name_slot(self);
    if (!check_server(self, table) || !check_table(self, arena, table)) return false;
    const char *oid = df_arena_printf(arena, "%u", self->table_oid);
    return df_pg_check_publication(self, arena, oid, table) && df_pg_describe_columns(self, arena, oid, table);
}
