/* The functions of MariaDB's client library, which also speaks to MySQL. */
#pragma once

#include <mysql.h>
/* It needs the header above. */
#include <mariadb_rpl.h>

#include "runtime/base/shared_library.h"

#define DF_LIBMARIADB_FUNCTIONS(EACH) \
    EACH(mysql_init)                  \
    EACH(mysql_options)               \
    EACH(mysql_real_connect)          \
    EACH(mysql_get_socket)            \
    EACH(mysql_get_ssl_cipher)        \
    EACH(mysql_get_server_info)       \
    EACH(mysql_close)                 \
    EACH(mysql_errno)                 \
    EACH(mysql_error)                 \
    EACH(mysql_query)                 \
    EACH(mysql_store_result)          \
    EACH(mysql_use_result)            \
    EACH(mysql_num_rows)              \
    EACH(mysql_fetch_row)             \
    EACH(mysql_fetch_lengths)         \
    EACH(mysql_free_result)           \
    EACH(mysql_net_read_packet)       \
    EACH(mariadb_rpl_init_ex)         \
    EACH(mariadb_rpl_optionsv)        \
    EACH(mariadb_rpl_open)            \
    EACH(mariadb_rpl_close)

typedef struct df_libmariadb_calls {
#define DF_DECLARE(name) DF_FUNCTION(, name);
    DF_LIBMARIADB_FUNCTIONS(DF_DECLARE)
#undef DF_DECLARE
} df_libmariadb_calls;

/* Ready once `df_libmariadb_load` has succeeded. */
extern df_libmariadb_calls df_libmariadb;

/* Any thread. The first `mysql_init` sets the library up, under a lock of its own. */
bool df_libmariadb_load(df_status *status);
