#include "runtime/connectors/clickhouse/client.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/strings.h>

#include "runtime/connectors/database/names.h"
#include "runtime/formats/binary/varint.h"

enum { MOST_SHOWN_BYTES = 600, FASTEST_LEVEL = 1 };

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
    df_buffer_free(&client->reply.body);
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

/* Failures. */

static bool is_among(long code, const int *codes) {
    while (*codes && *codes != code) codes++;
    return *codes;
}

static bool may_pass(const df_http_reply *reply, long code) {
    static const int passing[] = {
        3,   /* UNEXPECTED_END_OF_FILE */
        159, /* TIMEOUT_EXCEEDED */
        202, /* TOO_MANY_SIMULTANEOUS_QUERIES */
        203, /* NO_FREE_CONNECTION */
        209, /* SOCKET_TIMEOUT */
        210, /* NETWORK_ERROR */
        225, /* NO_ZOOKEEPER */
        236, /* ABORTED */
        241, /* MEMORY_LIMIT_EXCEEDED */
        242, /* TABLE_IS_READ_ONLY */
        243, /* NOT_ENOUGH_SPACE */
        252, /* TOO_MANY_PARTS */
        285, /* TOO_FEW_LIVE_REPLICAS */
        286, /* UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE */
        319, /* UNKNOWN_STATUS_OF_INSERT */
        394, /* QUERY_WAS_CANCELLED */
        439, /* CANNOT_SCHEDULE_TASK */
        999, /* KEEPER_EXCEPTION */
        0,
    };
    return code ? is_among(code, passing) : df_http_may_pass(reply);
}

static bool lacks_right(long code) {
    static const int refusals[] = {
        164, /* READONLY */
        192, /* UNKNOWN_USER */
        193, /* WRONG_PASSWORD */
        194, /* REQUIRED_PASSWORD */
        195, /* IP_ADDRESS_NOT_ALLOWED */
        497, /* ACCESS_DENIED */
        516, /* AUTHENTICATION_FAILED */
        0,
    };
    return is_among(code, refusals);
}

/* 0 if the answer is no exception of ClickHouse's. One may come in the body after a status of 200. */
static long exception_code(const df_http_reply *reply) {
    if (*reply->clickhouse_error) return strtol(reply->clickhouse_error, NULL, 10);
    bool has_code = reply->status && strncmp(reply->body.data, "Code: ", strlen("Code: ")) == 0;
    return has_code ? strtol(reply->body.data + strlen("Code: "), NULL, 10) : 0;
}

/* Another server's page is not shown, since it may repeat the URL. */
static const char *cause_of(df_arena *arena, const df_http_reply *reply, long code) {
    if (!reply->status) return reply->trouble;
    if (!code) return df_arena_printf(arena, "the answer, of status %ld, is not one of ClickHouse's", reply->status);
    df_str line = {reply->body.data, (size_t)df_least((int64_t)strcspn(reply->body.data, "\n"), MOST_SHOWN_BYTES)};
    return df_arena_text(arena, line.data, df_utf8_valid_size(line));
}

/* Exchanges. */

static df_http_request request_for(const df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement,
                                   const char *settings) {
    const char *url = df_arena_printf(arena, "%s/?%swait_end_of_query=1&async_insert=0%s", client->url.address,
                                      client->parameters, settings);
    for (size_t i = 0; i < DF_COUNT(statement.values) && statement.values[i].name; i++)
        url = df_arena_printf(arena, "%s&param_%s=%s", url, statement.values[i].name,
                              df_url_escape(arena, escaped(arena, statement.values[i].value), false));
    df_http_request request = {"POST",
                               url,
                               {{"Content-Type", "application/octet-stream"}},
                               statement.sql,
                               strlen(statement.sql),
                               getenv("SSL_CERT_FILE")};
    if (client->url.authorization) request.headers[1] = (df_http_field){"Authorization", client->url.authorization};
    return request;
}

static bool exchange(df_clickhouse *client, df_arena *arena, const df_http_request *request, const char *wish,
                     bool gives_rows, df_status *status) {
    df_http_reply *reply = &client->reply;
    for (df_outage outage = df_outage_from_now();; df_outage_pause(&outage)) {
        df_http_exchange(request, reply);
        long code = exception_code(reply);
        if (reply->status == 200 && !code && (gives_rows || !reply->body.size)) return true;
        const char *cause = cause_of(arena, reply, code);
        if (!may_pass(reply, code))
            return df_fail(status, code && !lacks_right(code) ? DF_BAD_DATA : DF_OUTSIDE, "cannot %s at %s: %s", wish,
                           client->url.address, cause);
        if (!df_outage_bear(&outage, client->patience, client->log, cause, status, "%s at %s", wish,
                            client->url.address))
            return false;
    }
}

bool df_clickhouse_run(df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement, df_status *status) {
    df_http_request request = request_for(client, arena, statement, "");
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
    return (is_whole && count % width == 0) || df_fail(status, DF_OUTSIDE, "cannot %s at %s: %s", statement.wish,
                                                       client->url.address, cause_of(arena, &client->reply, 0));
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
                        "&insert_deduplicate=1&insert_deduplication_token=%s"
                        "&input_format_skip_unknown_fields=0&query=%s",
                        df_url_escape(arena, token, false), df_url_escape(arena, statement.sql, false));
    df_http_request request = request_for(client, arena, statement, settings);
    pack(&client->packed, data);
    request.body = client->packed.data;
    request.body_size = client->packed.size;
    request.headers[client->url.authorization ? 2 : 1] = (df_http_field){"Content-Encoding", "gzip"};
    return exchange(client, arena, &request, statement.wish, false, status);
}
