#include "runtime/connectors/clickhouse/client.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/connectors/clickhouse/errors.h"
#include "runtime/connectors/database/names.h"
#include "runtime/formats/binary/varint.h"

enum { FASTEST_LEVEL = 1 };

/* A password may hold a `?` too, so the parameters start at one that a name and `=` follow. */
static const char *find_parameters(const char *url) {
    for (const char *mark = url; (mark = strchr(mark, '?')); mark++)
        if (mark[1 + strspn(mark + 1, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '=') return mark;
    return url + strlen(url);
}

bool df_clickhouse_open(df_clickhouse *client, df_arena *arena, const char *url, int64_t patience, df_log *log,
                        df_status *status) {
    const char *mark = find_parameters(url);
    *client = (df_clickhouse){.parameters = *mark ? df_arena_printf(arena, "%s&", mark + 1) : "", patience, log};
    if (!df_url_parse(&client->url, arena, "url", df_arena_text(arena, url, (size_t)(mark - url)), status))
        return false;
    const char *port = strrchr(strstr(client->url.address, "://") + 1, ':');
    if (port && !strchr(port, ']') && strcspn(port + 1, "/") != strspn(port + 1, "0123456789"))
        return df_fail(status, DF_BAD_USAGE,
                       "the port in `url` is not a number\n  hint: in a password, write %%3F for a ?");
    return df_http_load("ClickHouse", status);
}

void df_clickhouse_close(df_clickhouse *client) {
    df_http_reply_free(&client->reply);
    df_buffer_free(&client->packed);
}

/* Quoting. */

/* As a value is read from a parameter, and a name from between its quotes. */
static const char *escaped(df_arena *arena, const char *text) {
    char *copy = df_arena_zeroed(arena, 2 * strlen(text) + 1);
    for (char *to = copy; *text; text++) {
        if (strchr("\\\t\n", *text)) *to++ = '\\';
        *to++ = (char)(*text == '\t' ? 't' : *text == '\n' ? 'n' : *text);
    }
    return copy;
}

const char *df_clickhouse_name(df_arena *arena, const char *name) {
    return df_quote_name(arena, escaped(arena, name), '`');
}

/* Exchanges. */

/* Half of the patience is left for another try. */
static bool bears_silence(const void *client, int64_t silence) {
    df_status stop = {0};
    bool bears = silence < ((const df_clickhouse *)client)->patience / 2 && df_check_signals(&stop);
    df_status_clear(&stop);
    return bears;
}

/* Of a setting that is given twice the last counts, so ours follow the user's. */
static df_http_request request_for(const df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement,
                                   const char *settings) {
    const char *url =
        df_arena_printf(arena, "%s/?%swait_end_of_query=1%s", client->url.address, client->parameters, settings);
    for (size_t i = 0; i < DF_COUNT(statement.values) && statement.values[i].name; i++)
        url = df_arena_printf(arena, "%s&param_%s=%s", url, statement.values[i].name,
                              df_url_escape(arena, escaped(arena, statement.values[i].value), false));
    df_http_request request = {
        .method = "POST",
        .url = url,
        .headers = {{"Content-Type", "application/octet-stream"}},
        .body = statement.sql,
        .body_size = strlen(statement.sql),
        .certificates = getenv("SSL_CERT_FILE"),
        .bears_silence = bears_silence,
        .owner = client,
    };
    df_http_add_header(&request, "Authorization", client->url.authorization);
    return request;
}

static bool fail(const df_clickhouse *client, const char *wish, df_clickhouse_error error, df_status *status) {
    return df_fail(status, error.code, "cannot %s at %s: %s", wish, client->url.address, error.cause);
}

static bool exchange(df_clickhouse *client, df_arena *arena, const df_http_request *request, const char *wish,
                     bool gives_rows, df_status *status) {
    df_http_reply *reply = &client->reply;
    for (df_outage outage = df_outage_from_now();; df_outage_pause(&outage)) {
        df_http_exchange(request, reply);
        if (reply->status == 200 && !df_clickhouse_exception_code(reply) && (gives_rows || !reply->body.size))
            return true;
        df_clickhouse_error error = df_clickhouse_error_in(arena, reply);
        if (!error.may_pass) return fail(client, wish, error, status);
        if (!df_outage_bear(&outage, client->patience, client->log, error.cause, status, "%s at %s", wish,
                            client->url.address))
            return false;
    }
}

bool df_clickhouse_run(df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement, df_status *status) {
    df_http_request request = request_for(client, arena, statement, "&async_insert=0");
    return exchange(client, arena, &request, statement.wish, false, status);
}

bool df_clickhouse_select(df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement, size_t width,
                          df_clickhouse_rows *rows, df_status *status) {
    statement.sql = df_arena_printf(arena, "%s FORMAT RowBinary", statement.sql);
    df_http_request request = request_for(client, arena, statement, "");
    if (!exchange(client, arena, &request, statement.wish, true, status)) return false;
    const char **cells = DF_NEW_ARRAY(arena, const char *, client->reply.body.size);
    size_t count = 0;
    bool is_whole = true;
    for (df_cursor body = df_cursor_over(&client->reply.body); is_whole && df_cursor_more(&body);) {
        uint64_t size;
        df_str cell;
        if ((is_whole = df_varint_get(&body, &size) && df_cursor_take(&body, size, &cell)))
            cells[count++] = df_arena_text(arena, cell.data, cell.size);
    }
    *rows = (df_clickhouse_rows){cells, count / width};
    return (is_whole && count % width == 0) ||
           fail(client, statement.wish, df_clickhouse_error_in(arena, &client->reply), status);
}

bool df_clickhouse_select_one(df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement, size_t width,
                              const char ***cells, df_status *status) {
    df_clickhouse_rows rows;
    if (!df_clickhouse_select(client, arena, statement, width, &rows, status)) return false;
    *cells = rows.cells;
    return rows.count == 1 || df_fail(status, DF_OUTSIDE, "%s does not answer as ClickHouse does", client->url.address);
}

/* A server refuses a setting that it does not know, so this asks nothing that an old one would not understand. */
bool df_clickhouse_greet(df_clickhouse *client, df_arena *arena, const char *wish, const char **database,
                         df_status *status) {
    df_clickhouse_statement statement = {
        wish, .sql = "SELECT version(), currentDatabase(), toString(count()) FROM system.settings "
                     "WHERE name = 'deduplicate_insert'"};
    const char **server;
    if (!df_clickhouse_select_one(client, arena, statement, 3, &server, status)) return false;
    *database = server[1];
    client->knows_deduplicate_insert = *server[2] == '1';
    return strverscmp(server[0], "22.2") >= 0 ||
           df_fail(status, DF_OUTSIDE, "`toClickHouse` needs ClickHouse 22.2 or later, and %s is %s",
                   client->url.address, server[0]);
}

/* A server could take a plain body that is cut off between two rows for the whole, and spend the token on it. */
static void pack(df_buffer *packed, df_str data) {
    struct libdeflate_compressor *state = libdeflate_alloc_compressor(FASTEST_LEVEL);
    if (!state) df_out_of_memory();
    size_t room = libdeflate_gzip_compress_bound(state, data.size);
    packed->size = 0;
    char *to = df_buffer_reserve(packed, room);
    packed->size = libdeflate_gzip_compress(state, data.data, data.size, to, room);
    libdeflate_free_compressor(state);
}

bool df_clickhouse_insert(df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement, const char *token,
                          df_str data, df_status *status) {
    const char *settings =
        df_arena_printf(arena,
                        "&async_insert=0&insert_deduplicate=1%s&insert_deduplication_token=%s"
                        "&input_format_skip_unknown_fields=0&query=%s",
                        client->knows_deduplicate_insert ? "&deduplicate_insert=enable" : "",
                        df_url_escape(arena, token, false), df_url_escape(arena, statement.sql, false));
    df_http_request request = request_for(client, arena, statement, settings);
    pack(&client->packed, data);
    request.body = client->packed.data;
    request.body_size = client->packed.size;
    df_http_add_header(&request, "Content-Encoding", "gzip");
    return exchange(client, arena, &request, statement.wish, false, status);
}
