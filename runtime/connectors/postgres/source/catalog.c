/* What the server says of itself and of the table, and whether that will do. */
#include <stdlib.h>
#include <string.h>

#include "runtime/base/checksum.h"
#include "runtime/connectors/postgres/source/source.h"

#define REFUSE(self, ...) df_fail(&(self)->link->status, DF_BAD_DATA, __VA_ARGS__)
#define ASK(self, ...) \
    (DF_POSTGRES_QUERY(&(self)->connections[DF_FOR_QUESTIONS], __VA_ARGS__) || df_pg_failed(self, DF_FOR_QUESTIONS))

enum { OLDEST_VERSION = 120000, FIRST_TO_PUBLISH_GENERATED = 180000 };
#define PUBLISH_GENERATED "(publish_generated_columns = stored)"

static const char *text_at(const df_pg_source *self, int row, int column) {
    return df_postgres_text(&self->connections[DF_FOR_QUESTIONS], row, column);
}

static bool is_true(const df_pg_source *self, int row, int column) { return *text_at(self, row, column) == 't'; }
static int row_count(const df_pg_source *self) { return df_postgres_row_count(&self->connections[DF_FOR_QUESTIONS]); }

static int64_t number_at(const df_pg_source *self, int row, int column) {
    return strtoll(text_at(self, row, column), NULL, 10);
}

/* Such a server fails the updates of a table that is published without its generated columns. */
static bool must_publish_generated(const df_pg_source *self) {
    return df_libpq.serverVersion(self->connections[DF_FOR_QUESTIONS].handle) >= FIRST_TO_PUBLISH_GENERATED;
}

static bool check_server(df_pg_source *self, df_cdc_table *table) {
    enum { VERSION, WAL_LEVEL, IS_STANDBY, HAS_SENDERS, MAY_REPLICATE, USER, LOG_END };
    const char *server = self->link->server;
    if (!df_pg_run(
            self, DF_FOR_QUESTIONS,
            "SELECT current_setting('server_version_num'), current_setting('wal_level'), pg_is_in_recovery(),"
            " least(current_setting('max_wal_senders')::int, current_setting('max_replication_slots')::int) >= 2,"
            " rolsuper OR rolreplication OR EXISTS (SELECT FROM pg_roles WHERE rolname = 'rds_replication'),"
            " quote_ident(rolname), CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_flush_lsn() END"
            " FROM pg_roles WHERE rolname = session_user"))
        return false;
    table->log_end = df_pg_parse_place(text_at(self, 0, LOG_END));
    if (number_at(self, 0, VERSION) < OLDEST_VERSION)
        return REFUSE(self, "the server at %s is older than PostgreSQL 12, which `fromPostgres` needs", server);
    if (is_true(self, 0, IS_STANDBY)) return df_cdc_trouble(self->link, "the server is a standby, not the primary");
    if (strcmp(text_at(self, 0, WAL_LEVEL), "logical") != 0)
        return REFUSE(self,
                      "the server at %s has wal_level = %s, so its log does not say how rows changed\n"
                      "  hint: ALTER SYSTEM SET wal_level = logical; and then restart it",
                      server, text_at(self, 0, WAL_LEVEL));
    if (!is_true(self, 0, HAS_SENDERS))
        return REFUSE(self,
                      "the server at %s allows too little replication\n  hint: ALTER SYSTEM SET max_wal_senders = 10; "
                      "ALTER SYSTEM SET max_replication_slots = 10; and then restart it",
                      server);
    return is_true(self, 0, MAY_REPLICATE) ||
           REFUSE(self, "the user %s may not read the log of the server at %s\n  hint: ALTER ROLE %s REPLICATION;",
                  text_at(self, 0, USER), server, text_at(self, 0, USER));
}

/* The table. */

