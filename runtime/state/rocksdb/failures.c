/* RocksDB lets C++ exceptions out, from any of its threads, and is not safe to use after one. It also uses some results
 * of `malloc` without a check. Either would kill the job without its own word on why. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "runtime/base/fatal.h"
#include "runtime/state/rocksdb/library.h"

typedef void handler(void);
typedef handler *handler_setter(handler *replacement);

/* As the Itanium C++ ABI has it. */
typedef struct type_info {
    const void *methods;
    const char *name;
} type_info;

static const type_info *(*current_exception_type)(void);
static handler *usual_end;

static void on_uncaught_exception(void) {
    const type_info *type = current_exception_type();
    if (type && strcmp(type->name, "St9bad_alloc") == 0) df_out_of_memory();
    if (type && strcmp(type->name, "St12system_error") == 0) df_give_up("RocksDB cannot start a thread", 0);
    usual_end();
}

static struct sigaction usual_segfault;

/* `errno` is the thread's own, so with a null pointer it shows an allocation that has just failed. */
static void on_segfault(int number, siginfo_t *info, void *context) {
    enum { NEAR_NULL = 4096 };
    (void)context;
    bool is_sent = info->si_code <= 0;
    if (!is_sent && errno == ENOMEM && (uintptr_t)info->si_addr < NEAR_NULL) df_out_of_memory();
    sigaction(number, &usual_segfault, NULL);
    if (is_sent) raise(number); /* A true fault comes again by itself. */
}

static void set_handlers(void) {
    struct sigaction action = {.sa_sigaction = on_segfault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &usual_segfault);
    void *library = df_shared_library_open("libstdc++.so.6");
    if (!library) return;
    handler_setter *set_new_handler = dlsym(library, "_ZSt15set_new_handlerPFvvE");
    handler_setter *set_terminate = dlsym(library, "_ZSt13set_terminatePFvvE");
    current_exception_type = dlsym(library, "__cxa_current_exception_type");
    if (set_new_handler) set_new_handler(df_out_of_memory);
    if (set_terminate && current_exception_type) usual_end = set_terminate(on_uncaught_exception);
}

void df_rocksdb_report_failures(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_handlers);
}
