#include "runtime/connectors/postgres/connection.h"

#include <ctype.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/time.h>

#define CONNECTION_FAILURE "08006"
#define LOGIN_REFUSED "28000"
#define TOO_MANY_CONNECTIONS "53300"
#define UNBROKEN_TIME (500 * DF_MILLISECOND) /* A shorter wait is no reason to stop without a last checkpoint. */
#define QUIET_TIME (3 * DF_SECOND)
#define LEAST_SILENCE (30 * DF_SECOND)

enum { POLL_MS = 100, COPY_PIECE_BYTES = 64 << 10 };

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

/* The connection string. */

static const char *option(const PQconninfoOption *options, const char *keyword, const char *otherwise) {
    while (strcmp(options->keyword, keyword) != 0) options++;
    const char *value = options->val ? options->val : getenv(options->envvar);
    return value && *value ? value : otherwise;
}

/* libpq would take the rest of such a password for the host or the database, and show it. */
static bool has_unescaped_password(const char *dsn) {
    if (!starts_with(dsn, "postgres://") && !starts_with(dsn, "postgresql://")) return false;
    const char *login = strchr(dsn, ':') + strlen("://"), *rest = login + strcspn(login, "@/");
    if (*rest == '@') rest++;
    return rest[strcspn(rest, "@?")] == '@';
}

bool df_postgres_init(df_postgres *db, df_arena *arena, const char *dsn, int64_t patience, df_log *log,
                      df_status *status) {
    *db = (df_postgres){dsn, .patience = patience, .log = log, .longest_silence = df_greatest(patience, LEAST_SILENCE)};
    if (!df_libpq_load(status)) return false;
    /* The library's own message would show the text. */
    PQconninfoOption *options = has_unescaped_password(dsn) ? NULL : df_libpq.conninfoParse(dsn, NULL);
    if (!options)
        return df_fail(status, DF_BAD_USAGE,
                       "`dsn` is not a connection string of PostgreSQL\n"
                       "  hint: write `postgresql://USER:PASSWORD@HOST:PORT/DATABASE`, with %%40 for an @ in the "
                       "password, %%2F for a / and %%25 for a %%, or `host=HOST user=USER dbname=DATABASE`");
    const char *database = option(options, "dbname", "");
    db->server = df_arena_printf(arena, "%s:%s%s%s", option(options, "host", option(options, "hostaddr", "localhost")),
                                 option(options, "port", "5432"), *database ? "/" : "", database);
    df_libpq.conninfoFree(options);
    return true;
}

/* Failures. */

/* Puts it on one line. */
static void add_trouble(df_postgres *db, const char *before, const char *text, const char *after) {
    if (!text) return;
    size_t size = strlen(db->trouble);
    snprintf(db->trouble + size, sizeof db->trouble - size, "%s%s%s", before, text, after);
    char *to = db->trouble;
    for (const char *next = to; *next; next++)
        if (!isspace((unsigned char)*next))
            *to++ = *next;
        else if (next[1] && !isspace((unsigned char)next[1]))
            *to++ = ' ';
    *to = '\0';
}

static bool note(df_postgres *db, const char *state, const char *trouble) {
    snprintf(db->state, sizeof db->state, "%s", state);
    *db->trouble = '\0';
    add_trouble(db, "", trouble, "");
    return false;
}

