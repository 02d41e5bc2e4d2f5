#include "runtime/state/alarms.h"

/* Four children fill a cache line, and halve the depth. */
enum { CHILDREN = 4 };

void df_alarms_add(df_alarms *alarms, df_alarm alarm) {
    size_t at = df_alarms_count(alarms);
    df_buffer_extend(&alarms->heap, sizeof alarm);
    df_alarm *heap = (df_alarm *)alarms->heap.data;
    for (; at > 0 && alarm.at < heap[(at - 1) / CHILDREN].at; at = (at - 1) / CHILDREN)
        heap[at] = heap[(at - 1) / CHILDREN];
    heap[at] = alarm;
}

df_alarm df_alarms_take_first(df_alarms *alarms) {
    df_alarm *heap = (df_alarm *)alarms->heap.data, first = heap[0];
    alarms->heap.size -= sizeof first;
    size_t count = df_alarms_count(alarms), at = 0;
    for (size_t eldest; (eldest = CHILDREN * at + 1) < count;) {
        size_t earliest = eldest, end = eldest + CHILDREN < count ? eldest + CHILDREN : count;
        for (size_t child = eldest + 1; child < end; child++)
            earliest = heap[child].at < heap[earliest].at ? child : earliest;
        if (heap[earliest].at >= heap[count].at) break;
        heap[at] = heap[earliest];
        at = earliest;
    }
    heap[at] = heap[count];
    return first;
}
