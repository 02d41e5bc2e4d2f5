/* The publication, through which the server sends the changes of one table. */
#include <string.h>

#include "runtime/base/checksum.h"
#include "runtime/connectors/postgres/source/source.h"

enum { FIRST_TO_PUBLISH_GENERATED = 180000 };
#define PUBLISH_GENERATED "(publish_generated_columns = stored)"

/* Such a server fails the updates of a table that is published without its generated columns. */
static bool must_publish_generated(const df_pg_source *self) {
    return df_libpq.serverVersion(self->connections[DF_FOR_QUESTIONS].handle) >= FIRST_TO_PUBLISH_GENERATED;
}

/* The checksum tells apart names that come out alike, or are cut short. */
const char *df_pg_name_publication(df_arena *arena, const char *table_name, const char *whole_name) {
    char *plain = df_arena_printf(arena, "%.40s", table_name);
    for (char *next = plain; *next; next++)
        if (!strchr("abcdefghijklmnopqrstuvwxyz0123456789", *next)) *next = '_';
    return df_arena_printf(arena, "dflow_%s_%08x", plain, df_checksum(0, whole_name, strlen(whole_name)));
}

/* With REPLICA IDENTITY FULL, the server fails a table's updates if any publication leaves out one of its columns. So
 * neither the job nor its advice may bring that about. */
static bool check_identity(df_pg_source *self, const char *oid) {
    enum { IS_FULL, VIRTUAL_COLUMN, PARTIAL_PUBLICATION };
    const df_postgres *db = &self->connections[DF_FOR_QUESTIONS];
    if (!DF_PG_ASK(self,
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
    if (!df_postgres_row_count(db)) return df_cdc_give_up(self->link, "it was dropped or renamed");
    if (*df_postgres_text(db, 0, VIRTUAL_COLUMN))
        return df_cdc_refuse(
            self->link,
            "%s has the virtual column `%s`, so its updates fail for as long as its changes are published\n"
            "  hint: add the column as STORED instead, or give up capturing the table: "
            "DROP PUBLICATION IF EXISTS %s;",
            self->table, df_postgres_text(db, 0, VIRTUAL_COLUMN), self->publication);
    if (*df_postgres_text(db, 0, PARTIAL_PUBLICATION))
        return df_cdc_refuse(
            self->link,
            "%s needs REPLICA IDENTITY FULL, which would make its updates fail, since the publication %s "
            "leaves out columns\n  hint: first give that publication no list of columns%s",
            self->table, df_postgres_text(db, 0, PARTIAL_PUBLICATION),
            must_publish_generated(self) ? ", and " PUBLISH_GENERATED : "");
    return df_postgres_is_true(db, 0, IS_FULL) ||
           df_cdc_refuse(self->link,
                         "the log does not have the old values of the rows of %s that change\n"
                         "  hint: ALTER TABLE %s REPLICA IDENTITY FULL;",
                         self->table, self->table);
}

/* The origin takes in the table's entry in its publication, and the revision of that. Changes are lost for any time
 * that it had no entry, or that some kind was left out. */
static bool check_entry(df_pg_source *self, df_arena *arena, const char *oid, df_cdc_table *table) {
    enum { ENTRY, IS_WHOLE, LACKS_GENERATED };
    const df_postgres *db = &self->connections[DF_FOR_QUESTIONS];
    if (!DF_PG_ASK(
            self,
            "SELECT r.oid || '.' || p.xmin::text, pubinsert AND pubupdate AND pubdelete AND pubtruncate"
            " AND to_jsonb(r) ->> 'prqual' IS NULL AND to_jsonb(r) ->> 'prattrs' IS NULL,"
            " to_jsonb(p) ->> 'pubgencols' = 'n'"
            " FROM pg_publication p JOIN pg_publication_rel r ON prpubid = p.oid WHERE pubname = $1 AND prrelid = $2",
            self->publication, oid))
        return false;
    self->is_published = df_postgres_row_count(db);
    table->origin = df_arena_printf(arena, "%s (oid %s, %s%s)", self->table, oid,
                                    self->is_published ? "published as " : "not published",
                                    self->is_published ? df_postgres_text(db, 0, ENTRY) : "");
    if (self->is_published && df_postgres_is_true(db, 0, LACKS_GENERATED))
        return df_cdc_refuse(self->link,
                             "the publication %s would make the updates of %s fail if that had a generated column\n"
                             "  hint: ALTER PUBLICATION %s SET " PUBLISH_GENERATED ";",
                             self->publication, self->table, self->publication);
    return !self->is_published || df_postgres_is_true(db, 0, IS_WHOLE) ||
           df_cdc_refuse(self->link, "the publication %s leaves out some changes of %s\n  hint: DROP PUBLICATION %s;",
                         self->publication, self->table, self->publication);
}

bool df_pg_check_publication(df_pg_source *self, df_arena *arena, const char *oid, df_cdc_table *table) {
    return check_identity(self, oid) && check_entry(self, arena, oid, table);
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
    if (!DF_PG_ASK(self, "SELECT FROM pg_publication WHERE pubname = $1", self->publication)) return false;
    df_cdc_link *link = self->link;
    df_postgres *db = &self->connections[DF_FOR_QUESTIONS];
    const char *statement = publishing_statement(self, df_postgres_row_count(db));
    if (df_postgres_run(db, statement)) return true;
    if (strcmp(db->state, "42710") == 0 || strcmp(db->state, "23505") == 0)
        return df_cdc_trouble(link, "%s", db->trouble); /* Another source was quicker. */
    if (strcmp(db->state, "42501") != 0) return df_pg_failed(self, DF_FOR_QUESTIONS);
    return df_cdc_refuse(self->link, "cannot publish the changes of %s: %s\n  hint: have its owner run: %s;",
                         self->table, db->trouble, statement);
}
