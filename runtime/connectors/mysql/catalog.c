/* What the server says of itself and of the table, and whether that will do. */
#include <mysqld_error.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/connectors/mysql/source.h"

static df_str as_str(const char *text) { return (df_str){text, strlen(text)}; }

typedef struct setting {
    const char *name, *needed;
    bool is_optional; /* Only one of MySQL and MariaDB has it. */
    bool takes_restart;
} setting;

static const setting SETTINGS[] = {
    {"log_bin", "ON", .takes_restart = true},
    {"binlog_format", "ROW", .is_optional = true},
    {"binlog_row_image", "FULL", .is_optional = false},
    {"binlog_row_metadata", "FULL", .is_optional = false},
    {"binlog_row_value_options", "", .is_optional = true},
    {"binlog_transaction_compression", "OFF", .is_optional = true},
    {"log_bin_compress", "OFF", .is_optional = true},
};

static const char *mend(const df_mysql_source *self, df_arena *arena, const setting *wrong) {
    if (wrong->takes_restart) return "\n  hint: put `log-bin` under [mysqld] in its configuration, and restart it";
    return df_arena_printf(arena, "\n  hint: SET %s %s = '%s';%s", self->is_mariadb ? "GLOBAL" : "PERSIST", wrong->name,
                           wrong->needed, self->is_mariadb ? " and put the same in its configuration" : "");
}

/* Names all the settings that are wrong at once. */
static bool check_settings(df_mysql_source *self, df_arena *arena) {
    df_mysql *db = &self->connections[DF_FOR_QUESTIONS];
    const char *names = "", *faults = "", *hints = "";
    for (size_t i = 0; i < DF_COUNT(SETTINGS); i++) names = df_arena_printf(arena, "%s'%s', ", names, SETTINGS[i].name);
    if (!df_mysql_run(self, DF_FOR_QUESTIONS, "SHOW GLOBAL VARIABLES WHERE Variable_name IN (%s'')", names))
        return false;
    bool is_found[DF_COUNT(SETTINGS)] = {0};
    for (; db->row; df_mysql_fetch(db))
        for (size_t i = 0; i < DF_COUNT(SETTINGS); i++) {
            if (strcmp(db->row[0], SETTINGS[i].name) != 0) continue;
            is_found[i] = true;
            if (strcmp(db->row[1], SETTINGS[i].needed) == 0) continue;
            faults = df_arena_printf(arena, "%s%s%s = %s", faults, *faults ? ", " : "", db->row[0], db->row[1]);
            hints = df_arena_printf(arena, "%s%s", hints, mend(self, arena, &SETTINGS[i]));
        }
    for (size_t i = 0; i < DF_COUNT(SETTINGS); i++)
        if (!is_found[i] && !SETTINGS[i].is_optional)
            return df_cdc_refuse(self->link,
                                 "the server at %s has no %s\n  hint: `fromMysql` needs MySQL 8 or MariaDB 10.5",
                                 self->link->server, SETTINGS[i].name);
    return !*faults ||
           df_cdc_refuse(self->link,
                         "the server at %s has %s, so its log does not give whole rows that the job can read%s",
                         self->link->server, faults, hints);
}

/* Whether it may apply the changes of other servers. MySQL does not say, but by default logs what it applies. */
static bool find_others(df_mysql_source *self, bool *has_others) {
    df_mysql *db = &self->connections[DF_FOR_QUESTIONS];
    *has_others = !self->is_mariadb;
    if (!self->is_mariadb) return true;
    if (!df_mysql_run(self, DF_FOR_QUESTIONS,
                      "SHOW GLOBAL STATUS WHERE Variable_name IN ('Slave_running', 'wsrep_connected')"))
        return false;
    for (; db->row; df_mysql_fetch(db)) *has_others |= strcmp(db->row[1], "ON") == 0;
    return true;
}

