#include <errmsg.h>
#include <mysqld_error.h>
#include <nettle/base16.h>
#include <stdarg.h>
#include <string.h>
#include <sys/socket.h>

#include "runtime/connectors/mysql/source.h"

/* Values are then spelled as values.c spells those of the log, and the server bears with a job that is slow to read.
 * The character set of the login does not do: `init_connect` may have set another. */
static const char SESSION[] =
    "SET NAMES utf8mb4, SESSION sql_mode = '', time_zone = '+00:00', autocommit = 1, sql_quote_show_create = 1,"
    " sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_buffer_result = 0, lock_wait_timeout = 20,"
    " net_write_timeout = 86400, wait_timeout = 86400";

static bool may_pass(const df_mysql_source *self, unsigned error) {
    enum { MYSQL_IS_OFFLINE = 3032, MYSQL_SESSION_WAS_KILLED = 3169, MYSQL_CLIENT_WAS_IDLE = 4031 };
    switch (error) {
    case ER_CON_COUNT_ERROR:
    case ER_OUT_OF_RESOURCES:
    case ER_CANT_CREATE_THREAD:
    case ER_UNKNOWN_COM_ERROR: /* From a node of Galera that is not ready. */
    case ER_SERVER_SHUTDOWN:
    case ER_ABORTING_CONNECTION:
    case ER_NEW_ABORTING_CONNECTION:
    case ER_NET_READ_ERROR ... ER_NET_WRITE_INTERRUPTED:
    case ER_TOO_MANY_USER_CONNECTIONS:
    case ER_USER_LIMIT_REACHED:
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_LOCK_DEADLOCK:
    case ER_QUERY_INTERRUPTED:
    case ER_TABLE_DEF_CHANGED:
    case ER_CONNECTION_KILLED:
    case CR_ERR_NET_READ:
    case CR_ERR_NET_WRITE:
    case MYSQL_IS_OFFLINE:
    case MYSQL_SESSION_WAS_KILLED:
    case MYSQL_CLIENT_WAS_IDLE: return true;
    case CR_AUTH_PLUGIN_CANNOT_LOAD: return false;
    case CR_SSL_CONNECTION_ERROR: return self->has_ever_connected;
    default: return error >= CR_MIN_ERROR && error <= CR_MAX_ERROR;
    }
}

bool df_mysql_failed(df_mysql_source *self, df_cdc_role role) {
    df_cdc_link *link = self->link;
    MYSQL *handle = self->connections[role].handle;
    const char *cause = df_libmariadb.mysql_error(handle);
    if (may_pass(self, df_libmariadb.mysql_errno(handle))) return df_cdc_trouble(link, "%s", cause);
    return df_fail(&link->status, DF_OUTSIDE, "cannot read the table %s at %s: %s", link->name, link->server, cause);
}

static void set_options(MYSQL *handle, const df_mysql_address *address) {
    __typeof__(mysql_options) *set = df_libmariadb.mysql_options;
    set(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    set(handle, MYSQL_OPT_PROTOCOL, &(unsigned){address->socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP});
    set(handle, MYSQL_OPT_LOCAL_INFILE, &(unsigned){false});
    set(handle, MYSQL_OPT_CONNECT_TIMEOUT, &(unsigned){5});
    set(handle, MYSQL_OPT_READ_TIMEOUT, &(unsigned){90});
    set(handle, MYSQL_OPT_WRITE_TIMEOUT, &(unsigned){90});
    set(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){(my_bool)(address->tls == DF_TLS_VERIFIED)});
    set(handle, MYSQL_OPT_SSL_ENFORCE, &(my_bool){(my_bool)(address->tls != DF_TLS_DISABLED)});
    if (address->authority) set(handle, MYSQL_OPT_SSL_CA, address->authority);
    if (address->certificate) set(handle, MYSQL_OPT_SSL_CERT, address->certificate);
    if (address->key) set(handle, MYSQL_OPT_SSL_KEY, address->key);
}

