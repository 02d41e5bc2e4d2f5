/* The events of the binary log, and where its transactions end. */
#include <mysqld_error.h>

#include "runtime/base/checksum.h"
#include "runtime/base/random.h"
#include "runtime/connectors/mysql/source.h"
#include "runtime/connectors/mysql/statement.h"
#include "runtime/formats/reading.h"

enum event_type {
    QUERY = 2,
    ROTATE = 4,
    FORMAT_DESCRIPTION = 15,
    COMMIT = 16,
    LOAD_QUERY = 18,
    TABLE_MAP = 19,
    OLD_INSERT_ROWS = 23, /* And then those that update and delete, as after INSERT_ROWS. */
    INCIDENT = 26,
    HEARTBEAT = 27,
    INSERT_ROWS = 30,
    MYSQL_GTID = 33,
    MYSQL_NO_GTID = 34,
    XA_PREPARE = 38,
    PARTIAL_UPDATE_ROWS = 39,
    COMPRESSED_TRANSACTION = 40,
    NEW_HEARTBEAT = 41,
    MYSQL_TAGGED_GTID = 42,
    MARIADB_BEGIN = 162,
    FIRST_COMPRESSED = 165,
    LAST_COMPRESSED = 171,
};

enum { HEADER_BYTES = 19, CHECKSUM_BYTES = 4, IS_ARTIFICIAL = 0x20, IS_IGNORABLE = 0x80 };

typedef struct binlog_event {
    uint32_t time, end; /* `end` is 0 if the server does not say. */
    uint8_t type;
    uint16_t flags;
    df_packet body;
} binlog_event;

static const char *file_name(df_mysql_source *self, uint32_t file) {
    return df_arena_printf(&self->link->arena, "%s%06u", self->log_stem, file);
}

static bool read_failed(df_mysql_source *self) {
    MYSQL *handle = self->connections[DF_FOR_LOG].handle;
    unsigned error = df_libmariadb.mysql_errno(handle);
    if (error == ER_SPECIFIC_ACCESS_DENIED_ERROR || error == ER_ACCESS_DENIED_ERROR)
        return df_mysql_lacks(self, "REPLICATION SLAVE", NULL);
    if (error != ER_MASTER_FATAL_ERROR_READING_BINLOG) return df_mysql_failed(self, DF_FOR_LOG);
    const char *cause = df_libmariadb.mysql_error(handle);
    if (strstr(cause, "Could not find first log file"))
        return df_cdc_give_up(self->link, "the server has purged %s, which the job had yet to read to its end",
                              file_name(self, self->log.file));
    if (strstr(cause, "position > file size") || strstr(cause, "impossible position"))
        return df_cdc_give_up(self->link, "the server has lost the end of %s, which the job had read",
                              file_name(self, self->log.file));
    return df_cdc_trouble(self->link, "%s", cause);
}

static bool has_right_checksum(df_str bytes) {
    if (bytes.size < HEADER_BYTES + CHECKSUM_BYTES) return false;
    df_packet tail = df_packet_over((df_str){bytes.data + bytes.size - CHECKSUM_BYTES, CHECKSUM_BYTES});
    return df_packet_little_endian(&tail, CHECKSUM_BYTES) == df_checksum(0, bytes.data, bytes.size - CHECKSUM_BYTES);
}

static bool receive(df_mysql_source *self, binlog_event *event) {
    MYSQL *handle = self->connections[DF_FOR_LOG].handle;
    unsigned long size = df_libmariadb.mysql_net_read_packet(handle);
    if (size == packet_error) return read_failed(self);
    if (size <= HEADER_BYTES || *handle->net.read_pos) return df_cdc_trouble(self->link, "the server has shut down");
    df_str bytes = {(const char *)handle->net.read_pos + 1, size - 1};
    df_packet *in = &event->body;
    *in = df_packet_over(bytes);
    event->time = (uint32_t)df_packet_little_endian(in, 4);
    event->type = df_packet_byte(in);
    df_packet_bytes(in, 8); /* The server's id, and the size. */
    event->end = (uint32_t)df_packet_little_endian(in, 4);
    event->flags = (uint16_t)df_packet_little_endian(in, 2);
    if (event->type == FORMAT_DESCRIPTION || event->type == HEARTBEAT || event->type == NEW_HEARTBEAT) return true;
    /* A rotation comes before its file says whether it has checksums. */
    if (event->type != ROTATE && !self->log.has_checksums) return true;
    if (has_right_checksum(bytes)) return in->end -= CHECKSUM_BYTES, true;
    return event->type == ROTATE ||
           df_cdc_trouble(self->link, "an event in %s has a wrong checksum", file_name(self, self->log.file));
}

static bool is_malformed(df_mysql_source *self) {
    return df_cdc_give_up(self->link, "%s has a malformed event", file_name(self, self->log.file));
}

/* Files. */

