/* A queue of the times at which keys need attention, earliest first. A zeroed queue is empty and ready. */
#pragma once

#include <dflow/buffer.h>

typedef struct df_alarm {
    int64_t at;
    uint64_t hash; /* Of its key. */
} df_alarm;

typedef struct df_alarms {
    df_buffer heap;
} df_alarms;

static inline size_t df_alarms_count(const df_alarms *alarms) { return alarms->heap.size / sizeof(df_alarm); }

/* NULL if there is none. */
static inline const df_alarm *df_alarms_first(const df_alarms *alarms) {
    return alarms->heap.size ? (const df_alarm *)alarms->heap.data : NULL;
}

void df_alarms_add(df_alarms *alarms, df_alarm alarm);
df_alarm df_alarms_take_first(df_alarms *alarms);