/* The checksum tells apart names that come out alike, or are cut short. */
static const char *publication_of(df_arena *arena, const char *name, const char *whole_name) {
    char *plain = df_arena_printf(arena, "%.40s", name);
    for (char *next = plain; *next; next++)
        if (!strchr("abcdefghijklmnopqrstuvwxyz0123456789", *next)) *next = '_';
    return df_arena_printf(arena, "dflow_%s_%08x", plain, df_checksum(0, whole_name, strlen(whole_name)));
}

static bool check_table(df_pg_source *self, df_arena *arena, df_cdc_table *table) {
    enum { OID, NAME, WHOLE_NAME, KIND, IS_LOGGED, HAS_CHILDREN, MAY_SELECT, HIDES_ROWS, USER, STORAGE };
    df_cdc_link *link = self->link;
    if (!ASK(self,
             "SELECT c.oid, relname, format('%I.%I', nspname, relname), relkind, relpersistence = 'p',"
             " EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),"
             " has_any_column_privilege(c.oid, 'SELECT'), row_security_active(c.oid), quote_ident(current_user),"
             " relfilenode FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1)",
             df_quote_table(arena, link->given_name, '"')))
        return false;
    if (!row_count(self))
        return self->table ? df_cdc_give_up(link, "it was dropped or renamed")
                           : REFUSE(self, "there is no table %s at %s", link->name, link->server);
    const char *name = text_at(self, 0, WHOLE_NAME), *user = text_at(self, 0, USER);
    if (is_true(self, 0, HAS_CHILDREN) || *text_at(self, 0, KIND) == 'p')
        return REFUSE(self,
                      "%s has partitions or children, whose rows can leave it without a trace in the log\n"
                      "  hint: give each a source of its own, and take their `union`",
                      name);
    if (*text_at(self, 0, KIND) != 'r') return REFUSE(self, "%s is not a table, so it has no log", name);
    if (!is_true(self, 0, IS_LOGGED))
        return REFUSE(self, "the table %s is unlogged\n  hint: ALTER TABLE %s SET LOGGED;", name, name);
    if (!is_true(self, 0, MAY_SELECT))
        return REFUSE(self, "the user %s may not read %s\n  hint: GRANT SELECT ON %s TO %s;", user, name, name, user);
    if (is_true(self, 0, HIDES_ROWS))
        return REFUSE(self,
                      "row security would hide rows of %s from the snapshot, but not from the log\n"
                      "  hint: ALTER ROLE %s BYPASSRLS;",
                      name, user);
    table->storage = number_at(self, 0, STORAGE);
    self->table_oid = (uint32_t)number_at(self, 0, OID);
    if (self->table && strcmp(self->table, name) == 0) return true;
    self->table = df_arena_printf(&link->arena, "%s", name);
    self->publication = publication_of(&link->arena, text_at(self, 0, NAME), name);
    return true;
}

/* With REPLICA IDENTITY FULL, the server fails a table's updates if any publication leaves out one of its columns. So
 * neither the job nor its advice may bring that about. */
static bool check_identity(df_pg_source *self, const char *oid) {
    enum { IS_FULL, VIRTUAL_COLUMN, PARTIAL_PUBLICATION };
    if (!ASK(self,
             "SELECT relreplident = 'f',"
             " (SELECT min(attname::text) FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v'),"
             " CASE WHEN relreplident <> 'f' THEN (SELECT min(quote_ident(pubname))"
             "  FROM pg_publication p JOIN pg_publication_tables USING (pubname)"
             "  LEFT JOIN pg_publication_rel r ON prpubid = p.oid AND prrelid = c.oid"
             "  WHERE schemaname = nspname AND tablename = relname AND (pubupdate OR pubdelete)"
             "  AND (to_jsonb(r) ->> 'prattrs' IS NOT NULL OR to_jsonb(p) ->> 'pubgencols' = 'n'"
             "   AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> ''))) END"
             " FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = $1",
             oid))
        return false;
    if (!row_count(self)) return df_cdc_give_up(self->link, "it was dropped or renamed");
    if (*text_at(self, 0, VIRTUAL_COLUMN))
        return REFUSE(self,
                      "%s has the virtual column `%s`, so its updates fail for as long as its changes are published\n"
                      "  hint: add the column as STORED instead, or give up capturing the table: "
                      "DROP PUBLICATION IF EXISTS %s;",
                      self->table, text_at(self, 0, VIRTUAL_COLUMN), self->publication);
    if (*text_at(self, 0, PARTIAL_PUBLICATION))
        return REFUSE(self,
                      "%s needs REPLICA IDENTITY FULL, which would make its updates fail, since the publication %s "
                      "leaves out columns\n  hint: first give that publication no list of columns%s",
                      self->table, text_at(self, 0, PARTIAL_PUBLICATION),
                      must_publish_generated(self) ? ", and " PUBLISH_GENERATED : "");
    return is_true(self, 0, IS_FULL) || REFUSE(self,
                                               "the log does not have the old values of the rows of %s that change\n"
                                               "  hint: ALTER TABLE %s REPLICA IDENTITY FULL;",
                                               self->table, self->table);
}

