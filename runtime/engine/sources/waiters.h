/* The tasks that were told to come back later. A zeroed list is empty and ready. Its owner's lock guards it. */
#pragma once

#include "runtime/engine/host.h"

typedef struct df_waiters {
    df_buffer hosts;
} df_waiters;

static inline void df_waiters_add(df_waiters *waiters, df_host *host) {
    df_host **hosts = (df_host **)waiters->hosts.data;
    for (size_t i = 0; i < waiters->hosts.size / sizeof(df_host *); i++)
        if (hosts[i] == host) return;
    df_buffer_append(&waiters->hosts, &host, sizeof(df_host *));
}

static inline void df_waiters_wake(df_waiters *waiters) {
    df_host **hosts = (df_host **)waiters->hosts.data;
    for (size_t i = 0; i < waiters->hosts.size / sizeof(df_host *); i++) hosts[i]->wake(hosts[i]);
    waiters->hosts.size = 0;
}