static bool on_rotate(df_mysql_source *self, binlog_event *event) {
    df_packet_bytes(&event->body, 8);
    uint32_t file = df_binlog_file_number(df_packet_bytes(&event->body, df_packet_left(&event->body)));
    if (!file) return is_malformed(self);
    if (file == self->log.file) return true;
    if (self->log.has_changed_table) /* The server crashed, and has rolled it back. */
        return df_cdc_give_up(self->link, "%s ends inside a transaction that changed it",
                              file_name(self, self->log.file));
    self->log = (df_binlog){file, .has_checksums = self->log.has_checksums, .rows = self->log.rows};
    return true;
}

static bool on_format_description(df_mysql_source *self, const binlog_event *event) {
    if (df_packet_left(&event->body) <= CHECKSUM_BYTES) return is_malformed(self);
    self->log.has_checksums = event->body.end[-CHECKSUM_BYTES - 1] == 1;
    self->log.file_time = event->time;
    return true;
}

static bool ask_for_log(df_mysql_source *self, uint32_t file, uint32_t offset) {
    if (!df_mysql_run(self, DF_FOR_LOG,
                      "SET @master_binlog_checksum = @@global.binlog_checksum, @source_binlog_checksum = "
                      "@@global.binlog_checksum,"
                      " @master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000,"
                      " @mariadb_slave_capability = 4"))
        return false;
    MARIADB_RPL *request =
        df_libmariadb.mariadb_rpl_init_ex(self->connections[DF_FOR_LOG].handle, MARIADB_RPL_REQUIRED_VERSION);
    if (!request) return df_mysql_failed(self, DF_FOR_LOG);
    /* The server would cut off a replica that has the same id. */
    uint32_t id = (uint32_t)df_random_bits() | 0x80000000;
    const char *name = file_name(self, file);
    df_libmariadb.mariadb_rpl_optionsv(request, MARIADB_RPL_FILENAME, name, strlen(name));
    df_libmariadb.mariadb_rpl_optionsv(request, MARIADB_RPL_START, (unsigned long)offset);
    df_libmariadb.mariadb_rpl_optionsv(request, MARIADB_RPL_SERVER_ID, id);
    bool is_sent = df_libmariadb.mariadb_rpl_open(request) == 0;
    df_libmariadb.mariadb_rpl_close(request);
    return is_sent || read_failed(self);
}

bool df_mysql_open_log(void *source, df_log_place from) {
    df_mysql_source *self = source;
    df_mysql_rows_free(&self->log.rows);
    self->log = (df_binlog){(uint32_t)(from.at >> 32), .offset = (uint32_t)from.at};
    if (from.stamp && from.at > self->link->table.log_end)
        return df_cdc_give_up(self->link, "the server's log was reset");
    if (!ask_for_log(self, self->log.file, self->log.offset)) return false;
    binlog_event event = {0};
    while (event.type != FORMAT_DESCRIPTION)
        if (!receive(self, &event)) return false;
    return on_format_description(self, &event) &&
           (!from.stamp || from.stamp == event.time || df_cdc_give_up(self->link, "the server's log was reset"));
}

/* Transactions. */

static void begin_transaction(df_binlog *log, df_binlog_state state, bool is_two_phase) {
    log->state = state;
    log->is_two_phase = is_two_phase;
}

static void end_transaction(df_binlog *log) {
    log->state = DF_BETWEEN_TRANSACTIONS;
    log->is_two_phase = log->has_changed_table = false;
}

static void on_mariadb_gtid(df_binlog *log, df_packet *in) {
    enum { STANDS_ALONE = 1, IS_PREPARED_XA = 64 };
    df_packet_bytes(in, 12);
    uint8_t flags = df_packet_byte(in);
    begin_transaction(log, flags & STANDS_ALONE ? DF_BEFORE_STATEMENT : DF_IN_TRANSACTION, flags & IS_PREPARED_XA);
}

static bool on_query(df_mysql_source *self, binlog_event *event, bool *has_doubt) {
    enum { LOAD_QUERY_EXTRA_BYTES = 13 };
    df_binlog *log = &self->log;
    df_packet *in = &event->body;
    df_packet_bytes(in, 8); /* Its thread, and how long it took. */
    size_t schema_size = df_packet_byte(in);
    df_packet_bytes(in, 2); /* Its error. */
    size_t variables_size = df_packet_little_endian(in, 2);
    df_packet_bytes(in, variables_size + (event->type == LOAD_QUERY ? LOAD_QUERY_EXTRA_BYTES : 0));
    df_str schema = df_packet_bytes(in, schema_size);
    df_packet_byte(in);
    df_str sql = df_packet_bytes(in, df_packet_left(in));
    if (in->is_short) return is_malformed(self);
    df_arena_reset(&log->rows.text);
    sql.data = df_arena_text(&log->rows.text, sql.data, sql.size); /* A packet has no padding. */

    df_statement statement =
        df_statement_judge(sql, schema, (df_watched_table){self->name, self->ignores_case, &self->link->table});
    if (statement.harm)
        return df_cdc_give_up(self->link, "%s, by %s", statement.harm, df_excerpt(&self->link->arena, sql));
    if (statement.undoes && log->has_changed_table)
        return df_cdc_give_up(self->link, "the log has changes of it that were rolled back, in a transaction that also "
                                          "wrote to a table without transactions");
    *has_doubt = statement.alters;
    if (statement.begins) begin_transaction(log, DF_IN_TRANSACTION, statement.is_two_phase);
    if (statement.ends || log->state == DF_BEFORE_STATEMENT) end_transaction(log);
    return true;
}