/* The origin takes in the table's entry in its publication, since changes are lost for any time that it had none. */
static bool check_publication(df_pg_source *self, df_arena *arena, const char *oid, df_cdc_table *table) {
    enum { ENTRY, IS_WHOLE, LACKS_GENERATED };
    if (!ASK(self,
             "SELECT r.oid, pubinsert AND pubupdate AND pubdelete AND pubtruncate"
             " AND to_jsonb(r) ->> 'prqual' IS NULL AND to_jsonb(r) ->> 'prattrs' IS NULL,"
             " to_jsonb(p) ->> 'pubgencols' = 'n'"
             " FROM pg_publication p JOIN pg_publication_rel r ON prpubid = p.oid WHERE pubname = $1 AND prrelid = $2",
             self->publication, oid))
        return false;
    self->is_published = row_count(self);
    table->origin = df_arena_printf(arena, "%s (oid %s, %s%s)", self->table, oid,
                                    self->is_published ? "published as " : "not published",
                                    self->is_published ? text_at(self, 0, ENTRY) : "");
    if (self->is_published && is_true(self, 0, LACKS_GENERATED))
        return REFUSE(self,
                      "the publication %s would make the updates of %s fail if that had a generated column\n"
                      "  hint: ALTER PUBLICATION %s SET " PUBLISH_GENERATED ";",
                      self->publication, self->table, self->publication);
    return !self->is_published || is_true(self, 0, IS_WHOLE) ||
           REFUSE(self, "the publication %s leaves out some changes of %s\n  hint: DROP PUBLICATION %s;",
                  self->publication, self->table, self->publication);
}

/* Columns. */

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
    "SELECT attname, attnum, format_type(atttypid, atttypmod), atttypid, atttypmod, coalesce(item.typname, "
    "base.typname),"
    " item.oid IS NOT NULL, greatest(atttypmod, t.typtypmod), NOT attnotnull, attgenerated <> '',"
    " (SELECT rank FROM pg_constraint, unnest(conkey) WITH ORDINALITY AS key(number, rank)"
    "  WHERE conrelid = attrelid AND contype = 'p' AND number = attnum),"
    " (SELECT format(' COLLATE %s.%I', collnamespace::regnamespace, collname) FROM pg_collation WHERE oid = "
    "attcollation),"
    " CASE WHEN NOT atthasmissing THEN a.xmin::text END"
    " FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid"
    " JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)"
    " LEFT JOIN pg_type item ON item.typarray = base.oid AND item.typdelim = ','"
    " WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum";

