#include "runtime/connectors/mysql/library.h"

#define SYMBOL(name) DF_SYMBOL(df_libmariadb_calls, , name),

static const df_shared_library library = {
    .needed_for = "MySQL",
    .package = "libmariadb3",
    .sonames = (const char *const[]){"libmariadb.so.3", NULL},
    .symbols = (const df_symbol[]){DF_LIBMARIADB_FUNCTIONS(SYMBOL){0}},
};

df_libmariadb_calls df_libmariadb;

bool df_libmariadb_load(df_status *status) {
    static bool is_loaded;
    return df_shared_library_load_once(&library, &df_libmariadb, &is_loaded, status);
}
