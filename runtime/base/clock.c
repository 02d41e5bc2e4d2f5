#include "runtime/base/clock.h"

#include <time.h>

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t df_wall_clock(void) { return read_clock(CLOCK_REALTIME); }

int64_t df_steady_clock(void) { return read_clock(CLOCK_MONOTONIC); }

bool df_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline) {
    struct timespec until = {deadline / 1000000, deadline % 1000000 * 1000};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until) == 0;
}
