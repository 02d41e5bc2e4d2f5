#include "runtime/base/shared_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool cannot_load(const df_shared_library *library, df_status *status) {
    return df_fail(status, DF_OUTSIDE, "%s needs %s, which cannot be loaded (%s); on Debian, install the package %s",
                   library->needed_for, library->sonames[0], dlerror(), library->package);
}

static void *open_first(const char *const *sonames) {
    enum { MODE = RTLD_NOW | RTLD_LOCAL };
    for (const char *const *soname = sonames; *soname; soname++) {
        void *handle = dlopen(*soname, MODE);
        if (handle) return handle;
    }
    return dlopen(sonames[0], MODE); /* So that `dlerror` speaks of the one that the message names. */
}

bool df_shared_library_load(const df_shared_library *library, void *calls, df_status *status) {
    void *handle = open_first(library->sonames);
    if (!handle) return cannot_load(library, status);
    for (const df_symbol *symbol = library->symbols; symbol->name; symbol++) {
        void *address = dlsym(handle, symbol->name);
        if (!address) return cannot_load(library, status);
        memcpy((char *)calls + symbol->offset, &address, sizeof address);
    }
    return true;
}

bool df_shared_library_load_once(const df_shared_library *library, void *calls, bool *is_loaded, df_status *status) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool loaded = *is_loaded = *is_loaded || df_shared_library_load(library, calls, status);
    pthread_mutex_unlock(&lock);
    return loaded;
}
