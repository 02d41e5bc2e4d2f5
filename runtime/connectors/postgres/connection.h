/* A connection to PostgreSQL. One thread at a time may use it. A call that fails leaves its cause in the connection,
 * and the caller either reports that or tries again:
 *
 *     for (df_outage outage = df_outage_from_now(); !(df_postgres_connect(db) && work(db));)
 *         if (!df_postgres_try_again(db, &outage, "read the table orders", status)) return false;
 *
 * No message holds the password. */
#pragma once

#include <stdlib.h>

#include <dflow/arena.h>
#include <dflow/value.h>

#include "runtime/connectors/patience.h"
#include "runtime/connectors/postgres/library.h"

enum { DF_POSTGRES_TEXT_ROOM = 1024 };

typedef struct df_postgres {
    /* Set by `init`. A copy made before it connects is another connection to the same server. */
    const char *dsn;
    const char *server; /* For messages: "host:port/database". */
    int64_t patience;   /* `retryFor` */
    df_log *log;

    /* These may be set before it connects. */
    bool is_for_replication;
    int64_t longest_silence; /* After which there is an outage. At first `retryFor`, or 30 s if that is more. */
    struct df_postgres
        *witness;          /* NULL, or another connection. While it sees this one wait for a lock, that is borne. */
    const char *long_wait; /* NULL, or what to warn of if the next statement is slow to answer. */

    PGconn *handle;          /* NULL while it is not connected. */
    PGresult *result;        /* Of the last statement, until the next. */
    bool has_ever_connected; /* Until then, a refusal is taken to be for good. */
    int64_t heard_at;        /* When its silence began. */

    /* Of the last failure. */
    char state[sizeof "00000"]; /* Its SQLSTATE. One of class 08 stands for any trouble with the connection. */
    char trouble[DF_POSTGRES_TEXT_ROOM];
} df_postgres;

/* Loads the library and checks `dsn`, which must outlast the connection, as must the arena. It does not connect. */
bool df_postgres_init(df_postgres *db, df_arena *arena, const char *dsn, int64_t patience, df_log *log,
                      df_status *status);
/* One try, unless it is connected. Text is then UTF-8. */
bool df_postgres_connect(df_postgres *db);
/* It may connect again afterwards. A zeroed one may be closed too. */
void df_postgres_close(df_postgres *db);

/* These wait for the answer, and put it in `result`. A statement that starts a COPY has succeeded once that has begun.
 * `run` takes several statements, or a command of replication. `query` binds text to $1 and on, with NULL for null. */
bool df_postgres_run(df_postgres *db, const char *sql);
bool df_postgres_query(df_postgres *db, const char *sql, const char *const *values, size_t count);
#define DF_POSTGRES_QUERY(db, sql, ...) \
    df_postgres_query(db, sql, (const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))
/* Runs a `COPY ... FROM STDIN` to its end. */
bool df_postgres_copy(df_postgres *db, const char *sql, df_str rows);
/* For a COPY from the server. The first waits a moment for more of it, and the second for how it has ended. */
bool df_postgres_listen(df_postgres *db);
bool df_postgres_await_copy_end(df_postgres *db);

/* Of `result`. A null is empty text. */
static inline int df_postgres_row_count(const df_postgres *db) { return df_libpq.ntuples(db->result); }
static inline const char *df_postgres_text(const df_postgres *db, int row, int column) {
    return df_libpq.getvalue(db->result, row, column);
}
static inline int64_t df_postgres_number(const df_postgres *db, int row, int column) {
    return strtoll(df_postgres_text(db, row, column), NULL, 10);
}
static inline bool df_postgres_is_true(const df_postgres *db, int row, int column) {
    return *df_postgres_text(db, row, column) == 't';
}

/* Of a `numeric` whose type has a modifier: the low 11 bits, with a sign, after a header of 4. */
static inline int df_postgres_scale(int64_t modifier) { return (int)(((modifier - 4) & 0x7ff) ^ 0x400) - 0x400; }

/* For a caller of libpq's own functions: notes why one failed, from its result or, given NULL, from the connection.
 * Returns false. */
bool df_postgres_note_failure(df_postgres *db, const PGresult *result);
/* Whether the last failure is of a kind that passes, such as a restart or a deadlock. */
bool df_postgres_may_pass(const df_postgres *db);
/* Reports the last failure as "cannot WISH at SERVER: ...", and returns false. */
bool df_postgres_fail(const df_postgres *db, const char *wish, df_status *status);
/* Closes the connection and pauses. False, with a failure, if the cause is for good or has gone on for too long, and
 * if the status has failed already. */
bool df_postgres_try_again(df_postgres *db, df_outage *outage, const char *wish, df_status *status);
