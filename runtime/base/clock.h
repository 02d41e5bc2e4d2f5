/* Times are in microseconds. */
#pragma once

#include <pthread.h>

#include <dflow/base.h>

/* Since 1970. */
int64_t df_wall_clock(void);
/* It never jumps. */
int64_t df_steady_clock(void);

/* Waits on the condition, with its lock held. False once the steady clock has come to the deadline. */
bool df_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);
