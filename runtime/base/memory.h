/* For a host that has its own way to tell of the job's want of memory, or that must outlive it. */
#pragma once

#include <dflow/base.h>

typedef struct df_memory_hooks {
    bool (*has_room)(size_t size); /* Asked before each large allocation. */
    void (*on_exhausted)(void);    /* It does not return. */
} df_memory_hooks;

/* Set before any thread allocates. */
extern df_memory_hooks df_memory;
