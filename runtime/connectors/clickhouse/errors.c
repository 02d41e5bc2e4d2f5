#include "runtime/connectors/clickhouse/errors.h"

#include <stdlib.h>
#include <string.h>

#include <dflow/strings.h>

enum { MOST_SHOWN_BYTES = 600 };

static const int passing[] = {
    3,   /* UNEXPECTED_END_OF_FILE */
    107, /* FILE_DOESNT_EXIST */
    159, /* TIMEOUT_EXCEEDED */
    198, /* DNS_ERROR */
    201, /* QUOTA_EXCEEDED */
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
    279, /* ALL_CONNECTION_TRIES_FAILED */
    285, /* TOO_FEW_LIVE_REPLICAS */
    286, /* UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE */
    319, /* UNKNOWN_STATUS_OF_INSERT */
    394, /* QUERY_WAS_CANCELLED */
    425, /* SYSTEM_ERROR */
    439, /* CANNOT_SCHEDULE_TASK */
    473, /* DEADLOCK_AVOIDED */
    499, /* S3_ERROR */
    667, /* NOT_INITIALIZED */
    745, /* SERVER_OVERLOADED */
    999, /* KEEPER_EXCEPTION */
    0,
};

static const int refusals[] = {
    164, /* READONLY */
    192, /* UNKNOWN_USER */
    193, /* WRONG_PASSWORD */
    194, /* REQUIRED_PASSWORD */
    195, /* IP_ADDRESS_NOT_ALLOWED */
    452, /* SETTING_CONSTRAINT_VIOLATION */
    497, /* ACCESS_DENIED */
    516, /* AUTHENTICATION_FAILED */
    0,
};

static bool is_among(long code, const int *codes) {
    while (*codes && *codes != code) codes++;
    return *codes;
}

long df_clickhouse_exception_code(const df_http_reply *reply) {
    const char *header = df_http_header(reply, "x-clickhouse-exception-code");
    if (*header) return strtol(header, NULL, 10);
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

df_clickhouse_error df_clickhouse_error_in(df_arena *arena, const df_http_reply *reply) {
    long code = df_clickhouse_exception_code(reply);
    const char *cause = cause_of(arena, reply, code);
    if (!code) return (df_clickhouse_error){cause, df_http_may_pass(reply), DF_OUTSIDE};
    /* It has the code of merges that have fallen behind. */
    if (strstr(cause, "Too many partitions for single INSERT block"))
        return (df_clickhouse_error){
            "the rows of one insert fall in more partitions than the server allows\n"
            "  hint: partition more coarsely, or raise `max_partitions_per_insert_block` in `url`",
            .code = DF_BAD_DATA};
    return (df_clickhouse_error){cause, is_among(code, passing), is_among(code, refusals) ? DF_OUTSIDE : DF_BAD_DATA};
}