bool df_postgres_note_failure(df_postgres *db, const PGresult *result) {
    const char *state = result ? df_libpq.resultErrorField(result, PG_DIAG_SQLSTATE) : NULL;
    if (!state) return note(db, CONNECTION_FAILURE, df_libpq.errorMessage(db->handle));
    note(db, state, df_libpq.resultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    add_trouble(db, " (", df_libpq.resultErrorField(result, PG_DIAG_MESSAGE_DETAIL), ")");
    add_trouble(db, " (", df_libpq.resultErrorField(result, PG_DIAG_CONTEXT), ")");
    return false;
}

bool df_postgres_may_pass(const df_postgres *db) {
    static const char *const passing[] = {
        "08",    /* The connection. */
        "25006", /* It is read-only, as in a failover. */
        "25P03", /* A transaction stood idle for too long. */
        "25P04", /* Or lasted too long. */
        "40",    /* A deadlock, or another conflict. */
        "53",    /* Memory, disk or connections have run out. */
        "55006", /* Something is in use. */
        "55P03", /* A lock was not to be had. */
        "57",    /* It was cancelled, or is shutting down. */
        "72000", /* A snapshot is too old. */
    };
    for (size_t i = 0; i < DF_COUNT(passing); i++)
        if (starts_with(db->state, passing[i])) return true;
    return false;
}

bool df_postgres_fail(const df_postgres *db, const char *wish, df_status *status) {
    bool lacks_right = strcmp(db->state, "42501") == 0;
    bool is_bad_data = starts_with(db->state, "21") || starts_with(db->state, "22") || starts_with(db->state, "23") ||
                       starts_with(db->state, "P0") || (starts_with(db->state, "42") && !lacks_right);
    return df_fail(status, is_bad_data ? DF_BAD_DATA : DF_OUTSIDE, "cannot %s at %s: %s", wish, db->server,
                   db->trouble);
}

bool df_postgres_try_again(df_postgres *db, df_outage *outage, const char *wish, df_status *status) {
    df_postgres_close(db);
    if (status->code || !df_check_signals(status)) return false;
    if (!df_postgres_may_pass(db)) return df_postgres_fail(db, wish, status);
    if (!df_outage_bear(outage, db->patience, db->log, db->trouble, status, "%s at %s", wish, db->server)) return false;
    df_outage_pause(outage);
    return true;
}

/* Connecting. */

static void ignore_notice(void *context, const PGresult *notice) { (void)context, (void)notice; }

/* The library gives no code for a failed login, other than in the message of one more try. A server that is up and
 * turns us away twice has refused us, unless it is full. */
static bool log_in_again(df_postgres *db) {
    df_libpq.setErrorVerbosity(db->handle, PQERRORS_SQLSTATE);
    df_libpq.reset(db->handle);
    df_libpq.setErrorVerbosity(db->handle, PQERRORS_DEFAULT);
    if (df_libpq.status(db->handle) == CONNECTION_OK) return true;
    if (!strstr(df_libpq.errorMessage(db->handle), "  " TOO_MANY_CONNECTIONS)) strcpy(db->state, LOGIN_REFUSED);
    return false;
}

bool df_postgres_connect(df_postgres *db) {
    if (db->handle) return true;
    /* `dsn` overrides what comes before it. */
    static const char *const keywords[] = {"fallback_application_name", "connect_timeout",  "keepalives_idle",
                                           "keepalives_interval",       "keepalives_count", "dbname",
                                           "client_encoding",           "replication",      NULL};
    const char *const values[] = {
        "dflow", "5", "15", "5", "3", db->dsn, "UTF8", db->is_for_replication ? "database" : NULL, NULL};
    if (!(db->handle = df_libpq.connectdbParams(keywords, values, true))) df_out_of_memory();
    if (df_libpq.status(db->handle) != CONNECTION_OK) {
        df_postgres_note_failure(db, NULL);
        if (db->has_ever_connected || df_libpq.pingParams(keywords, values, true) != PQPING_OK || !log_in_again(db))
            return df_postgres_close(db), false;
    }
    df_libpq.setNoticeReceiver(db->handle, ignore_notice, NULL);
    return db->has_ever_connected = true;
}

static void keep_result(df_postgres *db, PGresult *result) {
    if (db->result) df_libpq.clear(db->result);
    db->result = result;
}

void df_postgres_close(df_postgres *db) {
    keep_result(db, NULL);
    if (db->handle) df_libpq.finish(db->handle);
    db->handle = NULL;
}

/* Waiting. */

static bool waits_for_lock(const df_postgres *db) {
    char process[sizeof "-2147483648"];
    snprintf(process, sizeof process, "%d", df_libpq.backendPID(db->handle));
    return db->witness && db->witness->handle &&
           DF_POSTGRES_QUERY(db->witness, "SELECT cardinality(pg_blocking_pids($1)) > 0", process) &&
           df_postgres_is_true(db->witness, 0, 0);
}

/* It reads even if the socket is quiet, since libpq may have left the end of a record of TLS unread. */
static bool poll_socket(df_postgres *db, short events) {
    bool is_ready = poll(&(struct pollfd){df_libpq.socket(db->handle), events, 0}, 1, POLL_MS) > 0;
    int64_t now = df_steady_clock();
    if (is_ready || now - db->heard_at >= db->longest_silence) {
        if (!is_ready && !waits_for_lock(db))
            return note(db, CONNECTION_FAILURE,
                        db->witness ? "the server does not answer"
                                    : "the server does not answer, or is waiting for a lock");
        db->heard_at = now;
    }
    return df_libpq.consumeInput(db->handle) || df_postgres_note_failure(db, NULL);
}

bool df_postgres_listen(df_postgres *db) { return poll_socket(db, POLLIN); }

static bool is_stopping(void) {
    df_status stop = {0};
    bool has_signal = !df_check_signals(&stop);
    df_status_clear(&stop);
    return has_signal;
}

static bool await_socket(df_postgres *db, short events) {
    int64_t silence = df_steady_clock() - db->heard_at;
    if (silence >= UNBROKEN_TIME && is_stopping()) return note(db, CONNECTION_FAILURE, "the job is stopping");
    if (silence >= QUIET_TIME && db->long_wait) {
        df_say(db->log, DF_WARNING, "the server at %s %s", db->server, db->long_wait);
        db->long_wait = NULL;
    }
    return poll_socket(db, events);
}

static bool await_result(df_postgres *db) {
    for (db->heard_at = df_steady_clock(); df_libpq.isBusy(db->handle);)
        if (!await_socket(db, POLLIN)) return false;
    return true;
}

/* Statements. */

static bool is_copying(ExecStatusType outcome) {
    return outcome == PGRES_COPY_IN || outcome == PGRES_COPY_OUT || outcome == PGRES_COPY_BOTH;
}

static bool await_results(df_postgres *db) {
    for (bool has_failed = false;;) {
        if (!await_result(db)) return false;
        PGresult *result = df_libpq.getResult(db->handle);
        if (!result) return !has_failed;
        keep_result(db, result);
        ExecStatusType outcome = df_libpq.resultStatus(result);
        if (is_copying(outcome)) return true;
        if (has_failed || outcome == PGRES_COMMAND_OK || outcome == PGRES_TUPLES_OK) continue;
        df_postgres_note_failure(db, result);
        has_failed = true;
    }
}

bool df_postgres_run(df_postgres *db, const char *sql) {
    return df_libpq.sendQuery(db->handle, sql) ? await_results(db) : df_postgres_note_failure(db, NULL);
}

bool df_postgres_query(df_postgres *db, const char *sql, const char *const *values, size_t count) {
    return df_libpq.sendQueryParams(db->handle, sql, (int)count, NULL, values, NULL, NULL, 0)
               ? await_results(db)
               : df_postgres_note_failure(db, NULL);
}

static bool flush(df_postgres *db) {
    int outcome;
    for (db->heard_at = df_steady_clock(); (outcome = df_libpq.flush(db->handle)) > 0;)
        if (!await_socket(db, POLLIN | POLLOUT)) return false;
    return outcome == 0 || df_postgres_note_failure(db, NULL);
}

/* Without blocking, so that a server that has stopped reading is noticed. */
bool df_postgres_copy(df_postgres *db, const char *sql, df_str rows) {
    if (!df_postgres_run(db, sql)) return false;
    df_libpq.setnonblocking(db->handle, true);
    for (size_t sent = 0; sent < rows.size; sent += COPY_PIECE_BYTES) {
        int size = (int)df_least((int64_t)(rows.size - sent), COPY_PIECE_BYTES);
        if (df_libpq.putCopyData(db->handle, rows.data + sent, size) != 1) return df_postgres_note_failure(db, NULL);
        if (!flush(db)) return false;
    }
    if (df_libpq.putCopyEnd(db->handle, NULL) != 1) return df_postgres_note_failure(db, NULL);
    if (!flush(db)) return false;
    df_libpq.setnonblocking(db->handle, false);
    return await_results(db);
}

bool df_postgres_await_copy_end(df_postgres *db) {
    if (!await_result(db)) return false;
    keep_result(db, df_libpq.getResult(db->handle));
    return df_libpq.resultStatus(db->result) == PGRES_COMMAND_OK || df_postgres_note_failure(db, db->result);
}