bool df_mysql_connect(df_mysql_source *self, df_cdc_role role) {
    df_mysql *db = &self->connections[role];
    const df_mysql_address *address = &self->address;
    if (db->handle) return true;
    if (!(db->handle = df_libmariadb.mysql_init(NULL))) df_out_of_memory();
    set_options(db->handle, address);
    if (!df_libmariadb.mysql_real_connect(db->handle, address->host, address->user, address->password, NULL,
                                          address->port, address->socket, 0))
        return df_mysql_failed(self, role);
    df_cdc_note_socket(self->link, role, df_libmariadb.mysql_get_socket(db->handle));
    if (address->tls >= DF_TLS_REQUIRED && !df_libmariadb.mysql_get_ssl_cipher(db->handle))
        return df_fail(&self->link->status, DF_OUTSIDE, "the server at %s does not offer TLS, which `dsn` asks for",
                       self->link->server);
    self->has_ever_connected = true;
    self->is_mariadb = strstr(df_libmariadb.mysql_get_server_info(db->handle), "MariaDB");
    return (df_mysql_try(db, SESSION) &&
            df_mysql_try(db, self->is_mariadb ? "SET max_statement_time = 0" : "SET max_execution_time = 0")) ||
           df_mysql_failed(self, role);
}

void df_mysql_forget_result(df_mysql *db) {
    df_libmariadb.mysql_free_result(db->result);
    db->result = NULL;
    db->row = NULL;
}

void df_mysql_disconnect(void *source, df_cdc_role role) {
    df_mysql_source *self = source;
    df_mysql *db = &self->connections[role];
    if (!db->handle) return;
    /* The library would read all the rows that are still to come. */
    if (db->handle->status == MYSQL_STATUS_USE_RESULT) shutdown(df_libmariadb.mysql_get_socket(db->handle), SHUT_RDWR);
    df_mysql_forget_result(db);
    df_cdc_note_socket(self->link, role, -1);
    df_libmariadb.mysql_close(db->handle);
    db->handle = NULL;
}

MYSQL_ROW df_mysql_fetch(df_mysql *db) {
    return db->row = db->result ? df_libmariadb.mysql_fetch_row(db->result) : NULL;
}

bool df_mysql_try(df_mysql *db, const char *sql) {
    df_mysql_forget_result(db);
    if (df_libmariadb.mysql_query(db->handle, sql)) return false;
    db->result = df_libmariadb.mysql_store_result(db->handle);
    if (df_libmariadb.mysql_errno(db->handle)) return false;
    df_mysql_fetch(db);
    return true;
}

bool df_mysql_run(df_mysql_source *self, df_cdc_role role, const char *format, ...) {
    if (!df_mysql_connect(self, role)) return false;
    df_arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    bool has_run = df_mysql_try(&self->connections[role], df_arena_vprintf(&arena, format, arguments));
    va_end(arguments);
    df_arena_free(&arena);
    return has_run || df_mysql_failed(self, role);
}

bool df_mysql_lacks(df_mysql_source *self, const char *privilege, const char *on) {
    if (!df_mysql_run(self, DF_FOR_QUESTIONS,
                      "SELECT QUOTE(LEFT(CURRENT_USER(), CHAR_LENGTH(CURRENT_USER()) - 1 -"
                      " CHAR_LENGTH(host))), QUOTE(host)"
                      " FROM (SELECT SUBSTRING_INDEX(CURRENT_USER(), '@', -1) AS host) AS account"))
        return false;
    MYSQL_ROW account = self->connections[DF_FOR_QUESTIONS].row;
    return df_cdc_refuse(
        self->link,
        "the user %s lacks a privilege that it takes to read the table %s at %s\n  hint: GRANT %s ON %s TO %s@%s;",
        account[0], self->link->name, self->link->server, privilege, on ? on : "*.*", account[0], account[1]);
}

const char *df_mysql_literal(df_arena *arena, const char *charset, df_str bytes) {
    char *digits = df_arena_zeroed(arena, 2 * bytes.size + 1);
    base16_encode_update(digits, bytes.size, (const uint8_t *)bytes.data);
    return df_arena_printf(arena, "%s%s X'%s'", charset ? "_" : "", charset ? charset : "", digits);
}
