#include "runtime/hosts/flink/guard.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>

#include "runtime/base/fatal.h"
#include "runtime/base/memory.h"
#include "runtime/hosts/flink/headroom.h"
#include "runtime/hosts/flink/jar/bridge.h"

enum { BYTES_BETWEEN_LOOKS = 16 << 20, BYTES_LEFT_TO_JAVA = 128 << 20 };

static _Thread_local struct {
    df_guard *guard;
    jmp_buf exit;
} present;

_Noreturn void df_flink_escape(df_code code, const char *message) {
    df_guard *guard = present.guard;
    /* A thread that the runtime started for itself, such as the one that renews a lease on S3. */
    if (!guard) pthread_exit(NULL);
    if (guard->status->code == DF_OK) {
        guard->status->code = code;
        if (asprintf(&guard->status->message, "%s: %s", guard->place, message) < 0) guard->status->message = NULL;
    }
    longjmp(present.exit, 1);
}

static void on_giving_up(const char *message) { df_flink_escape(DF_OUTSIDE, message); }

/* Linux grants more than it has, and later kills the largest process, which would be the JVM. */
static bool has_room(size_t size) {
    static atomic_size_t asked;
    if (!present.guard) return true;
    if (size < BYTES_BETWEEN_LOOKS && atomic_fetch_add(&asked, size) + size < BYTES_BETWEEN_LOOKS) return true;
    asked = 0;
    uint64_t headroom = df_memory_headroom();
    return headroom > BYTES_LEFT_TO_JAVA && size < headroom - BYTES_LEFT_TO_JAVA;
}

static void set_hooks(void) {
    df_memory_has_room = has_room;
    df_on_giving_up = on_giving_up;
}

void df_run_guarded(df_guard *guard, void (*work)(void *context), void *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_hooks);
    present.guard = guard;
    if (!setjmp(present.exit)) work(context);
    present.guard = NULL;
}
