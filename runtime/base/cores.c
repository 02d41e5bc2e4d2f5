#include "runtime/base/cores.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/files.h"

/* Leaves both alone if there is no such file. `second` may be NULL. */
static void read_numbers(const char *folder, const char *name, int64_t *first, int64_t *second) {
    df_arena arena = {0};
    df_buffer text = {0};
    if (df_read_file(df_path_join(&arena, folder, name), &text)) {
        char *rest;
        *first = strtoll(text.data, &rest, 10);
        if (second) *second = strtoll(rest, NULL, 10);
    }
    df_buffer_free(&text);
    df_arena_free(&arena);
}

uint32_t df_core_limit(const char *control_group) {
    int64_t quota = 0, period = 0;
    read_numbers(control_group, "cpu.max", &quota, &period);
    read_numbers(control_group, "cpu/cpu.cfs_quota_us", &quota, NULL);
    read_numbers(control_group, "cpu/cpu.cfs_period_us", &period, NULL);
    return quota > 0 && period > 0 ? (uint32_t)df_least((quota - 1) / period + 1, UINT32_MAX) : UINT32_MAX;
}

uint32_t df_core_count(void) {
    cpu_set_t cores;
    long count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)df_least(df_greatest(count, 1), df_core_limit("/sys/fs/cgroup"));
}