static bool on_rows(df_mysql_source *self, binlog_event *event) {
    df_binlog *log = &self->log;
    if (!df_mysql_rows_are_ours(&log->rows, &event->body)) return true;
    if (event->type == PARTIAL_UPDATE_ROWS)
        return df_cdc_give_up(self->link, "a row was updated with binlog_row_value_options = PARTIAL_JSON");
    if (log->is_two_phase)
        return df_cdc_give_up(self->link,
                              "an XA transaction changed it, and is in the log before it is known to commit");
    log->has_changed_table = true;
    bool has_extras = event->type >= INSERT_ROWS;
    return df_mysql_rows_start(&log->rows, self->link, event->type - (has_extras ? INSERT_ROWS : OLD_INSERT_ROWS),
                               has_extras, event->body);
}

static bool changes_nothing(const binlog_event *event) {
    /* Variables and files for a statement, comments, lists of GTIDs, and the notes of clusters and of encryption. */
    static const uint8_t types[] = {3, 5, 9, 11, 13, 14, 17, 28, 29, 35, 36, 37, 160, 161, 163, 164};
    return event->flags & IS_IGNORABLE || memchr(types, event->type, sizeof types);
}

static bool on_event(df_mysql_source *self, binlog_event *event, bool *has_doubt) {
    df_binlog *log = &self->log;
    switch (event->type) {
    case FORMAT_DESCRIPTION: return on_format_description(self, event);
    case MYSQL_GTID:
    case MYSQL_NO_GTID:
    case MYSQL_TAGGED_GTID: begin_transaction(log, DF_BEFORE_STATEMENT, false); return true;
    case MARIADB_BEGIN: on_mariadb_gtid(log, &event->body); return true;
    case COMMIT:
    case XA_PREPARE: end_transaction(log); return true;
    case QUERY:
    case LOAD_QUERY: return on_query(self, event, has_doubt);
    case TABLE_MAP:
        return df_mysql_rows_map(&log->rows, self->link,
                                 (df_watched_table){self->name, self->ignores_case, &self->link->table}, event->body);
    case OLD_INSERT_ROWS ... OLD_INSERT_ROWS + 2:
    case INSERT_ROWS ... INSERT_ROWS + 2:
    case PARTIAL_UPDATE_ROWS: return on_rows(self, event);
    case INCIDENT: return df_cdc_give_up(self->link, "the server says that its log lacks some changes");
    case COMPRESSED_TRANSACTION:
        return df_cdc_give_up(self->link, "a transaction was logged with binlog_transaction_compression = ON");
    case FIRST_COMPRESSED ... LAST_COMPRESSED:
        return df_cdc_give_up(self->link, "a change was logged with log_bin_compress = ON");
    default:
        return changes_nothing(event) ||
               df_cdc_give_up(self->link, "the log has an event of the unknown type %u", event->type);
    }
}

/* Offsets wrap around in a file that one huge transaction has overfilled, so the next place is in the next file. */
static void move_past(df_binlog *log, const binlog_event *event) {
    if (!event->end || event->flags & IS_ARTIFICIAL || event->type == FORMAT_DESCRIPTION) return;
    log->is_past_4_gb |= event->end < log->offset;
    log->offset = event->end;
    log->owes_boundary = log->state == DF_BETWEEN_TRANSACTIONS && !log->is_past_4_gb;
}

bool df_mysql_next_event(void *source, df_log_event *news) {
    df_mysql_source *self = source;
    df_binlog *log = &self->log;
    for (bool has_doubt = false; !has_doubt;) {
        if (df_mysql_rows_has_more(&log->rows)) return df_mysql_rows_next(&log->rows, self->link, news);
        if (log->owes_boundary) {
            log->owes_boundary = false;
            *news = (df_log_event){DF_LOG_BOUNDARY, .place = {df_binlog_place(log->file, log->offset), log->file_time}};
            return true;
        }
        binlog_event event = {0};
        if (!receive(self, &event)) return false;
        if (event.type == HEARTBEAT || event.type == NEW_HEARTBEAT) continue;
        if (event.type == ROTATE ? !on_rotate(self, &event) : !on_event(self, &event, &has_doubt)) return false;
        if (event.type != ROTATE) move_past(log, &event);
    }
    news->news = DF_LOG_DOUBT;
    return true;
}
