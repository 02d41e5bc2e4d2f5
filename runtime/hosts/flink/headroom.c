#include "runtime/hosts/flink/headroom.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { KILOBYTE = 1024 };

/* The number that follows `label` at the start of a line. */
static bool read_number(const char *path, const char *label, uint64_t *number) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    char line[256], *start = line + strlen(label), *end = start;
    while (end == start && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0) *number = strtoull(start, &end, 10);
    fclose(file);
    return end != start;
}

static uint64_t within(uint64_t headroom, uint64_t limit, uint64_t used) {
    uint64_t left = limit > used ? limit - used : 0;
    return left < headroom ? left : headroom;
}

uint64_t df_memory_headroom(void) {
    uint64_t headroom = UINT64_MAX, limit, used, swap;
    if (read_number("/proc/meminfo", "MemAvailable:", &limit) && read_number("/proc/meminfo", "SwapFree:", &swap))
        headroom = (limit + swap) * KILOBYTE;
    /* A container's page cache counts against its limit too, but gives way. */
    if (read_number("/sys/fs/cgroup/memory.max", "", &limit) &&
        read_number("/sys/fs/cgroup/memory.stat", "anon ", &used))
        headroom = within(headroom, limit, used);
    if (read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", &limit) &&
        read_number("/sys/fs/cgroup/memory/memory.stat", "total_rss ", &used))
        headroom = within(headroom, limit, used);
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY &&
        read_number("/proc/self/status", "VmSize:", &used))
        headroom = within(headroom, space.rlim_cur, used * KILOBYTE);
    return headroom;
}
