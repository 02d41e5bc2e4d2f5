#include "runtime/state/alarms.h"

/* Four children fill a cache line, and halve the depth. */
enum { CHILDREN = 4 };

static void sift_up(df_alarm *heap, size_t at, df_alarm alarm) {
    for (; at > 0 && alarm.at < heap[(at - 1) / CHILDREN].at; at = (at - 1) / CHILDREN)
        heap[at] = heap[(at - 1) / CHILDREN];
    heap[at] = alarm;
}

void df_alarms_add(df_alarms *alarms, df_alarm alarm) {
    size_t at = df_alarms_count(alarms);
    df_buffer_extend(&alarms->heap, sizeof alarm);
    sift_up((df_alarm *)alarms->heap.data, at, alarm);
}

/* Which of four is earliest cannot be predicted, so it is worked out with no branch. */
DF_INLINE size_t earliest_of(const df_alarm *four) {
    size_t left = four[1].at < four[0].at, right = 2 + (four[3].at < four[2].at);
    bool is_right = df_least(four[2].at, four[3].at) < df_least(four[0].at, four[1].at);
    return left ^ ((left ^ right) & -(size_t)is_right);
}

/* The gap sinks to the bottom, where the last alarm, which is seldom early, fills it. */
df_alarm df_alarms_take_first(df_alarms *alarms) {
    df_alarm *heap = (df_alarm *)alarms->heap.data, first = heap[0];
    alarms->heap.size -= sizeof first;
    size_t count = df_alarms_count(alarms), at = 0, eldest;
    while ((eldest = CHILDREN * at + 1) + CHILDREN <= count) {
        size_t earliest = eldest + earliest_of(&heap[eldest]);
        heap[at] = heap[earliest];
        at = earliest;
    }
    if (eldest < count) {
        size_t earliest = eldest;
        for (size_t child = eldest + 1; child < count; child++)
            if (heap[child].at < heap[earliest].at) earliest = child;
        heap[at] = heap[earliest];
        at = earliest;
    }
    sift_up(heap, at, heap[count]);
    return first;
}
