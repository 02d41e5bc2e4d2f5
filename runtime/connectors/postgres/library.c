#include "runtime/connectors/postgres/library.h"

#include <pthread.h>

#define SYMBOL(name) DF_SYMBOL(df_libpq_calls, PQ, name),

static const df_shared_library library = {
    .needed_for = "PostgreSQL",
    .package = "libpq5",
    .sonames = (const char *const[]){"libpq.so.5", NULL},
    .symbols = (const df_symbol[]){DF_LIBPQ_FUNCTIONS(SYMBOL){0}},
};

df_libpq_calls df_libpq;

bool df_libpq_load(df_status *status) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_loaded;
    pthread_mutex_lock(&lock);
    bool loaded = is_loaded = is_loaded || df_shared_library_load(&library, &df_libpq, status);
    pthread_mutex_unlock(&lock);
    return loaded;
}