/* `*identity` tells the server from others. A primary may be read-only for a while, so that is only trouble. */
static bool check_role(df_mysql_source *self, df_arena *arena, const char **identity) {
    enum { IDENTITY, IGNORES_CASE, LOGS_OTHERS, IS_READ_ONLY };
    df_mysql *db = &self->connections[DF_FOR_QUESTIONS];
    bool has_others;
    if (!find_others(self, &has_others) ||
        !df_mysql_run(self, DF_FOR_QUESTIONS,
                      "SELECT %s, @@lower_case_table_names <> 0, @@log_slave_updates <> 0, @@read_only <> 0",
                      self->is_mariadb ? "@@global.server_id" : "@@server_uuid"))
        return false;
    *identity = df_arena_printf(arena, "%s", db->row[IDENTITY]);
    self->ignores_case = *db->row[IGNORES_CASE] == '1';
    return *db->row[LOGS_OTHERS] == '1' || (!has_others && *db->row[IS_READ_ONLY] == '0') ||
           df_cdc_trouble(self->link,
                          "the server may be a replica, and does not log what it applies; read the primary, "
                          "or put `log-slave-updates` under [mysqld] in its configuration and restart it");
}

/* The log. */

uint32_t df_binlog_file_number(df_str name) {
    const char *dot = memrchr(name.data, '.', name.size);
    uint32_t number = 0;
    for (const char *digit = dot ? dot + 1 : NULL; dot && digit < name.data + name.size; digit++) {
        if (*digit < '0' || *digit > '9') return 0;
        number = number * 10 + (uint32_t)(*digit - '0');
    }
    return number;
}

static bool lists(const char *names, const char *name) {
    for (size_t size; names && *names; names += size + (names[size] == ','))
        if ((size = strcspn(names, ",")) == strlen(name) && memcmp(names, name, size) == 0) return true;
    return false;
}

bool df_mysql_find_log_end(df_mysql_source *self, df_cdc_role role, uint64_t *place) {
    enum { FILE_NAME, OFFSET, ONLY, IGNORED };
    df_mysql *db = &self->connections[role];
    df_cdc_link *link = self->link;
    /* MySQL renamed the statement in 8.2. */
    if (!df_mysql_try(db, "SHOW MASTER STATUS") &&
        (df_libmariadb.mysql_errno(db->handle) != ER_PARSE_ERROR || !df_mysql_try(db, "SHOW BINARY LOG STATUS")))
        return df_libmariadb.mysql_errno(db->handle) == ER_SPECIFIC_ACCESS_DENIED_ERROR
                   ? df_mysql_lacks(self, "REPLICATION CLIENT, REPLICATION SLAVE", NULL)
                   : df_mysql_failed(self, role);
    MYSQL_ROW row = db->row;
    uint32_t file = row ? df_binlog_file_number(as_str(row[FILE_NAME])) : 0;
    uint64_t offset = row ? strtoull(row[OFFSET], NULL, 10) : 0;
    if (!file || offset > UINT32_MAX) return df_cdc_trouble(link, "the server is between two files of its log");
    if (row[ONLY] && *row[ONLY] ? !lists(row[ONLY], self->name.schema) : lists(row[IGNORED], self->name.schema))
        return df_cdc_refuse(self->link,
                             "the server at %s leaves the database %s out of its log\n"
                             "  hint: change binlog-do-db or binlog-ignore-db in its configuration, and restart it",
                             link->server, self->name.schema);
    int stem_size = (int)(strrchr(row[FILE_NAME], '.') + 1 - row[FILE_NAME]);
    if (!self->log_stem) self->log_stem = df_arena_printf(&link->arena, "%.*s", stem_size, row[FILE_NAME]);
    *place = df_binlog_place(file, (uint32_t)offset);
    return true;
}

/* The table. */

