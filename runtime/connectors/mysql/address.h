/* mysql://USER:PASSWORD@HOST:PORT/DATABASE?ssl-mode=...&ssl-ca=...&ssl-cert=...&ssl-key=...&socket=... */
#pragma once

#include <dflow/arena.h>
#include <dflow/status.h>

typedef enum df_mysql_tls { DF_TLS_PREFERRED, DF_TLS_DISABLED, DF_TLS_REQUIRED, DF_TLS_VERIFIED } df_mysql_tls;

/* What was not given is NULL. */
typedef struct df_mysql_address {
    const char *user, *password, *host, *database, *socket;
    unsigned port;
    df_mysql_tls tls;
    const char *authority, *certificate, *key;
} df_mysql_address;

/* Fails with DF_BAD_USAGE, and shows nothing of `dsn`. */
bool df_mysql_address_parse(df_mysql_address *address, df_arena *arena, const char *dsn, df_status *status);
