#include "runtime/connectors/postgres/library.h"

#define SYMBOL(name) DF_SYMBOL(df_libpq_calls, PQ, name),

static const df_shared_library library = {
    .needed_for = "PostgreSQL",
    .package = "libpq5",
    .sonames = (const char *const[]){"libpq.so.5", NULL},
    .symbols = (const df_symbol[]){DF_LIBPQ_FUNCTIONS(SYMBOL){0}},
};

df_libpq_calls df_libpq;

bool df_libpq_load(df_status *status) {
    static bool is_loaded;
    return df_shared_library_load_once(&library, &df_libpq, &is_loaded, status);
}
