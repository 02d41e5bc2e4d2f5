/* Replication slots. The job's own keeps the log for it: for good if it has checkpoints, and otherwise for as long as
 * its connection lasts. Another, which is dropped at once, gives a snapshot with its exact place in the log. */
#include <string.h>

#include "runtime/connectors/postgres/source/source.h"

void df_pg_name_slot(df_pg_source *self) {
    df_cdc_link *link = self->link;
    if (self->slot || !link->id) return;
    self->slot = df_arena_printf(&link->arena, "dflow_%s", link->id);
    if (link->is_kept)
        link->clean_up = df_arena_printf(&link->arena, "SELECT pg_drop_replication_slot('%s');", self->slot);
}

enum { CONFIRMED, IS_LOST };

static bool find_slot(df_pg_source *self) {
    return df_pg_run(self, DF_FOR_QUESTIONS,
                     "SELECT confirmed_flush_lsn, to_jsonb(s) ->> 'wal_status' = 'lost' FROM pg_replication_slots s"
                     " WHERE slot_name = '%s'",
                     self->slot);
}

static bool warn_of_other_slots(df_pg_source *self) {
    const df_postgres *db = &self->connections[DF_FOR_QUESTIONS];
    if (!df_pg_run(self, DF_FOR_QUESTIONS,
                   "SELECT slot_name, pg_size_pretty(pg_current_wal_lsn() - restart_lsn) FROM pg_replication_slots"
                   " WHERE slot_name ~ '^dflow_[0-9a-f]{16}$' AND NOT active AND restart_lsn IS NOT NULL"
                   " AND database = current_database() AND pg_current_wal_lsn() - restart_lsn >= 64 * 1024 * 1024"))
        return false;
    for (int i = 0; i < df_postgres_row_count(db); i++)
        df_say(self->link->log, DF_WARNING,
               "no job is reading the replication slot %s, which keeps %s of log at %s\n"
               "  hint: if its job is gone for good: SELECT pg_drop_replication_slot('%s');",
               df_postgres_text(db, i, 0), df_postgres_text(db, i, 1), db->server, df_postgres_text(db, i, 0));
    return true;
}

static bool create_slot(df_pg_source *self, df_cdc_role role, const char *slot, bool is_kept, const char *snapshot) {
    df_postgres *db = &self->connections[role];
    db->long_wait = "cannot open a snapshot until the transactions that are open there have ended\n"
                    "  hint: pg_stat_activity and pg_prepared_xacts show them";
    bool is_made = df_pg_run(self, role, "CREATE_REPLICATION_SLOT %s %s LOGICAL pgoutput %s", slot,
                             is_kept ? "" : "TEMPORARY", snapshot);
    db->long_wait = NULL;
    if (is_made || strcmp(db->state, "53400") != 0) return is_made;
    return df_cdc_trouble(self->link,
                          "%s; a source takes one, and another while it opens a snapshot, so drop those that are not "
                          "used, or raise max_replication_slots",
                          db->trouble);
}

/* The publication comes first, since the log is decoded with the catalog of its own time. */
bool df_pg_prepare(void *source) {
    df_pg_source *self = source;
    df_cdc_link *link = self->link;
    const df_postgres *db = &self->connections[DF_FOR_QUESTIONS];
    if (!df_pg_publish(self) || !warn_of_other_slots(self) || !find_slot(self)) return false;
    if (df_postgres_row_count(db))
        return (link->is_kept && *df_postgres_text(db, 0, CONFIRMED)) ||
               df_cdc_trouble(link, "an earlier connection still has the replication slot %s", self->slot);
    if (!create_slot(self, DF_FOR_LOG, self->slot, link->is_kept, "NOEXPORT_SNAPSHOT")) return false;
    if (link->is_kept)
        df_say(link->log, DF_NOTICE,
               "made the replication slot %s at %s, which keeps the log while the job is down; when the job is "
               "retired: %s",
               self->slot, link->server, link->clean_up);
    return true;
}

/* Asked for what its slot has let go of, the server would skip ahead without a word. */
bool df_pg_check_slot(df_pg_source *self, uint64_t place) {
    df_cdc_link *link = self->link;
    const df_postgres *db = &self->connections[DF_FOR_QUESTIONS];
    if (!link->is_kept && !self->connections[DF_FOR_LOG].handle)
        return df_fail(&link->status, DF_OUTSIDE,
                       "the connection to %s was lost, and with it the job's place in the log of %s: %s\n"
                       "  hint: a job with checkpoints keeps its place",
                       link->server, link->name, link->trouble);
    if (!find_slot(self)) return false;
    if (!df_postgres_row_count(db))
        return link->clean_up = NULL, df_cdc_give_up(link, "its replication slot %s is gone", self->slot);
    if (df_postgres_is_true(db, 0, IS_LOST))
        return df_cdc_give_up(link,
                              "the server no longer keeps the log for the slot %s, as max_slot_wal_keep_size or "
                              "idle_replication_slot_timeout allows",
                              self->slot);
    return df_pg_parse_place(df_postgres_text(db, 0, CONFIRMED)) <= place ||
           df_cdc_give_up(link, "its replication slot %s has moved past this checkpoint, to that of a later one",
                          self->slot);
}

/* A table that was rewritten after the view was fixed would seem empty. The lock is that of any SELECT. */
bool df_pg_open_snapshot(void *source, df_log_place *place) {
    df_pg_source *self = source;
    const df_postgres *db = &self->connections[DF_FOR_SNAPSHOT];
    if (!df_pg_run(self, DF_FOR_SNAPSHOT, "SELECT pg_backend_pid()")) return false;
    const char *slot = df_arena_printf(&self->link->arena, "%s_%s", self->slot, df_postgres_text(db, 0, 0));
    if (!df_pg_run(self, DF_FOR_SNAPSHOT, "BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ") ||
        !create_slot(self, DF_FOR_SNAPSHOT, slot, false, "USE_SNAPSHOT"))
        return false;
    *place = (df_log_place){.at = df_pg_parse_place(df_postgres_text(db, 0, 1))};
    if (!df_pg_run(self, DF_FOR_SNAPSHOT,
                   "SELECT pg_drop_replication_slot('%s'); SELECT FROM ONLY %s LIMIT 0;"
                   "SELECT FROM pg_class WHERE oid = %u AND relfilenode = pg_relation_filenode(oid)",
                   slot, self->table, self->table_oid))
        return false;
    return df_postgres_row_count(db) || df_cdc_trouble(self->link, "the table was being rewritten");
}