static df_cdc_column read_column(const df_pg_source *self, df_arena *arena, int row) {
    enum { NAME, NUMBER, TYPE, OID, MODIFIER, BASE, IS_ARRAY, SIZES, NULLABLE, GENERATED, RANK, COLLATION, REVISION };
    const char *type = df_arena_printf(arena, "%s", text_at(self, row, TYPE)), *base = text_at(self, row, BASE);
    df_pg_column *own = DF_NEW(arena, df_pg_column);
    *own = (df_pg_column){(uint32_t)number_at(self, row, OID), (int32_t)number_at(self, row, MODIFIER),
                          df_arena_printf(arena, "::%s%s", type, text_at(self, row, COLLATION))};
    df_cdc_column column = {
        df_arena_printf(arena, "%s", text_at(self, row, NAME)),
        type,
        .cells = cells_of(base),
        .scale = -1,
        .is_array = is_true(self, row, IS_ARRAY),
        .is_string = true,
        .is_nullable = is_true(self, row, NULLABLE),
        .key_rank = (uint32_t)number_at(self, row, RANK),
        .revision = number_at(self, row, REVISION),
        .own = own,
    };
    column.definition =
        df_arena_printf(arena, "%s%s (column %s)", type, column.key_rank ? text_at(self, row, COLLATION) : "",
                        text_at(self, row, NUMBER));
    /* The scale is the low 11 bits, with a sign, after a header of 4. */
    int64_t sizes = number_at(self, row, SIZES) - 4;
    if (sizes >= 0) column.scale = sizes & 0x400 ? 0 : (int)(sizes & 0x3ff);
    if (!column.is_array && column.cells == DF_CELLS_INT) column.order = DF_ORDER_OF_INTS;
    if (!column.is_array && (column.cells == DF_CELLS_HEX || strcmp(base, "uuid") == 0))
        column.order = DF_ORDER_OF_BYTES;
    if (is_true(self, row, GENERATED))
        column.obstacle = "is generated, so the log does not have it\n  hint: work it out in the pipeline";
    return column;
}

bool df_pg_describe(void *source, df_arena *arena, df_cdc_table *table) {
    df_pg_source *self = source;
    df_pg_name_slot(self);
    if (!check_server(self, table) || !check_table(self, arena, table)) return false;
    const char *oid = df_arena_printf(arena, "%u", self->table_oid);
    if (!check_identity(self, oid) || !check_publication(self, arena, oid, table) || !ASK(self, COLUMNS, oid))
        return false;
    table->all_count = (size_t)row_count(self);
    table->all = DF_NEW_ARRAY(arena, df_cdc_column, table->all_count);
    for (size_t i = 0; i < table->all_count; i++) table->all[i] = read_column(self, arena, (int)i);
    return true;
}

/* A publication outlasts its table, so one may be left from an earlier table of that name. */
static const char *publishing_statement(const df_pg_source *self, bool is_left) {
    df_arena *arena = &self->link->arena;
    const char *name = self->publication;
    if (!is_left)
        return df_arena_printf(arena, "CREATE PUBLICATION %s FOR TABLE ONLY %s%s", name, self->table,
                               must_publish_generated(self) ? " WITH " PUBLISH_GENERATED : "");
    const char *adding = df_arena_printf(arena, "ALTER PUBLICATION %s ADD TABLE ONLY %s", name, self->table);
    if (!must_publish_generated(self)) return adding;
    return df_arena_printf(arena, "ALTER PUBLICATION %s SET " PUBLISH_GENERATED "; %s", name, adding);
}

/* The table has a replica identity, without which this would make its updates fail. */
bool df_pg_publish(df_pg_source *self) {
    if (self->is_published) return true;
    if (!ASK(self, "SELECT FROM pg_publication WHERE pubname = $1", self->publication)) return false;
    df_cdc_link *link = self->link;
    df_postgres *db = &self->connections[DF_FOR_QUESTIONS];
    const char *statement = publishing_statement(self, row_count(self));
    if (df_postgres_run(db, statement)) return true;
    if (strcmp(db->state, "42710") == 0 || strcmp(db->state, "23505") == 0)
        return df_cdc_trouble(link, "%s", db->trouble); /* Another source was quicker. */
    if (strcmp(db->state, "42501") != 0) return df_pg_failed(self, DF_FOR_QUESTIONS);
    return REFUSE(self, "cannot publish the changes of %s: %s\n  hint: have its owner run: %s;", self->table,
                  db->trouble, statement);
}
