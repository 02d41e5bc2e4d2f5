/* What RocksDB's unchecked allocations do to a job. */
#include "tests/unit/unit.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/state/rocksdb/library.h"

/* The status of a process that writes to a field of a null pointer while `errno` has that value. */
static int status_after_null_with(int error) {
    pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(SIGSEGV, SIG_DFL);
        df_rocksdb_report_failures();
        volatile char *volatile field = (char *)8;
        *(volatile int *)&errno = error;
        *field = 0;
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void a_null_from_a_failed_allocation_is_want_of_memory(void **state) {
    (void)state;
    int status = status_after_null_with(ENOMEM);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == DF_OUTSIDE);
}

static void any_other_is_still_a_crash(void **state) {
    (void)state;
    int status = status_after_null_with(0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_null_from_a_failed_allocation_is_want_of_memory),
        cmocka_unit_test(any_other_is_still_a_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
