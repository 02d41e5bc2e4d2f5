/* What an answer of ClickHouse's that is no success means. */
#pragma once

#include <dflow/arena.h>

#include "runtime/base/http.h"

typedef struct df_clickhouse_error {
    const char *cause;
    bool may_pass;
    df_code code; /* If it may not. */
} df_clickhouse_error;

/* 0 if the answer is no exception of ClickHouse's. One may come in the body after a status of 200. */
long df_clickhouse_exception_code(const df_http_reply *reply);
df_clickhouse_error df_clickhouse_error_in(df_arena *arena, const df_http_reply *reply);
