#include "runtime/storage/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

bool df_sync_folder(const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool synced = fsync(descriptor) == 0 || errno == EINVAL; /* Some file systems have no need. */
    close(descriptor);
    return synced;
}

bool df_sync_folders_above(const char *folder) {
    char path[PATH_MAX];
    if (!realpath(folder, path)) return false;
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (!df_sync_folder(*path ? path : "/") && errno != EACCES && errno != EROFS) return false;
    }
    return true;
}

uint64_t df_random_bits(void) {
    uint64_t bits = (uint64_t)getpid();
    while (getrandom(&bits, sizeof bits, 0) < 0 && errno == EINTR) continue;
    return bits;
}

int64_t df_uptime_millis(void) {
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void df_sleep_millis(int64_t millis) {
    struct timespec left = {millis / 1000, millis % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}