static bool check_table(df_mysql_source *self, df_arena *arena, const char *condition) {
    enum { SCHEMA, NAME, KIND, ENGINE };
    df_cdc_link *link = self->link;
    df_mysql *db = &self->connections[DF_FOR_QUESTIONS];
    const char *table = df_quote_table(arena, link->given_name, '`');
    if (!df_mysql_try(db, df_arena_printf(arena, "SELECT * FROM %s LIMIT 0", table))) {
        unsigned error = df_libmariadb.mysql_errno(db->handle);
        if (error == ER_TABLEACCESS_DENIED_ERROR || error == ER_COLUMNACCESS_DENIED_ERROR ||
            error == ER_DBACCESS_DENIED_ERROR)
            return df_mysql_lacks(self, "SELECT", table);
        if (error != ER_NO_SUCH_TABLE && error != ER_BAD_DB_ERROR) return df_mysql_failed(self, DF_FOR_QUESTIONS);
    }
    if (!df_mysql_run(self, DF_FOR_QUESTIONS,
                      "SELECT table_schema, table_name, table_type, engine FROM information_schema.tables WHERE %s",
                      condition))
        return false;
    if (!db->row)
        return self->table ? df_cdc_give_up(link, "it was dropped or renamed")
                           : df_cdc_refuse(self->link, "there is no table %s at %s", table, link->server);
    if (strcmp(db->row[KIND], "BASE TABLE") != 0)
        return df_cdc_refuse(self->link, "%s is not a plain table, but of the type %s", table, db->row[KIND]);
    if (!db->row[ENGINE] || strcmp(db->row[ENGINE], "InnoDB") != 0)
        return df_cdc_refuse(
            self->link,
            "the engine of the table %s has no consistent snapshots\n  hint: ALTER TABLE %s ENGINE = InnoDB;", table,
            table);
    if (self->table) return true;
    self->name = (df_table_name){df_arena_printf(&link->arena, "%s", db->row[SCHEMA]),
                                 df_arena_printf(&link->arena, "%s", db->row[NAME])};
    self->table = df_quote_table(&link->arena, self->name, '`');
    return true;
}

static const char *after(const char *text, const char *words) {
    const char *found = strstr(text, words);
    return found ? found + strlen(words) : "";
}

/* InnoDB carries out a foreign key's action by itself, and nothing of that reaches the log. */
static bool check_foreign_key(df_mysql_source *self, df_arena *arena, const char *line, df_cdc_table *table) {
    const char *name = line + strlen("  CONSTRAINT "), *columns = strstr(name, " FOREIGN KEY (");
    const char *parent = columns ? strstr(columns, ") REFERENCES ") : NULL;
    if (!parent) return true;
    const char *on_delete = after(parent, " ON DELETE "), *on_update = after(parent, " ON UPDATE ");
    const char *hint = df_arena_printf(arena,
                                       "\n  hint: ALTER TABLE %s DROP FOREIGN KEY %.*s; and add it again without that "
                                       "action, which a trigger or the application can take over",
                                       self->table, (int)(columns - name), name);
    if (*on_delete == 'C')
        return df_cdc_refuse(
            self->link, "the table %s has ON DELETE CASCADE, and the log does not have the rows that this deletes%s",
            self->table, hint);
    bool sets_columns = *on_delete == 'S' || *on_update == 'S' || *on_update == 'C';
    const char *listed = df_arena_text(arena, columns, (size_t)(parent - columns));
    for (size_t i = 0; sets_columns && i < table->all_count; i++)
        if (strstr(listed, df_quote_name(arena, table->all[i].name, '`')))
            table->all[i].obstacle =
                df_arena_printf(arena, "is changed by a foreign key's action, which the log does not have%s", hint);
    return true;
}

/* The catalog shows foreign keys only to a user who may do more than SELECT. */
static bool check_foreign_keys(df_mysql_source *self, df_arena *arena, df_cdc_table *table) {
    if (!df_mysql_run(self, DF_FOR_QUESTIONS, "SHOW CREATE TABLE %s", self->table)) return false;
    char *text = df_arena_printf(arena, "%s", self->connections[DF_FOR_QUESTIONS].row[1]);
    for (char *line; (line = strsep(&text, "\n"));)
        if (!strncmp(line, "  CONSTRAINT ", strlen("  CONSTRAINT ")) && !check_foreign_key(self, arena, line, table))
            return false;
    return true;
}

bool df_mysql_describe(void *source, df_arena *arena, df_cdc_table *table) {
    df_mysql_source *self = source;
    df_table_name given = self->link->given_name;
    const char *identity = "";
    const char *condition = df_arena_printf(arena, "table_schema = %s AND table_name = %s",
                                            df_mysql_literal(arena, "utf8", as_str(given.schema)),
                                            df_mysql_literal(arena, "utf8", as_str(given.name)));
    if (!check_settings(self, arena) || !check_role(self, arena, &identity) || !check_table(self, arena, condition) ||
        !df_mysql_find_log_end(self, DF_FOR_QUESTIONS, &table->log_end) ||
        !df_mysql_describe_columns(self, arena, condition, table) || !check_foreign_keys(self, arena, table))
        return false;
    table->origin = df_arena_printf(arena, "%s on the server %s", self->table, identity);
    table->ignores_case = true;
    return true;
}
