#include "plan.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    char kind[32];
    long number;
    bool is_lasting;
    atomic_long call_count;
    int trace;
} plan = {.trace = -1};

__attribute__((constructor)) static void read_plan(void) {
    const char *fault = getenv("FAULT"), *path = getenv("FAULT_TRACE");
    if (path) plan.trace = REAL(open)(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (!fault) return;
    int kind_size = (int)strcspn(fault, " ");
    plan.number = strtol(fault + kind_size, NULL, 10);
    plan.is_lasting = strstr(fault, "lasting");
    snprintf(plan.kind, sizeof plan.kind, "%.*s", kind_size, fault);
}

void trace(const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    syscall(SYS_write, plan.trace, line, vsnprintf(line, sizeof line, format, arguments));
    va_end(arguments);
}

bool fails(const char *kind, int error) {
    if (strcmp(kind, plan.kind) != 0) return false;
    long number = ++plan.call_count;
    if (number == plan.number) trace("fault\n");
    if (number < plan.number || (number > plan.number && !plan.is_lasting)) return false;
    errno = error;
    return true;
}

bool is_fault_lasting(void) { return plan.is_lasting; }

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    return fails("thread", EAGAIN) ? EAGAIN : REAL(pthread_create)(thread, attributes, run, argument);
}
