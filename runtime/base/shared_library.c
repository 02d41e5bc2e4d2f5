#include "runtime/base/shared_library.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>

static bool cannot_load(const df_shared_library *library, df_status *status) {
    return df_fail(status, DF_OUTSIDE, "%s needs %s, which cannot be loaded (%s); on Debian, install the package %s",
                   library->needed_for, library->sonames[0], dlerror(), library->package);
}

/* After a want of memory the loader cannot be relied on, and its messages would blame the library. */
void *df_shared_library_open(const char *soname) {
    errno = 0;
    void *handle = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    if (!handle && errno == ENOMEM) df_out_of_memory();
    return handle;
}

static void *open_first(const char *const *sonames) {
    for (const char *const *soname = sonames; *soname; soname++) {
        void *handle = df_shared_library_open(*soname);
        if (handle) return handle;
    }
    return df_shared_library_open(sonames[0]); /* So that `dlerror` speaks of the one that the message names. */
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
